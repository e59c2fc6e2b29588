#include "tensor.h"

#include "sources.h"

/* band and split_k are launch arguments; the parameters before them are compiled in. */
enum { BLOCK_M, BLOCK_N, CLUSTER, SLOTS, RESIDENT, BAND, SPLIT_K, PARAM_COUNT };

enum { SLOT_BYTES = 16 * TENSOR_STEP_BYTES, BARRIER_BYTES = 128, MOST_STAGES = 8 };

/* The shared memory that the system keeps for each block. */
enum { RESERVED_BYTES = 1024 };

_Static_assert((int)PARAM_COUNT == GT_HOPPER_PARAM_COUNT, "loops.h has the count");

const gt_param gt_hopper_params[] = {
    [BLOCK_M] = GT_PARAM("block_m", 64, 128), [BLOCK_N] = GT_PARAM("block_n", 64, 128, 192, 256),
    [CLUSTER] = GT_PARAM("cluster", 1, 2),    [SLOTS] = GT_PARAM("slots", 2, 4),
    [RESIDENT] = GT_PARAM("resident", 1, 2),  [BAND] = GT_PARAM("band", 2, 4, 8, 16),
    [SPLIT_K] = TENSOR_SPLIT_PARAM,
};

const char *const gt_hopper_sources[] = GT_HOPPER_SOURCES();

/* Whether two blocks fit in the registers of one multiprocessor. */
static bool can_share_unit(const gt_product *product, const int *values) {
    return values[BLOCK_M] == 64 && values[BLOCK_N] <= (product->math == GT_SPLIT ? 64 : 128);
}

/* The two best blocks by estimate, each first in clusters where that wastes few rows. */
bool gt_hopper_suggest(const gt_product *product, const gt_caps *caps, int number, int *values) {
    static const int blocks[][2] = {{128, 256}, {128, 192}, {128, 128},
                                    {128, 64},  {64, 128},  {64, 64}};
    int widest = product->math == GT_SPLIT;
    if (number >= 4)
        return false;
    int place = widest + gt_tensor_rank(product, caps, blocks + widest, GT_COUNT(blocks) - widest,
                                        number / 2, &values[SPLIT_K]);
    values[BLOCK_M] = blocks[place][0];
    values[BLOCK_N] = blocks[place][1];
    int64_t down = gt_ceil_div(product->m, values[BLOCK_M]);
    bool pairs_up = values[BLOCK_M] * values[BLOCK_N] >= 128 * 128 && (down % 2 == 0 || down > 40);
    bool has_waves = gt_product_blocks(product, values[BLOCK_M], values[BLOCK_N]) > caps->units;
    values[CLUSTER] = number % 2 == 0 && pairs_up ? 2 : 1;
    values[SLOTS] = 2;
    values[RESIDENT] = number % 2 == 0 && has_waves && can_share_unit(product, values) ? 2 : 1;
    values[BAND] = 16 / values[CLUSTER];
    return true;
}

static gt_argument map_factor(gt_recipe *recipe, const gt_tensor_product *tensor,
                              const gt_tensor_factor *factor) {
    int64_t matrices = factor->stride ? tensor->product.batch : 1;
    int64_t lines = factor->k_major ? factor->side : factor->k;
    int64_t layer = factor->planes > 1 ? factor->plane : factor->stride;
    return gt_add_tensor_map(
        recipe, &(gt_tensor_map){.start = factor->start,
                                 .element_bytes = tensor->input_bytes,
                                 .rounds_to_tf32 = tensor->product.math == GT_TF32,
                                 .extent = {factor->k_major ? factor->k : factor->side, lines,
                                            matrices * factor->planes},
                                 .stride = {factor->pitch, layer ? layer : lines * factor->pitch},
                                 .box_lines = 64});
}

static gt_argument map_result(gt_recipe *recipe, const gt_product *product,
                              const gt_result *result) {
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

static const char *check_product(const gt_product *product, const gt_caps *caps,
                                 const int *values) {
    int bytes = gt_element_bytes(product->problem);
    if (caps->arch != 90)
        return "it needs CUDA and sm_90";
    if (bytes > 4)
        return "wgmma has no such type";
    if (product->b.gathered ||
        (product->a.gathered && (bytes != 2 || !product->a.k_major || !product->a.aligned)))
        return "it gathers only whole vectors of halves along k";
    if (product->math == GT_SPLIT && values[BLOCK_N] > 192)
        return "the sums and their totals do not fit in registers";
    if (values[RESIDENT] > 1 && (values[CLUSTER] > 1 || !can_share_unit(product, values)))
        return "only small blocks outside clusters can share a multiprocessor";
    if (values[CLUSTER] > 1 && (product->m <= values[BLOCK_M] || caps->units < values[CLUSTER]))
        return "half of the cluster would be idle";
    return NULL;
}

static void add_factors(gt_launch *launch, const gt_tensor_product *tensor, gt_recipe *recipe) {
    if (tensor->product.a.gathered)
        GT_ARGUMENTS(launch, tensor->a.start);
    else
        GT_ARGUMENTS(launch, map_factor(recipe, tensor, &tensor->a),
                     gt_int(tensor->a.stride ? tensor->a.planes : 0));
    GT_ARGUMENTS(launch, map_factor(recipe, tensor, &tensor->b),
                 gt_int(tensor->b.stride ? tensor->b.planes : 0));
}

const char *gt_hopper_build(const gt_product *product, const gt_caps *caps, const int *values,
                            const char *const *sources, gt_recipe *recipe) {
    gt_tensor_reach reach =
        gt_element_bytes(product->problem) == 2 ? GT_READS_TURNED : GT_READS_NO_MORE;
    gt_tensor_product tensor;
    const char *refusal = check_product(product, caps, values);
    if (refusal || (refusal = gt_tensor_prepare(&tensor, product, reach, values[SPLIT_K], recipe)))
        return refusal;
    int cluster = values[CLUSTER];
    int64_t jobs =
        gt_product_blocks(product, cluster * values[BLOCK_M], values[BLOCK_N]) * tensor.slices;
    if (jobs > INT32_MAX / 2 || (tensor.slices > 1 && jobs * cluster > 8 * gt_max(caps->units, 16)))
        return "there are too many blocks";

    int consumers = values[BLOCK_M] / 64;
    int stage_bytes = (values[BLOCK_M] + values[BLOCK_N]) * TENSOR_STEP_BYTES;
    int other_bytes = 4 * consumers * values[SLOTS] * SLOT_BYTES + BARRIER_BYTES;
    int64_t room = (caps->shared_bytes + RESERVED_BYTES) / values[RESIDENT] - RESERVED_BYTES;
    int64_t stages = gt_max(2, gt_min(MOST_STAGES, (room - other_bytes) / stage_bytes));
    bool stores_boxes = tensor.result.aligned && tensor.result.gap_count == 0;
    gt_tensor_add_program(&tensor, sources, recipe);
    gt_define_params(recipe, gt_hopper_params, BAND, values);
    gt_define(recipe, "STAGES", stages);
    gt_define(recipe, "A_TURNED", !tensor.a.k_major);
    gt_define(recipe, "B_TURNED", !tensor.b.k_major);
    gt_define(recipe, "STORES_BOXES", stores_boxes);

    recipe->tiles = jobs * cluster;
    gt_launch *launch = gt_product_add_launch(
        recipe, product, "matmul_hopper",
        gt_min(jobs, caps->units * values[RESIDENT] / cluster) * cluster, 128 * (consumers + 1));
    launch->shared_bytes = stages * stage_bytes + other_bytes;
    add_factors(launch, &tensor, recipe);
    GT_ARGUMENTS(launch, gt_int(values[BAND]), gt_int(jobs));
    gt_tensor_add_job(launch, &tensor, recipe);
    if (stores_boxes)
        GT_ARGUMENTS(launch, map_result(recipe, product, &tensor.result));
    return gt_tensor_finish(&tensor, caps, recipe);
}
