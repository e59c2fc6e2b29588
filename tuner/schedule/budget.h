/* Dividing the time that is left once every problem of a workload has a winner. */
#ifndef GT_BUDGET_H
#define GT_BUDGET_H

#include <stdbool.h>

typedef struct {
    int task;
    double weight;   /* the time that the application spends on it, in any unit */
    double least;    /* seconds, below which a further search would get nowhere */
    bool is_overdue; /* an earlier run left it unsearched */
} gt_claim;

/* The overdue ones first, and else the heaviest; equal ones stay in the order of their tasks. */
void gt_sort_claims(gt_claim *claims, int count);

/* The seconds for the first of the sorted claims, or 0 if it should go without. Shares go by
 * weight, among as many of the heaviest as can each have their least. An overdue claim gets its
 * least whatever its weight. */
double gt_first_share(const gt_claim *claims, int count, double seconds);

#endif
