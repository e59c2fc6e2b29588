/* Files that appear whole or not at all: they are written beside their place, and renamed into it.
 * The content is `head` followed by `body`. These set errno on failure, and follow no link. */
#ifndef GT_REPLACE_FILE_H
#define GT_REPLACE_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* For the cache, whose files anyone may replace and a power cut may spoil. */
bool gt_replace_file(const char *path, const void *head, size_t head_size, const void *body,
                     size_t body_size);

/* For a file that the user named. It keeps the old file's owner and mode, leaves a read-only one
 * alone, and is on the disk before the old one goes. */
bool gt_replace_user_file(const char *path, const void *head, size_t head_size, const void *body,
                          size_t body_size);

/* Whether permissions allow gt_replace_user_file. */
bool gt_may_replace(const char *path);

/* To an open descriptor, whatever signals arrive. */
bool gt_write_all(int file, const void *bytes, size_t size);

#endif
