/* A problem on which a configuration's kernels can be checked quickly, and still in earnest. */
#ifndef GT_SMALL_PROBLEM_H
#define GT_SMALL_PROBLEM_H

#include "op.h"

/* A relative of the problem for which the configuration launches the very same kernels: as far as
 * that allows, with several tiles, ragged edges and gaps, but little work. At worst it is the
 * problem itself. */
gt_problem gt_small_problem(const gt_problem *problem, const gt_config *config,
                            const gt_caps *caps);

/* Its work or memory, whichever is greater, as a multiple of what a small problem should have. */
double gt_relative_size(const gt_problem *problem);

#endif
