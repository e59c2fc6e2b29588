#include "tensor.h"

/* band (the raster group) and split_k are launch arguments; the parameters before them are compiled
 * in. */
enum { BLOCK_M, BLOCK_N, CLUSTER, SLOTS, RESIDENT, SHARE_TAIL, BAND, SPLIT_K, PARAM_COUNT };

enum { EPILOGUE_STAGE_BYTES = 16 * TENSOR_STEP_BYTES, BARRIER_BYTES = 128, MOST_STAGES = 8 };

/* The shared memory that the system keeps for each block. */
enum { RESERVED_BYTES = 1024 };

/* A shared job has about so many pieces at most. Adding them up takes as long as FIXUP_COST steps
 * of one register of accumulators: some 20 us. */
enum { MOST_PIECES = 8, FIXUP_COST = 600000 };

_Static_assert((int)PARAM_COUNT == GT_HOPPER_PARAM_COUNT, "loops.h has the count");

const gt_param gt_hopper_params[] = {
    [BLOCK_M] = GT_PARAM("block_m", 64, 128, 192),
    [BLOCK_N] = GT_PARAM("block_n", 32, 64, 96, 128, 160, 192, 256),
    [CLUSTER] = GT_PARAM("cluster", 1, 2),
    [SLOTS] = GT_PARAM("slots", 1, 2, 4),
    [RESIDENT] = GT_PARAM("resident", 1, 2),
    [SHARE_TAIL] = GT_PARAM("share_tail", 0, 1),
    [BAND] = GT_PARAM("band", 2, 4, 8, 16),
    [SPLIT_K] = TENSOR_SPLIT_PARAM,
};

/* Whether the accumulators fit in the registers of a multiprocessor that has `resident` blocks. */
static bool accumulators_fit(const gt_product *product, const int *values, int resident) {
    /* An item's words, by resident blocks and by consuming warpgroups. The second table is for
     * doubles, which need room for their operands too. */
    static const int most[][2][3] = {{{192, 192, 96}, {64, 32, 0}}, {{160, 160, 64}, {64, 0, 0}}};
    int words = values[BLOCK_N] / 2 * gt_tensor_accumulator_words(product);
    return words <= most[gt_is_double(product)][resident - 1][values[BLOCK_M] / 64 - 1];
}

static bool block_fits(const gt_product *product, const int *block) {
    return accumulators_fit(product, block, 1) && !(product->a.gathered && block[BLOCK_M] > 128);
}

/* In doubles, a lone consumer leaves the tensor cores idle while it loads. */
static bool block_suits(const gt_product *product, const int *block) {
    bool is_lone = block[BLOCK_M] == 64 && !accumulators_fit(product, block, 2);
    bool cuts_a_tile = product->c.epilogue.gate == GT_GATED_BY_COLUMN && !product->b.k_major &&
                       gt_element_bytes(product->problem) == 2 && block[BLOCK_N] % 128 != 0;
    return block_fits(product, block) && !cuts_a_tile &&
           !(gt_is_double(product) && is_lone && product->m > 64);
}

/* The last wave of jobs, as stream_k.cu shares it out. */
typedef struct {
    int64_t first, count;
    int64_t own_steps, other_steps; /* of each job */
    int64_t blocks;                 /* that have any work */
} last_wave;

static last_wave find_stream_k(const gt_product *product, const gt_caps *caps, const int *values) {
    int64_t jobs = gt_product_blocks(product, values[BLOCK_M], values[BLOCK_N]);
    int64_t steps = gt_tensor_step_count(product);
    int64_t blocks = caps->compute_units * values[RESIDENT];
    last_wave last = {.first = jobs / blocks * blocks, .count = jobs % blocks, .blocks = blocks};
    last.own_steps =
        gt_max(gt_ceil_div(last.count * steps, blocks), gt_ceil_div(steps, MOST_PIECES));
    last.other_steps = last.count > 0 ? steps - last.own_steps : 0;
    if (last.first == 0 && last.other_steps > 0)
        last.blocks = last.count + gt_ceil_div(last.count * last.other_steps, last.own_steps);
    return last;
}

/* What stream-K saves each block, relative to what the fixup kernel costs. */
static double stream_k_gain(const gt_product *product, const gt_caps *caps, const int *values) {
    double words = values[BLOCK_M] * values[BLOCK_N] * gt_tensor_accumulator_words(product);
    return (double)find_stream_k(product, caps, values).other_steps * words / FIXUP_COST;
}

static const char *check_stream_k(const gt_product *product, const gt_caps *caps,
                                  const int *values) {
    if (!gt_is_double(product) || values[CLUSTER] > 1 || values[SPLIT_K] > 1)
        return "stream-K is only for doubles, with no cluster or other split";
    if (gt_tensor_step_count(product) > INT32_MAX / 4 / caps->compute_units)
        return "k is too long for stream-K";
    /* With few jobs, the second kernel has less to add up. */
    bool has_few =
        2 * gt_product_blocks(product, values[BLOCK_M], values[BLOCK_N]) <= caps->compute_units;
    return stream_k_gain(product, caps, values) > (has_few ? 0 : 0.5)
               ? NULL
               : "the last wave has too little to share";
}

bool gt_hopper_wastes_doubles(const gt_product *product, const gt_caps *caps) {
    return gt_is_double(product) &&
           (gt_min(product->m, product->n) < 64 ||
            gt_product_outputs(product) < INT64_C(1024) * caps->compute_units);
}

/* The three best blocks by estimate, each first in clusters where that wastes few rows. Doubles
 * gain nothing from those, and use stream-K instead. */
bool gt_hopper_suggest(const gt_product *product, const gt_caps *caps, int number, int *values) {
    static const int blocks[][2] = {{128, 256}, {192, 192}, {128, 192}, {128, 160}, {128, 128},
                                    {128, 96},  {128, 64},  {128, 32},  {64, 256},  {64, 128},
                                    {64, 96},   {64, 64},   {64, 32}};
    const int *block = gt_tensor_rank(product, caps, blocks, GT_COUNT(blocks), block_suits,
                                      number / 2, &values[SPLIT_K]);
    if (number >= 6 || !block)
        return false;
    values[BLOCK_M] = block[0];
    values[BLOCK_N] = block[1];
    int64_t down = gt_ceil_div(product->m, values[BLOCK_M]);
    bool pairs_up = !gt_is_double(product) && values[BLOCK_M] * values[BLOCK_N] >= 128 * 128 &&
                    (down % 2 == 0 || down > 40);
    bool has_waves =
        gt_product_blocks(product, values[BLOCK_M], values[BLOCK_N]) > caps->compute_units;
    values[CLUSTER] = number % 2 == 0 && pairs_up && has_waves ? 2 : 1;
    values[RESIDENT] = number % 2 == 0 && has_waves && accumulators_fit(product, values, 2) ? 2 : 1;
    values[SLOTS] = values[BLOCK_M] > 128 || values[RESIDENT] > 1 || gt_is_double(product) ? 1 : 2;
    values[SHARE_TAIL] = number % 2 == 0 && !check_stream_k(product, caps, values) &&
                         stream_k_gain(product, caps, values) >= 1;
    values[BAND] = gt_is_double(product) ? 8 : 16 / values[CLUSTER];
    return true;
}

/* A batch as the layers of a tensor map: see layers.cu. */
typedef struct {
    int64_t bytes; /* from one layer to the next; 0 if there is only one */
    int64_t step, outer_step, count;
} map_layers;

static int64_t common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static map_layers operand_layers(const gt_product *product, const gt_tensor_operand *operand) {
    int64_t bytes = operand->planes > 1 ? operand->plane
                                        : common_divisor(operand->stride, operand->outer_stride);
    map_layers layers = {bytes, operand->stride / gt_max(bytes, 1),
                         operand->outer_stride / gt_max(bytes, 1), operand->planes};
    layers.count += gt_matrix_start(product, product->batch - 1, layers.step, layers.outer_step);
    return layers;
}

static map_layers result_layers(const gt_product *product, const gt_gemm_output *result) {
    int64_t stride = result->count > 1 ? result->stride * result->element_bytes : 0;
    if (!result->inner_batch)
        return (map_layers){stride, 1, 0, result->count};
    return operand_layers(
        product, &(gt_tensor_operand){.stride = stride,
                                      .outer_stride = result->outer_stride * result->element_bytes,
                                      .planes = 1});
}

/* Appends the arguments for layers.cu's LAYER_PARAMETERS. */
static void add_layers(gt_launch *launch, map_layers layers, int64_t inner_batch) {
    GT_ARGUMENTS(launch, gt_int(layers.step));
    if (inner_batch)
        GT_ARGUMENTS(launch, gt_int(inner_batch), gt_int(layers.outer_step));
}

static gt_argument map_operand(gt_recipe *recipe, const gt_tensor_product *tensor,
                               const gt_tensor_operand *operand, int box_lines) {
    map_layers layers = operand_layers(&tensor->product, operand);
    int64_t lines = operand->k_major ? operand->side : operand->k;
    int parts = tensor->input_bytes == 16 ? 2 : 1; /* as MAP_ELEMENTS in pipeline.cu */
    return gt_add_tensor_map(
        recipe, &(gt_tensor_map){.start = operand->start,
                                 .element_bytes = tensor->input_bytes / parts,
                                 .rounds_to_tf32 = tensor->product.math == GT_TF32,
                                 .extent = {(operand->k_major ? operand->k : operand->side) * parts,
                                            lines, layers.count},
                                 .stride = {operand->pitch,
                                            layers.bytes ? layers.bytes : lines * operand->pitch},
                                 .box_lines = box_lines});
}

static void add_result_map(gt_launch *launch, const gt_product *product,
                           const gt_gemm_output *result, gt_recipe *recipe) {
    map_layers layers = result_layers(product, result);
    int64_t pitch = gt_round_up(result->ld * result->element_bytes, GT_VECTOR_BYTES);
    gt_tensor_map map = {.start = result->start,
                         .element_bytes = result->element_bytes,
                         .extent = {gt_result_columns(product, result), product->m, layers.count},
                         .stride = {pitch, layers.bytes ? layers.bytes : product->m * pitch},
                         .box_lines = 16};
    GT_ARGUMENTS(launch, gt_add_tensor_map(recipe, &map));
    if (result->inner_batch)
        add_layers(launch, layers, result->inner_batch);
}

static bool has_too_many_layers(const gt_tensor_product *tensor) {
    const gt_product *product = &tensor->product;
    return gt_max(gt_max(operand_layers(product, &tensor->a).count,
                         operand_layers(product, &tensor->b).count),
                  result_layers(product, &tensor->result).count) > INT32_MAX;
}

static const char *check_product(const gt_product *product, const gt_caps *caps,
                                 const int *values) {
    int bytes = gt_element_bytes(product->problem);
    if (caps->arch != 90)
        return "it needs CUDA and sm_90";
    if (bytes == 16 && gt_max(gt_max(product->m, product->n), product->k) > INT32_MAX / 4)
        return "a size is too long for 32 bits";
    if (gt_is_double(product) && values[SLOTS] > 1)
        return "doubles have no epilogue stages";
    if (product->b.gathered ||
        (product->a.gathered && (bytes != 2 || !product->a.k_major || !product->a.aligned)))
        return "it gathers only whole vectors of halves along k";
    if (!block_fits(product, values) || !accumulators_fit(product, values, values[RESIDENT]))
        return "the block does not fit in registers";
    if (values[RESIDENT] > 1 && values[CLUSTER] > 1)
        return "the blocks of a cluster do not share a multiprocessor";
    if (values[CLUSTER] > 1 &&
        (product->m <= values[BLOCK_M] || caps->compute_units < values[CLUSTER]))
        return "half of the cluster would be idle";
    return values[SHARE_TAIL] ? check_stream_k(product, caps, values) : NULL;
}

static int tma_lines_of(const gt_tensor_product *tensor, const gt_tensor_operand *operand,
                        int side) {
    if (operand->transposed)
        return TENSOR_STEP_BYTES / tensor->input_bytes;
    return side % 64 == 0 ? 64 : side % 32 == 0 ? 32 : 16;
}

/* The map, one for the TMA tile at the operand's edge, and the layers from one matrix to the next.
 */
static void add_operand(gt_launch *launch, const gt_tensor_product *tensor,
                        const gt_tensor_operand *operand, int64_t extent, int box_lines,
                        gt_recipe *recipe) {
    int edge_lines = operand->k_major ? (int)(extent % box_lines) : 0;
    gt_argument map = map_operand(recipe, tensor, operand, box_lines);
    gt_argument edge = edge_lines ? map_operand(recipe, tensor, operand, edge_lines) : map;
    GT_ARGUMENTS(launch, map, edge);
    add_layers(launch, operand_layers(&tensor->product, operand), tensor->product.inner_batch);
}

/* Appends the arguments for stream_k.cu's STREAM_K_PARAMETERS. */
static void add_stream_k(gt_launch *launch, const gt_product *product, const int *values,
                         const last_wave *last, gt_recipe *recipe) {
    int64_t part_bytes = values[BLOCK_M] * values[BLOCK_N] * gt_sum_bytes(product->problem);
    int64_t parts = gt_add_workspace(recipe, (last->blocks + last->count) * part_bytes);
    GT_ARGUMENTS(launch, gt_workspace_arg(parts), gt_int(last->first), gt_int(last->own_steps));
}

/* It takes the main launch's arguments from number `first` on. */
static void add_fixup_launch(const gt_launch *main_launch, int first, const gt_product *product,
                             int64_t warps, gt_recipe *recipe) {
    gt_launch *launch = gt_product_add_launch(recipe, product, "matmul_hopper_fixup", warps, 32);
    launch->is_dependent = true;
    gt_add_arguments(launch, main_launch->arguments + first, main_launch->argument_count - first);
}

const char *gt_hopper_build(const gt_product *product, const gt_caps *caps, const int *values,
                            const char *const *sources, gt_recipe *recipe) {
    gt_tensor_reach reach = {.transposed = gt_element_bytes(product->problem) != 4,
                             .gated_columns = gt_is_double(product) ? 0 : values[BLOCK_N] / 2};
    gt_tensor_product tensor;
    const char *refusal = check_product(product, caps, values);
    gt_summation sums = values[SPLIT_K] > 1 ? GT_SUMS_OTHERWISE : GT_SUMS_BY_WGMMA;
    if (refusal || (refusal = gt_check_summation(product, caps, sums)) ||
        (refusal = gt_tensor_prepare(&tensor, product, reach, values[SPLIT_K], recipe)))
        return refusal;
    if (has_too_many_layers(&tensor))
        return "the batch's strides are too long for 32 bits";
    int cluster = values[CLUSTER];
    int64_t jobs =
        gt_product_blocks(product, cluster * values[BLOCK_M], values[BLOCK_N]) * tensor.slices;
    if (jobs > INT32_MAX / 2 ||
        (values[SPLIT_K] > 1 && jobs * cluster > 8 * gt_max(caps->compute_units, 16)))
        return "there are too many blocks";

    int consumers = values[BLOCK_M] / 64;
    int a_tma_lines = tma_lines_of(&tensor, &tensor.a, values[BLOCK_M]);
    int b_tma_lines =
        tma_lines_of(&tensor, &tensor.b, values[BLOCK_N] / (tensor.result.epilogue.gate ? 2 : 1));
    bool tma_store =
        tensor.result.aligned && tensor.result.gap_count == 0 && !gt_is_double(product);
    int64_t stage_bytes =
        (values[BLOCK_M] + gt_round_up(values[BLOCK_N], b_tma_lines)) * TENSOR_STEP_BYTES;
    int other_bytes =
        tma_store * 4 * consumers * values[SLOTS] * EPILOGUE_STAGE_BYTES + BARRIER_BYTES;
    int64_t room = (caps->shared_bytes + RESERVED_BYTES) / values[RESIDENT] - RESERVED_BYTES;
    int64_t stages = gt_max(2, gt_min(MOST_STAGES, (room - other_bytes) / stage_bytes));
    gt_tensor_add_program(&tensor, sources, recipe);
    gt_define_params(recipe, gt_hopper_params, BAND, values);
    gt_define(recipe, "STAGES", stages);
    gt_define(recipe, "A_TRANSPOSED", tensor.a.transposed);
    gt_define(recipe, "B_TRANSPOSED", tensor.b.transposed);
    gt_define(recipe, "A_TMA_LINES", a_tma_lines);
    gt_define(recipe, "B_TMA_LINES", b_tma_lines);
    gt_define(recipe, "TMA_STORE", tma_store);

    recipe->tiles = jobs * cluster;
    last_wave last = values[SHARE_TAIL] ? find_stream_k(product, caps, values) : (last_wave){0};
    int64_t blocks = values[SHARE_TAIL]
                         ? last.blocks
                         : gt_min(jobs, caps->compute_units * values[RESIDENT] / cluster) * cluster;
    gt_launch *launch =
        gt_product_add_launch(recipe, product, "matmul_hopper", blocks, 128 * (consumers + 1));
    launch->is_dependent = true;
    launch->shared_bytes = stages * stage_bytes + other_bytes;
    if (product->a.gathered)
        GT_ARGUMENTS(launch, tensor.a.start);
    else
        add_operand(launch, &tensor, &tensor.a, product->m, a_tma_lines, recipe);
    add_operand(launch, &tensor, &tensor.b, gt_result_columns(product, &tensor.result), b_tma_lines,
                recipe);
    int first_shared = launch->argument_count;
    if (values[SHARE_TAIL])
        add_stream_k(launch, product, values, &last, recipe);
    GT_ARGUMENTS(launch, gt_int(values[BAND]), gt_int(jobs));
    gt_tensor_add_job(launch, &tensor, recipe);
    if (tma_store)
        add_result_map(launch, product, &tensor.result, recipe);
    if (values[SHARE_TAIL])
        add_fixup_launch(launch, first_shared, product, last.count * 4 * consumers, recipe);
    return gt_tensor_finish(&tensor, caps, recipe);
}
