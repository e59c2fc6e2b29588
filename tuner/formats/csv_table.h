/* Tables with named columns: workloads and recorded spaces. */
#ifndef GT_CSV_TABLE_H
#define GT_CSV_TABLE_H

#include "csv_row.h"

typedef struct {
    /* Names come in lower case, with underscores for spaces and hyphens. */
    bool (*knows)(const char *name);

    /* Called with each header that has rows, and then with these, which have as many cells. */
    gt_status (*take_header)(const gt_csv_row *header, void *closure);
    gt_status (*take_row)(const gt_csv_row *row, void *closure);
    void *closure;
    const char *example; /* of a header, for the message that there is none */
} gt_csv_reader;

/* A header is a line of known names, and it decides the separator of the rows below. Titles, blank
 * rows, rules and comments are skipped, but a row whose label begins with '#' is no comment.
 * Failures get the file's name and the line. */
gt_status gt_csv_read(const char *path, const gt_csv_reader *reader);

/* The first column of that name, or -1. */
int gt_csv_column(const gt_csv_row *header, const char *name);

#endif
