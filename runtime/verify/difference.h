/* How far an output of a user's kernel is from the expected one. */
#ifndef GT_DIFFERENCE_H
#define GT_DIFFERENCE_H

#include "kernel.h"

/* With GT_ROUNDING, a difference is relative to the expected magnitude plus `scale`. Whole numbers
 * must be equal whatever the method. */
typedef struct {
    const gt_element *element;
    gt_method method;
    double tolerance;
    double scale; /* a typical element's magnitude, since a sum's error does not shrink with it */
} gt_criterion;

gt_criterion gt_criterion_for(const gt_problem *problem, int operand, const void *expected);

/* 0 for two NaNs, and infinite for one. */
double gt_element_difference(const gt_criterion *criterion, const void *got, const void *expected,
                             int64_t index);

/* The index of the first element beyond the tolerance, or `count`. `*largest` gets the difference
 * of that one, or else the largest. */
int64_t gt_find_difference(const gt_criterion *criterion, const void *got, const void *expected,
                           int64_t count, double *largest);

#endif
