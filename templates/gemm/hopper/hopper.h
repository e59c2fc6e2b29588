/* What the Hopper loop's host files share: hopper.c makes recipes, guess.c chooses parameters for
 * an untuned product, and tensor_maps.c describes memory to the TMA. */
#ifndef GT_HOPPER_H
#define GT_HOPPER_H

#include "tensor.h"

/* band (the raster group) and split_k are launch arguments; the parameters before them are compiled
 * in. */
enum {
    BLOCK_M,
    BLOCK_N,
    CLUSTER,
    CLUSTER_K,
    SLOTS,
    RESIDENT,
    SHARE_TAIL,
    SWAP,
    BAND,
    SPLIT_K,
    PARAM_COUNT
};

/* A block with fewer rows is thin. */
enum { WGMMA_ROWS = 64 };

static inline int gt_hopper_consumers(const int *values) {
    return (int)gt_ceil_div(values[BLOCK_M], WGMMA_ROWS);
}

/* Whether they fit in the registers of a multiprocessor that has `resident` blocks. */
bool gt_hopper_accumulators_fit(const gt_product *product, const int *values, int resident);

bool gt_hopper_block_fits(const gt_product *product, const int *block);

/* Whether exchanging A and B spares a copy of packed weights, or of a transposed tf32 operand. The
 * consumers can take those through registers only as their A. */
bool gt_hopper_can_swap(const gt_product *product);

/* Whether it needs no gt_product_unpack, as it is oriented. */
bool gt_hopper_takes_as_it_is(const gt_product *product);

bool gt_hopper_gains_by_stream_k(const gt_product *product, const gt_caps *caps, const int *values);

/* Appends the arguments for producer.cu's TMA_PARAMETERS: the map, one for the TMA tile at the
 * operand's edge, and the layers from one matrix to the next. */
void gt_hopper_add_operand(gt_launch *launch, const gt_tensor_product *tensor,
                           const gt_tensor_operand *operand, int64_t extent, int box_lines,
                           gt_recipe *recipe);

/* The same for B_PARAMETERS. */
void gt_hopper_add_b(gt_launch *launch, const gt_tensor_product *tensor, int box_lines,
                     gt_recipe *recipe);

/* The same for consumer.cu's C_MAP_PARAMETER. */
void gt_hopper_add_result(gt_launch *launch, const gt_product *product,
                          const gt_gemm_output *result, gt_recipe *recipe);

bool gt_hopper_has_too_many_layers(const gt_tensor_product *tensor);

#endif
