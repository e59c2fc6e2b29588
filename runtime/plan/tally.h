/* How often each problem has run. Problems are known by their keys, in the order first seen. */
#ifndef GT_TALLY_H
#define GT_TALLY_H

#include "problem.h"

#include <stdatomic.h>

typedef struct gt_tally_row {
    struct gt_tally_row *next, *next_in_bucket;
    atomic_llong runs;
    char key[];
} gt_tally_row;

/* All zeros is an empty one. Its owner's lock is over everything but the counts. */
typedef struct {
    gt_tally_row *first, *last, **buckets;
    int count;
} gt_tally;

/* The problem's count, which lasts as long as the tally. NULL if the problem has nothing to tune,
 * or there is no room for another. */
atomic_llong *gt_tally_counter(gt_tally *tally, const gt_problem *problem);

void gt_tally_free(gt_tally *tally);

#endif
