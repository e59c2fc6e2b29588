/* A library to preload. It acts on files with ".db" in their paths, as the environment says:
 *
 *     FULL_AFTER=N    every write after the first N finds the disk full
 *     KILL_AFTER=N    the process is killed in place of the write after the first N
 *     READ_ONLY=1     they cannot be opened for writing, not even by root
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#define REPLACES(name) __asm__(name) __attribute__((visibility("default")))

int open_file(const char *path, int flags, ...) REPLACES("open64");
ssize_t write_here(int file, const void *bytes, size_t size) REPLACES("write");
ssize_t write_at(int file, const void *bytes, size_t size, off_t offset) REPLACES("pwrite64");

int open_file(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
    va_end(arguments);
    if (!getenv("READ_ONLY") || !strstr(path, ".db") || (flags & O_ACCMODE) == O_RDONLY)
        return openat(AT_FDCWD, path, flags, mode);
    errno = EACCES;
    return -1;
}

static bool is_past(const char *variable, long writes) {
    const char *limit = getenv(variable);
    return limit && writes > strtol(limit, NULL, 10);
}

static bool has_room(int file) {
    static long writes;
    char link[64];
    char path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) < 0 || !strstr(path, ".db"))
        return true;
    if (is_past("KILL_AFTER", ++writes))
        raise(SIGKILL);
    if (!is_past("FULL_AFTER", writes))
        return true;
    errno = ENOSPC;
    return false;
}

/* SQLite is built to use one or the other. */
ssize_t write_here(int file, const void *bytes, size_t size) {
    return has_room(file) ? writev(file, &(struct iovec){(void *)bytes, size}, 1) : -1;
}

ssize_t write_at(int file, const void *bytes, size_t size, off_t offset) {
    return has_room(file) ? pwritev(file, &(struct iovec){(void *)bytes, size}, 1, offset) : -1;
}
