#include "output_file.h"

#include "file_message.h"
#include "util.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_TEMPORARY_NAMES = 1000 };

/* Where a path leads. The functions below return 0 or an errno value. */
typedef struct {
    char path[PATH_MAX];
    int descriptor; /* -1 unless the path names one that is already open */
    mode_t mode;    /* 0 if nothing is there yet */
} destination;

typedef struct {
    const void *head, *body;
    size_t head_size, body_size;
} content;

/* The length up to and with the last slash. */
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* Opening such a name anew would lose the position and the append mode that the shell set up. */
static int named_descriptor(const char *path) {
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (int i = 0; i < GT_COUNT(folders); i++) {
        size_t length = strlen(folders[i]);
        int64_t number;
        if (strncmp(path, folders[i], length) == 0 && gt_parse_int(path + length, &number) &&
            number >= 0 && number <= INT_MAX)
            return (int)number;
    }
    return -1;
}

static int follow_link(char path[static PATH_MAX]) {
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    if (length <= 0)
        return length ? errno : ENOENT;
    int kept = target[0] == '/' ? 0 : folder_length(path);
    if (kept + length >= PATH_MAX)
        return ENAMETOOLONG;
    memcpy(path + kept, target, length);
    path[kept + length] = '\0';
    return 0;
}

/* Unlike realpath, follows a link to a file that does not exist yet. */
static int resolve(const char *path, destination *to) {
    *to = (destination){.descriptor = -1};
    if (!*path)
        return ENOENT;
    if (snprintf(to->path, sizeof to->path, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    for (int links = 0; links < MAX_LINKS; links++) {
        to->descriptor = named_descriptor(to->path);
        if (to->descriptor >= 0)
            return 0;
        struct stat info;
        if (lstat(to->path, &info) != 0)
            return errno == ENOENT ? 0 : errno;
        if (!S_ISLNK(info.st_mode)) {
            to->mode = info.st_mode;
            return S_ISDIR(to->mode) ? EISDIR : 0;
        }
        int error = follow_link(to->path);
        if (error)
            return error;
    }
    return ELOOP;
}

static bool is_stream(const destination *to) {
    return to->descriptor >= 0 || (to->mode && !S_ISREG(to->mode));
}

static int check_access(const destination *to) {
    if (to->descriptor >= 0) {
        int flags = fcntl(to->descriptor, F_GETFL);
        return flags < 0 || (flags & O_ACCMODE) == O_RDONLY ? EBADF : 0;
    }
    /* A rename could replace a read-only file, but its owner meant it to stay. */
    if (to->mode && access(to->path, W_OK) != 0)
        return errno;
    if (is_stream(to))
        return 0;
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", folder_length(to->path), to->path);
    return access(folder, W_OK | X_OK) == 0 ? 0 : errno;
}

static gt_status report(int error, const char *path) {
    if (!error)
        return GT_OK;
    gt_set_message("cannot be written: %s",
                   error == ENOENT && *path ? "its folder does not exist" : strerror(error));
    return gt_name_file(GT_IO_FAILED, path);
}

static int write_bytes(int descriptor, const char *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(descriptor, bytes, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return written ? errno : EIO;
        bytes += written;
        size -= written;
    }
    return 0;
}

static int write_content(int descriptor, const content *what) {
    int error = write_bytes(descriptor, what->head, what->head_size);
    return error ? error : write_bytes(descriptor, what->body, what->body_size);
}

static int write_in_place(const destination *to, const content *what) {
    if (to->descriptor == STDOUT_FILENO && fflush(stdout) != 0)
        return errno;
    if (to->descriptor >= 0)
        return write_content(to->descriptor, what);
    int descriptor = open(to->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return errno;
    int error = write_content(descriptor, what);
    return close(descriptor) != 0 && !error ? errno : error;
}

/* Not mkstemp, whose files are private: a new output gets the permissions that the umask allows. */
static int create_beside(const destination *to, char *name, size_t size) {
    for (int attempt = 0; attempt < MAX_TEMPORARY_NAMES; attempt++) {
        snprintf(name, size, "%.*s.gputune-%d-%d.tmp", folder_length(to->path), to->path,
                 (int)getpid(), attempt);
        int descriptor =
            open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, to->mode ? to->mode & 0777 : 0666);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
}

static int write_and_rename(const destination *to, const content *what) {
    char temporary[PATH_MAX + 64];
    int descriptor = create_beside(to, temporary, sizeof temporary);
    if (descriptor < 0)
        return errno;
    /* Some file systems have no permissions, which is no reason to fail. */
    if (to->mode)
        (void)fchmod(descriptor, to->mode & 0777);
    int error = write_content(descriptor, what);
    if (!error && fsync(descriptor) != 0 && errno != EINVAL)
        error = errno;
    if (close(descriptor) != 0 && !error)
        error = errno;
    if (!error && rename(temporary, to->path) != 0)
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

static gt_status find_writable(const char *path, destination *to) {
    int error = resolve(path, to);
    return report(error ? error : check_access(to), path);
}

gt_status gt_output_check(const char *path) {
    destination to;
    return find_writable(path, &to);
}

bool gt_is_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return !strcmp(a, b) || (stat(a, &first) == 0 && stat(b, &second) == 0 &&
                             first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

bool gt_path_ends_with(const char *path, const char *ending) {
    return ending && strlen(path) >= strlen(ending) &&
           !strcasecmp(path + strlen(path) - strlen(ending), ending);
}

bool gt_output_is_stream(const char *path) {
    destination to;
    return resolve(path, &to) == 0 && is_stream(&to);
}

gt_status gt_output_write(const char *path, const void *head, size_t head_size, const void *body,
                          size_t body_size) {
    destination to;
    GT_TRY(find_writable(path, &to));
    content what = {head, body, head_size, body_size};
    return report(is_stream(&to) ? write_in_place(&to, &what) : write_and_rename(&to, &what), path);
}
