#include "summation.h"

/* A CPU's panels of one step must fit in its local memory. */
enum { LEAST_PANEL_BYTES = 128 << 10 };

/* A split f32 leaves the tensor cores for every row if one row has a value out of range, so it
 * never goes there. */
static gt_summation invariant_summation(const gt_product *product, const gt_caps *caps) {
    bool suits_tensor_cores = gt_element_bytes(product->problem) == 2 || product->math == GT_TF32;
    if (suits_tensor_cores && caps->arch >= 80)
        return caps->arch == 90 ? GT_SUMS_BY_WGMMA : GT_SUMS_BY_MMA;
    return caps->is_cpu && caps->shared_bytes >= LEAST_PANEL_BYTES ? GT_SUMS_BY_STEPS
                                                                   : GT_SUMS_IN_TURN;
}

const char *gt_check_summation(const gt_product *product, const gt_caps *caps, gt_summation sums) {
    return product->is_invariant && sums != invariant_summation(product, caps)
               ? "it does not sum in the order that batch_invariant has on this device"
               : NULL;
}
