/* Small services of the operating system: the clock, the environment, libraries and files. */
#ifndef GT_OS_H
#define GT_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GT_PATH_SIZE = 4096 };

/* Seconds on a clock that never steps. */
double gt_now(void);
void gt_sleep(double seconds);

/* The cores that this process may use. */
int gt_core_count(void);

/* Prints a line to standard error if GPUTUNE_LOG=1. */
void gt_log(const char *format, ...) __attribute__((format(printf, 1, 2)));
bool gt_is_logging(void);

/* An environment variable, or NULL if it is unset or empty. */
const char *gt_getenv(const char *name);

/* False for 0, no, false and off, and true for any other value. */
bool gt_getenv_switch(const char *name, bool if_unset);

/* A function to look up in a shared library, and where in a table of pointers it goes. */
typedef struct {
    const char *name;
    size_t offset;
} gt_symbol;

/* Opens the first of `names` (NULL at the end) that loads, for good, and fills `table`. On failure
 * it writes the reason to `why`. */
bool gt_load_library(const char *const *names, const gt_symbol *symbols, int count, void *table,
                     char *why, size_t why_size);

/* The version in the real file name of the library that holds the first function of a loaded table,
 * as "580.65.06" from libcuda.so.580.65.06. False if the name has only a major version. */
bool gt_library_version(const void *table, char *version, size_t size);

/* Drivers do not survive fork(). After the first call of gt_watch_forks, gt_was_forked is true in
 * any child. */
void gt_watch_forks(void);
bool gt_was_forked(void);

/* `name` under $variable, or under $HOME/`fallback`; "" where neither is set. */
void gt_user_path(char path[static GT_PATH_SIZE], const char *variable, const char *fallback,
                  const char *name);

/* `pattern` as an absolute path, with the process's id for each %p. */
void gt_process_path(char path[static GT_PATH_SIZE], const char *pattern);

/* Whether something other than a regular file is there: a folder, a device, a pipe or a link. */
bool gt_is_special_file(const char *path);

/* Makes the folders that lead to a file. */
bool gt_make_parents(const char *path);

/* The whole file, to be freed by the caller; NULL if it cannot be read or is over `most` bytes. */
void *gt_read_file(const char *path, size_t most, size_t *size);

#endif
