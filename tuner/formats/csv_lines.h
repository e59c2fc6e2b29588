/* The lines of a table's text: their cells, and which to pass over. */
#ifndef GT_CSV_LINES_H
#define GT_CSV_LINES_H

#include "csv.h"

typedef struct {
    char *at;
    int line;
    char separator;
} gt_csv_cursor;

/* Cuts the next row up in place. */
gt_status gt_csv_split_row(gt_csv_cursor *from, gt_csv_row *row);

void gt_csv_skip_line(gt_csv_cursor *from);
bool gt_csv_is_comment_or_rule(const char *line);

/* Respells a header's cells as the names that readers know. */
void gt_csv_make_names(gt_csv_row *row);

/* Whether the row's cells would give the header's names. */
bool gt_csv_repeats(const gt_csv_row *row, const gt_csv_row *header);

#endif
