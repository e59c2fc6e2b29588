#include "tensor.h"

#include "sources.h"

/* split_k is a launch argument; the parameters before it are compiled in. */
enum { BLOCK_M, BLOCK_N, WARP_M, WARP_N, STAGES, SPLIT_K, PARAM_COUNT };

static const gt_param params[] = {
    [BLOCK_M] = GT_PARAM("block_m", 16, 32, 64, 128, 256),
    [BLOCK_N] = GT_PARAM("block_n", 16, 32, 64, 128, 256),
    [WARP_M] = GT_PARAM("warp_m", 16, 32, 64),
    [WARP_N] = GT_PARAM("warp_n", 16, 32, 64),
    [STAGES] = GT_PARAM("stages", 2, 3, 4, 6),
    [SPLIT_K] = TENSOR_SPLIT_PARAM,
};

static const char *const sources[] = {gt_source_matmul_common, gt_source_matmul_tensor,
                                      gt_source_matmul_mma, NULL};

/* A warp's sums, in registers of each thread. */
static int sum_registers(const gt_problem *problem, const int *values) {
    return values[WARP_M] * values[WARP_N] / 32 * gt_sum_bytes(problem) / 4;
}

/* Four warps to a block, each with as large a tile as the type leaves room for. */
static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int blocks[][2] = {{128, 128}, {64, 128}, {64, 64}, {32, 32}};
    int widest = gt_sum_bytes(problem) / 8;
    int place =
        (int)gt_max(widest, gt_tensor_suggest_block(problem, caps, blocks, GT_COUNT(blocks)));
    if ((place += number) >= GT_COUNT(blocks))
        return false;
    values[BLOCK_M] = blocks[place][0];
    values[BLOCK_N] = blocks[place][1];
    values[WARP_M] = values[BLOCK_M] / 2;
    values[WARP_N] = values[BLOCK_N] / 2;
    values[STAGES] = 3;
    values[SPLIT_K] =
        gt_tensor_suggest_split(problem, caps, &params[SPLIT_K], values[BLOCK_M], values[BLOCK_N]);
    return true;
}

static void add_factor(gt_launch *launch, const gt_tensor_factor *factor) {
    GT_ARGUMENTS(launch, factor->start, gt_long(factor->pitch), gt_long(factor->plane),
                 gt_long(factor->stride));
}

static const char *check_shape(const gt_problem *problem, const int *values, int items) {
    if (values[WARP_M] > values[BLOCK_M] || values[WARP_N] > values[BLOCK_N])
        return "a warp's tile is larger than the block";
    if (items < 64 || items / 8 > gt_min(values[BLOCK_M], values[BLOCK_N]))
        return "the items do not divide a step evenly";
    int registers = sum_registers(problem, values);
    if (registers > 128 || (registers + 64) * items > 65536)
        return "the tiles do not fit in registers";
    return NULL;
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    if (caps->arch < 80)
        return "it needs CUDA and sm_80 or later";
    int items = 32 * (values[BLOCK_M] / values[WARP_M]) * (values[BLOCK_N] / values[WARP_N]);
    gt_tensor_product tensor;
    const char *refusal = check_shape(problem, values, items);
    if (refusal || (refusal = gt_tensor_prepare(&tensor, problem, false, values[SPLIT_K], recipe)))
        return refusal;
    recipe->tiles =
        gt_matmul_block_count(&tensor.product, values[BLOCK_M], values[BLOCK_N]) * tensor.slices;
    if (tensor.slices > 1 && recipe->tiles > 16 * caps->units)
        return "the device is full without splitting k so far";

    gt_tensor_add_program(&tensor, problem, sources, recipe);
    gt_define_params(recipe, params, SPLIT_K, values);
    gt_launch *launch =
        gt_add_launch(recipe, recipe->program_count - 1, "matmul_mma", recipe->tiles, items);
    launch->shared_bytes = values[STAGES] * (values[BLOCK_M] + values[BLOCK_N]) * TENSOR_STEP_BYTES;
    add_factor(launch, &tensor.a);
    add_factor(launch, &tensor.b);
    GT_ARGUMENTS(launch, gt_long(gt_min(tensor.a.k, tensor.b.k) * tensor.input_bytes));
    gt_tensor_add_cut(launch, &tensor);
    gt_matmul_add_slices(recipe, launch, problem, caps, tensor.slices > 1 ? tensor.slices : 0);
    return NULL;
}

const gt_variant gt_matmul_mma = {"mma", GT_FOR_GPUS, sources, params, PARAM_COUNT, suggest, build};
