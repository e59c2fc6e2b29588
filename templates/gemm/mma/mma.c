#include "tensor.h"

/* split_k is a launch argument; the parameters before it are compiled in. */
enum { BLOCK_M, BLOCK_N, WARP_M, WARP_N, STAGES, SPLIT_K, PARAM_COUNT };

enum { MOST_ACCUMULATOR_REGISTERS = 128 };

/* Up to so many multiply-adds, a launch that repacks costs more than reading single elements. */
#define LAUNCH_TERMS 1.5e8

/* Past so many in doubles, blocks that lie unevenly cost more than a dependent launch gains. */
#define DEPENDENT_DOUBLE_TERMS 5e7

_Static_assert((int)PARAM_COUNT == GT_MMA_PARAM_COUNT, "loops.h has the count");

const gt_param gt_mma_params[] = {
    [BLOCK_M] = GT_PARAM("block_m", 16, 32, 64, 128, 256),
    [BLOCK_N] = GT_PARAM("block_n", 16, 32, 64, 128, 256),
    [WARP_M] = GT_PARAM("warp_m", 16, 32, 64),
    [WARP_N] = GT_PARAM("warp_n", 16, 32, 64),
    [STAGES] = GT_PARAM("stages", 2, 3, 4, 6),
    [SPLIT_K] = TENSOR_SPLIT_PARAM,
};

static int accumulator_registers(const gt_product *product, const int *values) {
    return values[WARP_M] * values[WARP_N] / 32 * gt_tensor_accumulator_words(product);
}

/* In the registers of eight warps. A thin block has too few items to gather. */
static bool block_fits(const gt_product *product, const int *block) {
    return block[0] * block[1] * gt_tensor_accumulator_words(product) <=
               8 * 32 * MOST_ACCUMULATOR_REGISTERS &&
           (!product->add_gather || gt_min(block[0], block[1]) > 16);
}

/* Four warps to a block, or eight where the accumulators need them or that halves a long gather. */
bool gt_mma_suggest(const gt_product *product, const gt_caps *caps, int number, int *values) {
    static const int blocks[][2] = {{128, 128}, {64, 128}, {128, 64}, {32, 128},
                                    {128, 32},  {64, 64},  {32, 32},  {16, 64},
                                    {64, 16},   {16, 32},  {32, 16}};
    const int *block = gt_tensor_rank(product, caps, blocks, GT_COUNT(blocks), block_fits, number,
                                      &values[SPLIT_K]);
    if (number >= 5 || !block)
        return false;
    int m = values[BLOCK_M] = block[0];
    int n = values[BLOCK_N] = block[1];
    bool is_thin = gt_min(m, n) == 16;
    values[WARP_M] = is_thin ? 16 : m / (product->a.gathered && m > 64 ? 4 : 2);
    values[WARP_N] = is_thin ? 16 : n / (product->b.gathered && n > 64 ? 4 : 2);
    bool is_full = accumulator_registers(product, values) > MOST_ACCUMULATOR_REGISTERS;
    if (is_full)
        values[n >= m ? WARP_N : WARP_M] /= 2;
    bool is_short = product->k * gt_element_bytes(product->problem) <= 2 * TENSOR_STEP_BYTES;
    values[STAGES] = is_short ? 2 : is_thin ? 6 : is_full ? 4 : 3;
    return true;
}

static void add_operand(gt_launch *launch, const gt_tensor_operand *operand) {
    GT_ARGUMENTS(launch, operand->start, gt_long(operand->pitch), gt_long(operand->plane),
                 gt_long(operand->stride));
}

/* As LINES_BYTES in fragments.cu. */
static int step_bytes(const gt_product *product, const gt_tensor_operand *operand, int side) {
    int bytes = gt_element_bytes(product->problem);
    int padding = TENSOR_STEP_BYTES / bytes * (bytes == 2 ? 16 : 32);
    return side * TENSOR_STEP_BYTES + (operand->transposed ? padding : 0);
}

static const char *check_shape(const gt_product *product, const int *values, int items) {
    if (values[WARP_M] > values[BLOCK_M] || values[WARP_N] > values[BLOCK_N])
        return "a warp's tile is larger than the block";
    if (items < 64 || items / 8 > gt_min(values[BLOCK_M], values[BLOCK_N]))
        return "the items do not divide a step evenly";
    int registers = accumulator_registers(product, values);
    if (registers > MOST_ACCUMULATOR_REGISTERS || (registers + 64) * items > 65536)
        return "the tiles do not fit in registers";
    if (product->add_gather && values[product->a.gathered ? BLOCK_M : BLOCK_N] > items)
        return "each item would gather too many lines";
    return NULL;
}

const char *gt_mma_build(const gt_product *product, const gt_caps *caps, const int *values,
                         const char *const *sources, gt_recipe *recipe) {
    if (caps->arch < 80)
        return "it needs CUDA and sm_80 or later";
    int items = 32 * (values[BLOCK_M] / values[WARP_M]) * (values[BLOCK_N] / values[WARP_N]);
    double terms = (double)gt_product_outputs(product) * (double)product->k;
    gt_tensor_reach reach = {.transposed = gt_element_bytes(product->problem) != 4,
                             .unaligned = terms <= LAUNCH_TERMS};
    gt_tensor_product tensor;
    const char *refusal =
        gt_check_summation(product, caps, values[SPLIT_K] > 1 ? GT_SUMS_OTHERWISE : GT_SUMS_BY_MMA);
    if (refusal || (refusal = check_shape(product, values, items)) ||
        (refusal = gt_tensor_prepare(&tensor, product, reach, values[SPLIT_K], recipe)))
        return refusal;
    recipe->tiles = gt_product_blocks(product, values[BLOCK_M], values[BLOCK_N]) * tensor.slices;
    if (values[SPLIT_K] > 1 && recipe->tiles > 16 * gt_max(caps->compute_units, 16))
        return "the device is full without splitting k so far";

    gt_tensor_add_program(&tensor, sources, recipe);
    gt_define_params(recipe, gt_mma_params, SPLIT_K, values);
    /* Small tiles are held to 128 registers, so that 512 items can hide each other's loads. */
    gt_define(recipe, "RESIDENT",
              accumulator_registers(product, values) <= 32 ? gt_max(1, 512 / items) : 1);
    gt_define(recipe, "A_TRANSPOSED", tensor.a.transposed);
    gt_define(recipe, "B_TRANSPOSED", tensor.b.transposed);
    gt_define(recipe, "A_BY_ELEMENTS", tensor.a.by_elements);
    gt_define(recipe, "B_BY_ELEMENTS", tensor.b.by_elements);
    gt_launch *launch = gt_product_add_launch(recipe, product, "matmul_mma", recipe->tiles, items);
    launch->is_dependent = !gt_is_double(product) || terms <= DEPENDENT_DOUBLE_TERMS;
    launch->shared_bytes = values[STAGES] * (step_bytes(product, &tensor.a, values[BLOCK_M]) +
                                             step_bytes(product, &tensor.b, values[BLOCK_N]));
    add_operand(launch, &tensor.a);
    add_operand(launch, &tensor.b);
    if (product->inner_batch)
        GT_ARGUMENTS(launch, gt_int(product->inner_batch), gt_long(tensor.a.outer_stride),
                     gt_long(tensor.b.outer_stride));
    gt_tensor_add_job(launch, &tensor, recipe);
    return gt_tensor_finish(&tensor, caps, recipe);
}
