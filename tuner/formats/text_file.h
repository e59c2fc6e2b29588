/* Text in UTF-8, or in UTF-16 with a byte order mark. */
#ifndef GT_TEXT_FILE_H
#define GT_TEXT_FILE_H

#include "buffer.h"

#include <stdbool.h>

/* Whether a file's first bytes could be such text. */
bool gt_looks_like_text(const gt_buffer *start);

/* Gives a string to free, in which NUL is '?'. Bytes that are not UTF-8 stay as they are: harmless
 * in a note, and refused in a value. */
gt_status gt_text_decode(const gt_buffer *file, char **text);

#endif
