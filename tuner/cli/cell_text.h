/* A value as a spreadsheet or a person writes it, respelled as a flag would take it. */
#ifndef GT_CELL_TEXT_H
#define GT_CELL_TEXT_H

#include "status.h"

#include <stdbool.h>

enum { GT_CELL_SIZE = 64 };

/* Lower case, "2x3" for "2 × 3", plain digits for "2,048" or "5.0E+5" and, for a switch, 0 or 1.
 * What it does not understand it leaves for the field to refuse. `separator` is the table's. */
gt_status gt_respell_cell(const char *cell, char separator, bool is_switch,
                          char text[static GT_CELL_SIZE]);

#endif
