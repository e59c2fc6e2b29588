#include "output_file.h"

#include "file_message.h"
#include "file_names.h"
#include "replace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static gt_paths databases_in_use;

void gt_output_protect(const gt_paths *paths) {
    databases_in_use = *paths;
}

bool gt_output_is_stream(const char *path) {
    char end[GT_PATH_SIZE];
    struct stat about;
    return gt_follow_links(path, end) &&
           (gt_named_descriptor(end) >= 0 ||
            (stat(end, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode)));
}

static bool is_writable(const char *end) {
    struct stat about;
    int descriptor = gt_named_descriptor(end);
    if (descriptor >= 0) {
        int flags = fcntl(descriptor, F_GETFL);
        errno = EBADF;
        return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
    }
    if (stat(end, &about) != 0 || S_ISREG(about.st_mode))
        return gt_may_replace(end);
    errno = EISDIR;
    return !S_ISDIR(about.st_mode) && access(end, W_OK) == 0;
}

static gt_status fail_to_write(const char *path) {
    gt_set_message("cannot be written: %s",
                   errno == ENOENT && *path ? "its folder does not exist" : strerror(errno));
    return gt_name_file(GT_IO_FAILED, path);
}

static gt_status find_destination(const char *path, char end[static GT_PATH_SIZE]) {
    if (gt_is_database(path, &databases_in_use))
        return gt_name_file(gt_fail(GT_INVALID, "it is a database or its journal, which no output "
                                                "may replace; name another file"),
                            path);
    return gt_follow_links(path, end) && is_writable(end) ? GT_OK : fail_to_write(path);
}

gt_status gt_output_check(const char *path) {
    char end[GT_PATH_SIZE];
    return path ? find_destination(path, end) : GT_OK;
}

/* Opening a descriptor's name anew would lose the position and append mode that the shell set. */
static bool write_stream(const char *end, const void *head, size_t head_size, const void *body,
                         size_t body_size) {
    int named = gt_named_descriptor(end);
    if (fflush(stdout) != 0)
        return false;
    int descriptor = named >= 0 ? dup(named) : open(end, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    bool written = descriptor >= 0 && gt_write_all(descriptor, head, head_size) &&
                   gt_write_all(descriptor, body, body_size);
    return descriptor >= 0 && close(descriptor) == 0 && written;
}

gt_status gt_output_write(const char *path, const void *head, size_t head_size, const void *body,
                          size_t body_size) {
    char end[GT_PATH_SIZE];
    GT_TRY(find_destination(path, end));
    bool written = gt_output_is_stream(end)
                       ? write_stream(end, head, head_size, body, body_size)
                       : gt_replace_user_file(end, head, head_size, body, body_size);
    return written ? GT_OK : fail_to_write(path);
}

bool gt_output_has_content(const char *path) {
    struct stat about;
    return path && !gt_output_is_stream(path) && stat(path, &about) == 0 && about.st_size > 0;
}

bool gt_path_ends_with(const char *path, const char *ending) {
    return ending && strlen(path) >= strlen(ending) &&
           !strcasecmp(path + strlen(path) - strlen(ending), ending);
}
