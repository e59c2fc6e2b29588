/* Tables with named columns, as programs, spreadsheets and people save them. */
#ifndef GT_CSV_H
#define GT_CSV_H

#include "status.h"

#include <stdbool.h>

enum { GT_CSV_COLUMNS = 256, GT_CSV_LIMIT_MIB = 64 };

typedef struct {
    int line, count;
    char separator;
    char *cells[GT_CSV_COLUMNS]; /* without quotes and the blanks around them */
} gt_csv_row;

typedef struct {
    /* Whether a column's name is one that the caller reads. Names come in lower case, with
     * underscores for spaces and hyphens. */
    bool (*knows)(const char *name);

    /* Called with each table's header, and then its rows, which have as many cells. */
    gt_status (*take_header)(const gt_csv_row *header, void *closure);
    gt_status (*take_row)(const gt_csv_row *row, void *closure);
    void *closure;
    const char *example; /* of a header, for the message that there is none */
} gt_csv_reader;

/* The header is an early line of known names, and it decides between commas, semicolons, tabs, bars
 * and spaces. What stands above it is passed over, and so are blank rows, rules, # comments and
 * repeats of the header. Another header begins another table. Failures get the file's name and the
 * line. */
gt_status gt_csv_read(const char *path, const gt_csv_reader *reader);

/* The first column of that name, or -1. */
int gt_csv_column(const gt_csv_row *header, const char *name);

#endif
