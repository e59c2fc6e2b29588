/* Text as editors and spreadsheets save it, turned into UTF-8 whose lines end in "\n". */
#ifndef GT_TEXT_FILE_H
#define GT_TEXT_FILE_H

#include "buffer.h"

#include <stdbool.h>

/* Whether a file's first bytes could be text. */
bool gt_looks_like_text(const gt_buffer *start);

/* Decodes UTF-8, UTF-16 or UTF-32, with or without a byte order mark; bytes that are not UTF-8 are
 * taken as Windows-1252. The caller frees `*text`. Messages leave out the file's name. */
gt_status gt_text_decode(const gt_buffer *file, char **text);

/* Reads and decodes a file or a pipe of up to `limit_mib` MiB. Messages name the file. */
gt_status gt_text_read(const char *path, int limit_mib, char **text);

#endif
