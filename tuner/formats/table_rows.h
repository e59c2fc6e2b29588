/* Finding a table's rows among comments and brackets. */
#ifndef GT_TABLE_ROWS_H
#define GT_TABLE_ROWS_H

#include "buffer.h"

#include <stdbool.h>

typedef struct {
    char *text;
    int line;
} gt_table_row;

/* Turns typographic signs into ASCII, in place. */
void gt_replace_lookalikes(char *text);

/* Cuts decoded `text` up in place and appends each gt_table_row that is not blank to `rows`.
 * Typographic signs become ASCII. */
gt_status gt_table_find_rows(char *text, gt_buffer *rows, bool *has_brackets);

#endif
