#include "tensor.h"

#include "sources.h"

/* split_k is a launch argument; the parameters before it are compiled in. */
enum { BLOCK_M, BLOCK_N, WARP_M, WARP_N, STAGES, SPLIT_K, PARAM_COUNT };

/* Up to so many multiply-adds, a launch that repacks costs more than reading single elements. */
#define LAUNCH_TERMS 1.5e8

_Static_assert((int)PARAM_COUNT == GT_MMA_PARAM_COUNT, "loops.h has the count");

const gt_param gt_mma_params[] = {
    [BLOCK_M] = GT_PARAM("block_m", 16, 32, 64, 128, 256),
    [BLOCK_N] = GT_PARAM("block_n", 16, 32, 64, 128, 256),
    [WARP_M] = GT_PARAM("warp_m", 16, 32, 64),
    [WARP_N] = GT_PARAM("warp_n", 16, 32, 64),
    [STAGES] = GT_PARAM("stages", 2, 3, 4, 6),
    [SPLIT_K] = TENSOR_SPLIT_PARAM,
};

const char *const gt_mma_sources[] = GT_MMA_SOURCES();

/* The registers that one sum takes: a split f32 has a short sum and a total. */
static int sum_words(const gt_product *product) {
    return product->math == GT_SPLIT ? 2 : gt_sum_bytes(product->problem) / 4;
}

static int sum_registers(const gt_product *product, const int *values) {
    return values[WARP_M] * values[WARP_N] / 32 * sum_words(product);
}

/* Four warps to a block, with tiles as large as the type leaves room for, or eight where that
 * halves a long gather. */
bool gt_mma_suggest(const gt_product *product, const gt_caps *caps, int number, int *values) {
    static const int blocks[][2] = {{128, 128}, {64, 128}, {128, 64}, {32, 128},
                                    {128, 32},  {64, 64},  {32, 32}};
    int widest = sum_words(product) == 4 ? 5 : sum_words(product) == 2;
    if (number >= gt_min(4, GT_COUNT(blocks) - widest))
        return false;
    int place = widest + gt_tensor_rank(product, caps, blocks + widest, GT_COUNT(blocks) - widest,
                                        number, &values[SPLIT_K]);
    values[BLOCK_M] = blocks[place][0];
    values[BLOCK_N] = blocks[place][1];
    values[WARP_M] = values[BLOCK_M] / (product->a.gathered && values[BLOCK_M] > 64 ? 4 : 2);
    values[WARP_N] = values[BLOCK_N] / (product->b.gathered && values[BLOCK_N] > 64 ? 4 : 2);
    bool is_short = product->k * gt_element_bytes(product->problem) <= 2 * TENSOR_STEP_BYTES;
    values[STAGES] = is_short ? 2 : 3;
    return true;
}

static void add_factor(gt_launch *launch, const gt_tensor_factor *factor) {
    GT_ARGUMENTS(launch, factor->start, gt_long(factor->pitch), gt_long(factor->plane),
                 gt_long(factor->stride));
}

static const char *check_shape(const gt_product *product, const int *values, int items) {
    if (values[WARP_M] > values[BLOCK_M] || values[WARP_N] > values[BLOCK_N])
        return "a warp's tile is larger than the block";
    if (items < 64 || items / 8 > gt_min(values[BLOCK_M], values[BLOCK_N]))
        return "the items do not divide a step evenly";
    int registers = sum_registers(product, values);
    if (registers > 128 || (registers + 64) * items > 65536)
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
    gt_tensor_reach reach = terms <= LAUNCH_TERMS ? GT_READS_UNALIGNED : GT_READS_NO_MORE;
    gt_tensor_product tensor;
    const char *refusal = check_shape(product, values, items);
    if (refusal || (refusal = gt_tensor_prepare(&tensor, product, reach, values[SPLIT_K], recipe)))
        return refusal;
    recipe->tiles = gt_product_blocks(product, values[BLOCK_M], values[BLOCK_N]) * tensor.slices;
    if (tensor.slices > 1 && recipe->tiles > 16 * gt_max(caps->units, 16))
        return "the device is full without splitting k so far";

    gt_tensor_add_program(&tensor, sources, recipe);
    gt_define_params(recipe, gt_mma_params, SPLIT_K, values);
    /* Small tiles are held to 128 registers, so that 512 items can hide each other's loads. */
    gt_define(recipe, "RESIDENT",
              sum_registers(product, values) <= 32 ? gt_max(1, 512 / items) : 1);
    gt_define(recipe, "A_BY_ELEMENTS", tensor.a.by_elements);
    gt_define(recipe, "B_BY_ELEMENTS", tensor.b.by_elements);
    gt_launch *launch = gt_product_add_launch(recipe, product, "matmul_mma", recipe->tiles, items);
    launch->shared_bytes = values[STAGES] * (values[BLOCK_M] + values[BLOCK_N]) * TENSOR_STEP_BYTES;
    add_factor(launch, &tensor.a);
    add_factor(launch, &tensor.b);
    gt_tensor_add_job(launch, &tensor, recipe);
    return gt_tensor_finish(&tensor, caps, recipe);
}
