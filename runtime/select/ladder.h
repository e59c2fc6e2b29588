/* A server's m changes with every request. So that no new value has to wait for the compiler, an
 * untuned problem takes the choice of the next rung of its op's ladder:
 *
 *     1 2 4 8 16 32 48 ... 1008 1024 1056 ... 2048 2112 ...      for a step of 16
 *
 * Rungs double up to the step, then go by it, and then are 32 to 128 a doubling. Many of them share
 * a kernel, and all the kernels are known in advance. Only CUDA has ladders, since only its kernels
 * can be compiled side by side. */
#ifndef GT_LADDER_H
#define GT_LADDER_H

#include "op.h"

/* Its field is -1 if the problem has none. */
gt_ladder gt_ladder_of(const gt_problem *problem, const gt_caps *caps);

/* The least rung that is `size` or more. */
int64_t gt_round_to_rung(const gt_ladder *ladder, int64_t size);

/* The greatest that is less, or 0. */
int64_t gt_rung_below(const gt_ladder *ladder, int64_t size);

/* The problem at the rung for `size`, dense and resolved. False if that is not valid. */
bool gt_problem_at_rung(const gt_problem *problem, const gt_ladder *ladder, int64_t size,
                        gt_problem *rung);

/* The same for its own size. False if it has no ladder. */
bool gt_rung_of(const gt_problem *problem, const gt_caps *caps, gt_problem *rung);

/* The same for all the problems of one ladder. */
uint64_t gt_ladder_hash(const gt_problem *problem, const gt_ladder *ladder);

#endif
