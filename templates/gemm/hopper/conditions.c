/* Most heights of a block need WARP_K, which few products can take. These conditions keep the
 * search from wasting its draws on them. */
#include "hopper.h"

#include "loops.h"

enum { HEIGHT = 1U << BLOCK_M, WIDTH = 1U << BLOCK_N, SLICES = 1U << WARP_K };

static bool may_hold_unsliced(const gt_problem *problem, const gt_caps *caps, int condition,
                              const int *values, uint32_t known) {
    (void)problem, (void)caps, (void)known;
    return condition == 0 ? gt_hopper_is_whole_height(values) : values[WARP_K] == 1;
}

static bool may_hold(const gt_problem *problem, const gt_caps *caps, int condition,
                     const int *values, uint32_t known) {
    (void)problem, (void)caps;
    if (!(known & SLICES))
        return true;
    if (values[WARP_K] == 1)
        return condition != 0 || !(known & HEIGHT) || gt_hopper_is_whole_height(values);
    return condition == 0 || !(known & WIDTH) || values[BLOCK_N] == SLICED_COLUMNS;
}

gt_conditions gt_loop_conditions(const gt_variant *variant, const gt_product *product) {
    static const uint32_t alone[] = {HEIGHT, SLICES}, tied[] = {HEIGHT | SLICES, WIDTH | SLICES};
    if (variant->params != gt_hopper_params)
        return (gt_conditions){0};
    if (product) {
        gt_product swapped = gt_product_transposed(product);
        if (gt_hopper_can_slice(product) || gt_hopper_can_slice(&swapped))
            return (gt_conditions){GT_COUNT(tied), tied, may_hold};
    }
    return (gt_conditions){GT_COUNT(alone), alone, may_hold_unsliced};
}
