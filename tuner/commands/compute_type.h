/* The type that `run` and `denoise` compute in. docs/files.md gives the rules. */
#ifndef GT_COMPUTE_TYPE_H
#define GT_COMPUTE_TYPE_H

#include "arguments.h"
#include "array.h"

/* Either a transform of `a` alone, or alpha * (sums of `terms` products of a and b) + beta * c +
 * bias + residual. An array that takes no part is NULL. */
typedef struct {
    const gt_array *a, *b, *c, *bias, *residual;
    int64_t terms;
    double alpha, beta;
    const gt_array *group_scales; /* of a `b` in i4 */
    bool a_is_quantized, b_is_quantized;
    bool is_exact; /* both are i8, with no scales */
    bool b_is_filter;
    bool is_gated;
    bool makes_fractions; /* its activation does, even of integers */
    bool needs_headroom;  /* values on the way are far larger or smaller than those of `a` */
} gt_computation;

/* Sets the problem's type to --dtype, or else to one that holds the answer. Fails if none does. */
gt_status gt_choose_dtype(const gt_arguments *arguments, const gt_computation *work,
                          gt_problem *problem);

/* The largest finite magnitude; 0 for NULL. */
double gt_largest_magnitude(const gt_array *array);

#endif
