/* From a layer to the matrix product that computes it: see windows.cl. */
#ifndef GT_CONV2D_LOWERING_H
#define GT_CONV2D_LOWERING_H

#include "conv2d.h"

#include "product.h"

/* Groups are the product's batch. Its rows are pixels in NHWC and filters in NCHW, so that C is Y.
 * A 1x1 layer whose X is already a matrix gathers nothing; with `by_images`, nor does one whose X
 * is a matrix for each image. Returns NULL, or why the layer cannot be computed this way. */
const char *gt_conv2d_lower(const gt_problem *problem, bool by_images, gt_product *product);

/* How many channels of a repacked layer a vector holds. A split f32 is in planes of halves. */
static inline int gt_conv2d_repacked_vector(const gt_problem *problem) {
    return GT_VECTOR_BYTES /
           (problem->field[CONV_MATH] == GT_SPLIT ? 2 : gt_element_bytes(problem));
}

/* The same once X and W are in NHWC, with channels padded to whole vectors: see repacked.c. Rows
 * are pixels in either layout. The caller sets where the operands start. */
const char *gt_conv2d_lower_repacked(const gt_problem *problem, gt_product *product);

#endif
