/* Which file a path means. All of this works on a file that does not exist yet. */
#ifndef GT_FILE_NAMES_H
#define GT_FILE_NAMES_H

#include "paths.h"

#include <stdbool.h>

/* The length of the path up to and including its last slash. */
int gt_folder_length(const char *path);

/* N for /dev/fd/N and /proc/self/fd/N, and otherwise -1. */
int gt_named_descriptor(const char *path);

/* Follows links to a file, to a name that is free, or to the name of an open descriptor. Sets errno
 * on failure. */
bool gt_follow_links(const char *path, char end[static GT_PATH_SIZE]);

bool gt_is_same_file(const char *a, const char *b);

/* Whether `path` is a database that `in_use` names (it may be NULL), any other SQLite file, or the
 * journal of either. No output may go there. */
bool gt_is_database(const char *path, const gt_paths *in_use);

#endif
