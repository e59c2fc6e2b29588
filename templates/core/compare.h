/* The kernel that checks results on the device. */
#ifndef GT_COMPARE_H
#define GT_COMPARE_H

#include "caps.h"
#include "recipe.h"

/* Its operands are the result, the expected result, and a 32-bit word that must start with all bits
 * set and receives the index of the first difference. Its scalars are the absolute and the relative
 * tolerance. */
void gt_compare_recipe(gt_dtype dtype, const gt_caps *caps, int64_t count, gt_recipe *recipe);

#endif
