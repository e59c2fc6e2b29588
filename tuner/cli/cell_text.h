/* A value as a spreadsheet or a person writes it, respelled as a flag would take it. */
#ifndef GT_CELL_TEXT_H
#define GT_CELL_TEXT_H

#include "status.h"

enum { GT_CELL_SIZE = 64 };

/* Gives lower case, "2x3" for "2 x 3", and plain digits for "2,048" or "5.0E+5". What it does not
 * understand it leaves for the field to refuse. `separator` is the table's. */
gt_status gt_respell_cell(const char *cell, char separator, char text[static GT_CELL_SIZE]);

/* "0" or "1" for a respelled word such as "no" or "true", and else `text`. */
const char *gt_switch_text(const char *text);

#endif
