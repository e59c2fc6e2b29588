/* Splitting text into cells, with libcsv. */
#ifndef GT_CSV_ROW_H
#define GT_CSV_ROW_H

#include "buffer.h"

#include <stdbool.h>

enum { GT_CSV_COLUMNS = 256 };

typedef struct {
    int line, count;
    char separator;              /* ' ' stands for a run of spaces */
    char *cells[GT_CSV_COLUMNS]; /* the first ones */
    gt_buffer text;              /* all of them, each with its NUL; the caller frees it */
    const char *next;            /* where the next row begins */
    gt_status status;
} gt_csv_row;

/* Decodes a file into a string to free, whose line ends are "\n" and whose signs are ASCII. */
gt_status gt_csv_decode(const gt_buffer *file, char **text);

/* Splits the row at `text`. Where its quotes are not CSV's, as in 5" disk, they are plain text. */
gt_status gt_csv_split(const char *text, char separator, gt_csv_row *row);

/* Whether `text` begins with a '#' that is not a spreadsheet's, as in #REF! or #N/A. */
bool gt_csv_is_comment(const char *text);

#endif
