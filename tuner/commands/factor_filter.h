/* Finding the two filters whose outer product a 2-D one is. */
#ifndef GT_FACTOR_FILTER_H
#define GT_FACTOR_FILTER_H

#include "array.h"

/* `filter` is RxS, in f32 or f64. True if it is separable to within that type's rounding; then
 * `factors`, which has room for R + S of the type, holds the vertical filter and the horizontal. */
bool gt_factor_filter(const gt_array *filter, gt_dtype dtype, void *factors);

#endif
