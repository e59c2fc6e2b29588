/* Writing HTML and SVG. */
#ifndef GT_MARKUP_H
#define GT_MARKUP_H

#include <stdio.h>

/* Writes `markup` with each '$' replaced by the next string, which stays text whatever it holds. */
void gt_markup(FILE *out, const char *markup, ...);

/* A bar that is filled from 0 to 1. */
void gt_markup_bar(FILE *out, double share);

#endif
