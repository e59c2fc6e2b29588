/* Every file that a command writes goes through here. It appears whole or not at all. */
#ifndef GT_OUTPUT_FILE_H
#define GT_OUTPUT_FILE_H

#include "paths.h"
#include "status.h"

#include <stdbool.h>
#include <stddef.h>

/* No output replaces an SQLite file. This adds the databases in use, which may not exist yet. */
void gt_output_protect(const gt_paths *paths);

/* Refuses, before any work is done, a path that gt_output_write would refuse. NULL passes. */
gt_status gt_output_check(const char *path);

/* Whether writing to `path` would replace a file that has something in it. False for NULL. */
bool gt_output_has_content(const char *path);

/* In any letter case. False for a NULL ending. */
bool gt_path_ends_with(const char *path, const char *ending);

/* Whether `path` is a pipe, a device or an open descriptor such as /dev/stdout. */
bool gt_output_is_stream(const char *path);

/* Replaces `path` (what it points to, if a link) by `head` followed by `body`. Pipes and devices
 * such as /dev/stdout are written in place. */
gt_status gt_output_write(const char *path, const void *head, size_t head_size, const void *body,
                          size_t body_size);

#endif
