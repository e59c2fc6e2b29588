/* Tables of numbers in text, as people type them and spreadsheets save them. */
#ifndef GT_TABLE_H
#define GT_TABLE_H

#include "array.h"
#include "buffer.h"

/* Gives a 2-D array of f64. Messages name the line but not the file. */
gt_status gt_table_decode(const gt_buffer *file, gt_array *array);

#endif
