/* Output files that appear whole or not at all. */
#ifndef GT_OUTPUT_FILE_H
#define GT_OUTPUT_FILE_H

#include "status.h"

#include <stdbool.h>
#include <stddef.h>

/* Refuses, before any work is done, a path that could not be written. */
gt_status gt_output_check(const char *path);

bool gt_is_same_file(const char *a, const char *b);

/* In any letter case. False for a NULL ending. */
bool gt_path_ends_with(const char *path, const char *ending);

/* Whether `path` is a pipe, a device or an open descriptor such as /dev/stdout. */
bool gt_output_is_stream(const char *path);

/* Replaces `path` (what it points to, if a link) by `head` followed by `body`. Pipes and devices
 * such as /dev/stdout are written in place. */
gt_status gt_output_write(const char *path, const void *head, size_t head_size, const void *body,
                          size_t body_size);

#endif
