/* Batch invariance: a row's result has the same bits in every product with the same n and k.
 * Kernels sum in one of a few orders. Each type has one on each device, and the others are refused.
 */
#ifndef GT_SUMMATION_H
#define GT_SUMMATION_H

#include "product.h"

typedef enum {
    GT_SUMS_IN_TURN,  /* one fused multiply-add after another */
    GT_SUMS_BY_STEPS, /* so within each GT_INVARIANT_STEP of k, and then the steps in turn */
    GT_SUMS_BY_MMA,
    GT_SUMS_BY_WGMMA,
    GT_SUMS_OTHERWISE /* as when a configuration chooses how k is shared out */
} gt_summation;

enum { GT_INVARIANT_STEP = 256 };

/* Why a kernel that sums so cannot take the product, or NULL. */
const char *gt_check_summation(const gt_product *product, const gt_caps *caps, gt_summation sums);

#endif
