#include "storage.h"

#include <string.h>

gt_status gt_pack_i4(const uint8_t *codes, int64_t lines, int64_t k, uint8_t *packed) {
    if (lines < 0 || k < 0 || k % GT_I4_RUN != 0 || gt_mul(lines, k) == INT64_MAX)
        return gt_fail(GT_INVALID,
                       "the weights are %" PRId64 "x%" PRId64
                       ", but i4 takes n x k, with k a multiple of %d",
                       lines, k, GT_I4_RUN);
    for (int64_t i = 0; i < lines * k; i++)
        if (codes[i] > GT_I4_LARGEST)
            return gt_fail(GT_INVALID, "code %" PRId64 " is %d, but i4 has codes from 0 to %d", i,
                           codes[i], GT_I4_LARGEST);
    for (int64_t first = 0; first < lines * k; first += GT_I4_RUN) {
        uint8_t run[GT_I4_RUN / 2] = {0};
        for (int i = 0; i < GT_I4_RUN; i++)
            run[gt_i4_nibble(i) / 2] |= (uint8_t)(codes[first + i] << 4 * (gt_i4_nibble(i) % 2));
        memcpy(packed + first / 2, run, sizeof run);
    }
    return GT_OK;
}

void gt_define_storage(gt_recipe *recipe, const gt_storage *storage) {
    gt_define(recipe, "FORMAT", storage->format);
    gt_define(recipe, "GROUP_SIZE", storage->group_size);
    gt_define(recipe, "ZERO_POINTS", storage->zero_points > 0);
}

void gt_add_groups(gt_launch *launch, const gt_storage *storage, int64_t k) {
    if (storage->format == GT_AS_I4)
        GT_ARGUMENTS(launch, gt_long(k / storage->group_size), gt_operand_arg(storage->scales));
    if (storage->zero_points)
        GT_ARGUMENTS(launch, gt_operand_arg(storage->zero_points));
}
