/* The main loops that serve more than one op. Each is what a variant is, but for a product.
 * `sources` are the loop's kernel file, or one that includes a gathered operand's reader and then
 * that file. */
#ifndef GT_LOOPS_H
#define GT_LOOPS_H

#include "op.h"
#include "product.h"
#include "summation.h"

enum {
    GT_TILED_PARAM_COUNT = 8,
    GT_MMA_PARAM_COUNT = 6,
    GT_HOPPER_PARAM_COUNT = 15,
    GT_CPU_PARAM_COUNT = 6
};

extern const gt_param gt_tiled_params[], gt_mma_params[], gt_hopper_params[], gt_cpu_params[];

bool gt_tiled_suggest(const gt_product *product, const gt_caps *caps, int number, int *values);
bool gt_mma_suggest(const gt_product *product, const gt_caps *caps, int number, int *values);
bool gt_hopper_suggest(const gt_product *product, const gt_caps *caps, int number, int *values);
bool gt_cpu_suggest(const gt_product *product, const gt_caps *caps, int number, int *values);

/* An op's `conditions`, for any of its variants. Without a product, it has no packed weights. */
gt_conditions gt_loop_conditions(const gt_variant *variant, const gt_product *product);

/* Whether a product in f64 or c128 is so thin or small that `hopper`'s blocks would be mostly
 * padding, or leave multiprocessors idle. */
bool gt_hopper_wastes_doubles(const gt_product *product, const gt_caps *caps);

/* Whether `hopper` has a thin block for the product's few rows, and enough to stream through it. */
bool gt_hopper_streams(const gt_product *product, const gt_caps *caps);

/* Whether the product is a linear layer in halves, like those that `hopper`'s guesses were fitted
 * to. */
bool gt_hopper_guesses_well(const gt_product *product);

/* Whether the operands are in parts or have a format, and `hopper` can read them where they are.
 * It calls gt_product_unpack itself where it must. The other loops take only what that gives. */
bool gt_hopper_reads_in_place(const gt_product *product, const gt_caps *caps);

const char *gt_tiled_build(const gt_product *product, const gt_caps *caps, const int *values,
                           const char *const *sources, gt_recipe *recipe);
const char *gt_mma_build(const gt_product *product, const gt_caps *caps, const int *values,
                         const char *const *sources, gt_recipe *recipe);
const char *gt_hopper_build(const gt_product *product, const gt_caps *caps, const int *values,
                            const char *const *sources, gt_recipe *recipe);
const char *gt_cpu_build(const gt_product *product, const gt_caps *caps, const int *values,
                         const char *const *sources, gt_recipe *recipe);

/* Adds what the tiled loop would run untuned. */
const char *gt_tiled_build_guess(const gt_product *product, const gt_caps *caps,
                                 const char *const *sources, gt_recipe *recipe);

/* Adds one launch of the tiled loop, in a shape that every CUDA device and f32 product takes. */
const char *gt_tiled_build_plain(const gt_product *product, const gt_caps *caps, gt_recipe *recipe);

#endif
