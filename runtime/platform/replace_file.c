#include "replace_file.h"

#include "file_names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_NAME = 200, TEMPORARY_SIZE = GT_PATH_SIZE + 64 };

/* Not mkstemp, whose files are private: a new file gets the mode that the umask allows. */
static int create_beside(const char *path, mode_t mode, char name[static TEMPORARY_SIZE]) {
    static atomic_uint serial;
    int file;
    do { /* a killed process with the same id, as in a container, may have left the name taken */
        snprintf(name, TEMPORARY_SIZE, "%.*s.%d-%u.part", gt_folder_length(path) + LONGEST_NAME,
                 path, (int)getpid(), serial++);
        file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (file < 0 && errno == EEXIST);
    return file;
}

/* As far as the file system and our rights allow. */
static void inherit_access(int file, const struct stat *old) {
    if (fchown(file, old->st_uid, old->st_gid) != 0 && fchown(file, (uid_t)-1, old->st_gid) != 0)
        gt_log("a replaced file cannot keep its group");
    (void)fchmod(file, old->st_mode & 0777);
}

bool gt_write_all(int file, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? written : 0;
    }
    return true;
}

static bool replace(const char *path, bool is_users, const void *head, size_t head_size,
                    const void *body, size_t body_size) {
    char temporary[TEMPORARY_SIZE];
    struct stat old;
    bool inherits = is_users && stat(path, &old) == 0;
    int file = create_beside(path, inherits ? 0600 : 0666, temporary);
    if (file < 0)
        return false;
    if (inherits)
        inherit_access(file, &old);
    bool written = gt_write_all(file, head, head_size) && gt_write_all(file, body, body_size) &&
                   (!is_users || fsync(file) == 0 || errno == EINVAL);
    if (close(file) == 0 && written && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

bool gt_replace_file(const char *path, const void *head, size_t head_size, const void *body,
                     size_t body_size) {
    return replace(path, false, head, head_size, body, body_size);
}

bool gt_replace_user_file(const char *path, const void *head, size_t head_size, const void *body,
                          size_t body_size) {
    return gt_may_replace(path) && replace(path, true, head, head_size, body, body_size);
}

/* A rename could replace a read-only file, and root may write to any, but it was meant to stay. */
bool gt_may_replace(const char *path) {
    struct stat old;
    errno = EACCES;
    if (stat(path, &old) == 0 && (!(old.st_mode & 0222) || access(path, W_OK) != 0))
        return false;
    char folder[GT_PATH_SIZE + 1];
    snprintf(folder, sizeof folder, "%.*s.", gt_folder_length(path), path);
    return access(folder, W_OK | X_OK) == 0;
}
