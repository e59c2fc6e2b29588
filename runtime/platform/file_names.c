#include "file_names.h"

#include "db.h"
#include "util.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

int gt_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

int gt_named_descriptor(const char *path) {
    int length = gt_folder_length(path);
    int64_t number;
    bool named = !strncmp(path, "/dev/fd/", 8) || !strncmp(path, "/proc/self/fd/", 14);
    return named && gt_parse_int(path + length, &number) && number >= 0 && number <= INT_MAX
               ? (int)number
               : -1;
}

bool gt_follow_links(const char *path, char end[static GT_PATH_SIZE]) {
    char target[GT_PATH_SIZE];
    for (int links = 0, kept = 0; links < MOST_LINKS; links++) {
        if (snprintf(end + kept, GT_PATH_SIZE - kept, "%s", path) >= GT_PATH_SIZE - kept) {
            errno = ENAMETOOLONG;
            return false;
        }
        if (gt_named_descriptor(end) >= 0)
            return true;
        ssize_t length = readlink(end, target, sizeof target - 1);
        if (length < 0)
            return *end && (errno == EINVAL || errno == ENOENT);
        target[length] = '\0';
        kept = *target == '/' ? 0 : gt_folder_length(end);
        path = target;
    }
    errno = ELOOP;
    return false;
}

static bool is_same_inode(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool gt_is_same_file(const char *a, const char *b) {
    char first[GT_PATH_SIZE];
    char second[GT_PATH_SIZE];
    if (!strcmp(a, b) || is_same_inode(a, b))
        return true;
    if (!gt_follow_links(a, first) || !gt_follow_links(b, second))
        return false;
    /* A file that is yet to be made is known by its name and its folder. */
    char *names[] = {first + gt_folder_length(first), second + gt_folder_length(second)};
    if (!*names[0] || strcmp(names[0], names[1]) != 0)
        return false;
    memcpy(names[0], ".", 2);
    memcpy(names[1], ".", 2);
    return is_same_inode(first, second);
}

static bool has_signature(const char *path) {
    struct stat about;
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    char start[GT_DB_SIGNATURE_BYTES];
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    return gt_db_has_signature(start, size);
}

/* Those in use come first, because closing a file drops the process's locks on it. */
static bool is_main_file(const char *path, const gt_paths *in_use) {
    return (in_use && *path &&
            (gt_is_same_file(path, in_use->db) || gt_is_same_file(path, in_use->site_db))) ||
           has_signature(path);
}

bool gt_is_database(const char *path, const gt_paths *in_use) {
    char end[GT_PATH_SIZE];
    if (is_main_file(path, in_use))
        return true;
    char *dash = gt_follow_links(path, end) ? strrchr(end, '-') : NULL;
    if (dash && (!strcmp(dash, "-journal") || !strcmp(dash, "-wal") || !strcmp(dash, "-shm"))) {
        *dash = '\0';
        return is_main_file(end, in_use);
    }
    return false;
}
