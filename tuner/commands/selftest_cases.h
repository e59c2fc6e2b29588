/* Drawing the random cases of selftest. A case depends only on the seed, the variant, the type and
 * its number, so it can be repeated alone. */
#ifndef GT_SELFTEST_CASES_H
#define GT_SELFTEST_CASES_H

#include "request.h"

typedef struct {
    const gt_caps *caps;
    int64_t seed;
    double most_flops;
} gt_case_source;

/* Draws a problem of the op and type of `fields`, where its operands start, its scalars, and a
 * configuration: the untuned one for case 0. False if the variant takes nothing that was drawn, as
 * when it is for other hardware. */
bool gt_draw_case(const gt_case_source *source, const gt_problem *fields, const gt_variant *variant,
                  int64_t number, gt_job *job);

#endif
