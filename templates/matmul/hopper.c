#include "tensor.h"

#include "sources.h"

/* band and split_k are launch arguments; the parameters before them are compiled in. */
enum { BLOCK_M, BLOCK_N, CLUSTER, SLOTS, BAND, SPLIT_K, PARAM_COUNT };

enum { SLOT_BYTES = 16 * TENSOR_STEP_BYTES, BARRIER_BYTES = 128, MOST_STAGES = 8 };

static const gt_param params[] = {
    [BLOCK_M] = GT_PARAM("block_m", 64, 128), [BLOCK_N] = GT_PARAM("block_n", 64, 128, 192, 256),
    [CLUSTER] = GT_PARAM("cluster", 1, 2),    [SLOTS] = GT_PARAM("slots", 2, 4),
    [BAND] = GT_PARAM("band", 2, 4, 8, 16),   [SPLIT_K] = TENSOR_SPLIT_PARAM,
};

static const char *const sources[] = {gt_source_matmul_common, gt_source_matmul_tensor,
                                      gt_source_matmul_hopper_ptx, gt_source_matmul_hopper, NULL};

/* Each block from the best guess down, first in clusters where that wastes no rows. */
static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int blocks[][2] = {{128, 256}, {128, 128}, {64, 128}, {64, 64}};
    int place = gt_tensor_suggest_block(problem, caps, blocks, GT_COUNT(blocks)) + number / 2;
    if (place >= GT_COUNT(blocks) || number >= 4)
        return false;
    int64_t down = gt_ceil_div(gt_matmul_product(problem).m, blocks[place][0]);
    values[BLOCK_M] = blocks[place][0];
    values[BLOCK_N] = blocks[place][1];
    values[CLUSTER] = number % 2 == 0 && place < 2 && down % 2 == 0 ? 2 : 1;
    values[SLOTS] = 2;
    values[BAND] = 16 / values[CLUSTER];
    values[SPLIT_K] =
        gt_tensor_suggest_split(problem, caps, &params[SPLIT_K], values[BLOCK_M], values[BLOCK_N]);
    return true;
}

static gt_argument map_factor(gt_recipe *recipe, const gt_problem *problem,
                              const gt_tensor_product *tensor, const gt_tensor_factor *factor) {
    int64_t matrices = factor->stride ? tensor->product.batch : 1;
    int64_t lines = factor->k_major ? factor->side : factor->k;
    int64_t layer = factor->planes > 1 ? factor->plane : factor->stride;
    return gt_add_tensor_map(
        recipe, &(gt_tensor_map){.start = factor->start,
                                 .element_bytes = tensor->input_bytes,
                                 .rounds_to_tf32 = gt_problem_dtype(problem) == GT_F32,
                                 .extent = {factor->k_major ? factor->k : factor->side, lines,
                                            matrices * factor->planes},
                                 .stride = {factor->pitch, layer ? layer : lines * factor->pitch},
                                 .box_lines = 64});
}

static gt_argument map_result(gt_recipe *recipe, const gt_product *product,
                              const gt_matmul_result *result) {
    int64_t pitch = gt_round_up(result->ld * result->element_bytes, GT_VECTOR_BYTES);
    return gt_add_tensor_map(
        recipe, &(gt_tensor_map){.start = result->start,
                                 .element_bytes = result->element_bytes,
                                 .extent = {product->n, product->m, result->count},
                                 .stride = {pitch, result->count > 1
                                                       ? result->stride * result->element_bytes
                                                       : product->m * pitch},
                                 .box_lines = 16});
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    if (caps->arch != 90)
        return "it needs CUDA and sm_90";
    if (gt_element_bytes(problem) > 4)
        return "wgmma has no such type";
    gt_tensor_product tensor;
    const char *refusal = gt_tensor_prepare(&tensor, problem, gt_element_bytes(problem) == 2,
                                            values[SPLIT_K], recipe);
    if (refusal)
        return refusal;
    const gt_product *product = &tensor.product;
    int cluster = values[CLUSTER];
    int64_t jobs =
        gt_matmul_block_count(product, cluster * values[BLOCK_M], values[BLOCK_N]) * tensor.slices;
    if (jobs > INT32_MAX / 2 || (tensor.slices > 1 && jobs * cluster > 8 * caps->units))
        return "there are too many blocks";
    if (cluster > 1 && (product->m <= values[BLOCK_M] || caps->units < cluster))
        return "half of the cluster would be idle";

    int consumers = values[BLOCK_M] / 64;
    int stage_bytes = (values[BLOCK_M] + values[BLOCK_N]) * TENSOR_STEP_BYTES;
    int other_bytes = 4 * consumers * values[SLOTS] * SLOT_BYTES + BARRIER_BYTES;
    int64_t stages =
        gt_max(2, gt_min(MOST_STAGES, (caps->shared_bytes - other_bytes) / stage_bytes));
    bool aligned = gt_tensor_add_program(&tensor, problem, sources, recipe);
    gt_define_params(recipe, params, BAND, values);
    gt_define(recipe, "STAGES", stages);
    gt_define(recipe, "A_TURNED", !tensor.a.k_major);
    gt_define(recipe, "B_TURNED", !tensor.b.k_major);

    recipe->tiles = jobs * cluster;
    gt_launch *launch =
        gt_add_launch(recipe, recipe->program_count - 1, "matmul_hopper",
                      gt_min(jobs, caps->units / cluster) * cluster, 128 * (consumers + 1));
    launch->shared_bytes = stages * stage_bytes + other_bytes;
    gt_argument a_map = map_factor(recipe, problem, &tensor, &tensor.a);
    gt_argument b_map = map_factor(recipe, problem, &tensor, &tensor.b);
    GT_ARGUMENTS(launch, a_map, b_map, gt_int(tensor.a.stride ? tensor.a.planes : 0),
                 gt_int(tensor.b.stride ? tensor.b.planes : 0));
    gt_tensor_add_cut(launch, &tensor);
    GT_ARGUMENTS(launch, gt_int(values[BAND]), gt_int(jobs));
    gt_matmul_result result =
        gt_matmul_add_slices(recipe, launch, problem, caps, tensor.slices > 1 ? tensor.slices : 0);
    if (aligned)
        GT_ARGUMENTS(launch, map_result(recipe, product, &result));
    return NULL;
}

const gt_variant gt_matmul_hopper = {"hopper",    GT_FOR_GPUS, sources, params,
                                     PARAM_COUNT, suggest,     build};
