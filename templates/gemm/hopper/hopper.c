#include "hopper.h"

/* A tile starts where the swizzle's pattern does. */
enum { SWIZZLE_LINES = 8 };

/* A shared job has about so many pieces at most. Adding them up takes as long as FIXUP_COST steps
 * of one register of accumulators: some 20 us. */
enum { MOST_PIECES = 8, FIXUP_COST = 600000 };

_Static_assert((int)PARAM_COUNT == GT_HOPPER_PARAM_COUNT, "loops.h has the count");

const gt_param gt_hopper_params[] = {
    [BLOCK_M] = GT_PARAM_WITH_DEFAULT("block_m", 64, 16, 32, 48, 64, 80, 96, 112, 128, 144, 160,
                                      176, 192, 208, 224, 240, 256),
    [BLOCK_N] = GT_PARAM_WITH_DEFAULT("block_n", 32, 16, 32, 48, 64, 80, 96, 112, 128, 144, 160,
                                      176, 192, 208, 224, 240, 256),
    [CLUSTER] = GT_PARAM("cluster", 1, 2),
    [CLUSTER_K] = GT_PARAM("cluster_k", 1, 2, 3, 4),
    [SLOTS] = GT_PARAM("slots", 1, 2, 4),
    [RESIDENT] = GT_PARAM("resident", 1, 2),
    [SHARE_TAIL] = GT_PARAM("share_tail", 0, 1),
    [SWAP] = GT_PARAM("swap", 0, 1),
    [SHARE_A] = GT_PARAM("share_a", 0, 1),
    [OVERLAP] = GT_PARAM("overlap", 0, 1),
    [MOST_STAGES] = GT_PARAM("most_stages", USUAL_STAGES, DEEP_STAGES),
    [CONSUMER_K] = GT_PARAM("consumer_k", 1, 2, 4),
    [WARP_K] = GT_PARAM("warp_k", 1, 4),
    [BAND] = GT_PARAM("band", 2, 4, 8, 16),
    [SPLIT_K] = TENSOR_SPLIT_PARAM,
};

static bool has_transposed_tf32_a(const gt_product *product) {
    const gt_gemm_operand *a = &product->a;
    return product->math == GT_TF32 && !a->k_major && a->aligned && !a->gathered &&
           !product->is_invariant;
}

bool gt_hopper_has_a_in_registers(const gt_product *product) {
    return has_transposed_tf32_a(product) || gt_has_packed_a(product);
}

bool gt_hopper_can_share_a(const gt_product *product, const int *values) {
    return !product->a.gathered && !gt_is_double(product) &&
           !gt_hopper_has_a_in_registers(product) && values[BLOCK_M] >= WGMMA_ROWS;
}

/* An invariant product must sum alike however its operands lie, so it always takes the copies. */
static bool reads_formats(const gt_product *product) {
    if (product->is_invariant || !product->a.k_major || !product->a.aligned)
        return false;
    return gt_has_packed_a(product)
               ? gt_dtype_is_half(gt_problem_dtype(product->problem))
               : gt_multiplies_bytes(product) && product->b.k_major && product->b.aligned;
}

bool gt_hopper_can_swap(const gt_product *product) {
    gt_product swapped = gt_product_transposed(product);
    if (product->a.storage.format || product->b.storage.format)
        return gt_has_packed_a(&swapped) && reads_formats(&swapped);
    return has_transposed_tf32_a(&swapped) && product->a.k_major && !product->a.gathered &&
           !product->c.epilogue.gate;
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

bool gt_hopper_gains_by_stream_k(const gt_product *product, const gt_caps *caps,
                                 const int *values) {
    return !check_stream_k(product, caps, values) && stream_k_gain(product, caps, values) >= 1;
}

static const char *check_block(const gt_product *product, const int *values) {
    bool is_thin = gt_hopper_is_thin(values), is_sliced = values[WARP_K] > 1;
    if (is_sliced && (!gt_hopper_can_slice(product) || values[BLOCK_N] != SLICED_COLUMNS))
        return "warps share out k only for weights in 4 bits, with all of C in 16 columns";
    if (!is_sliced && !gt_hopper_is_whole_height(values))
        return "such a height needs warp_k";
    if (!(is_sliced || gt_hopper_block_fits(product, values)) ||
        !gt_hopper_accumulators_fit(product, values, values[CONSUMER_K], values[RESIDENT]))
        return "the block does not fit in registers";
    if (gt_is_double(product) && (is_thin || values[BLOCK_N] % 32 != 0))
        return "doubles take blocks in multiples of 64 x 32";
    if (is_thin && (product->a.gathered || !product->a.k_major || product->m > values[BLOCK_M]))
        return "a thin block must hold all of A's rows, as they lie in memory";
    if (is_thin && values[BLOCK_M] + values[BLOCK_N] < WGMMA_ROWS)
        return "a stage must have 64 lines";
    return NULL;
}

static const char *check_cluster(const gt_product *product, const gt_caps *caps,
                                 const int *values) {
    if (values[RESIDENT] > 1 && values[CLUSTER] > 1)
        return "the blocks of a cluster do not share a multiprocessor";
    if (values[SHARE_A] && (values[CLUSTER] == 1 || !gt_hopper_can_share_a(product, values)))
        return "it takes a cluster to share A, and one that wgmma reads in whole tiles";
    if ((values[CLUSTER] > 1 && !gt_hopper_has_neighbours(product, values)) ||
        caps->compute_units < values[CLUSTER] * values[CLUSTER_K])
        return "half of the cluster would be idle";
    if (values[CONSUMER_K] > 1 && !gt_hopper_stages_runs(product, values))
        return "consumers share out k only in a narrow block of packed weights";
    if (gt_hopper_k_sharers(values) == 1)
        return NULL;
    if (gt_is_double(product) || values[CLUSTER] > 1)
        return "a cluster shares out k only with no multicast or doubles";
    if (gt_product_blocks(product, values[BLOCK_M], values[BLOCK_N]) * values[CLUSTER_K] >
        4 * gt_max(caps->compute_units, 16))
        return "there are too many blocks";
    return NULL;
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
    const gt_gemm_operand *a = &product->a;
    if (product->b.gathered ||
        (a->gathered && !((bytes == 2 || a->is_rounded) && a->k_major && a->aligned)))
        return "it gathers only whole vectors along k, of halves or of rounded tf32";
    const char *refusal = check_block(product, values);
    if (refusal || (refusal = check_cluster(product, caps, values)))
        return refusal;
    return values[SHARE_TAIL] ? check_stream_k(product, caps, values) : NULL;
}

/* `side` is the block's. Its two `halves` lie apart, and its `sharers` need a tile each. With
 * OVERLAP the producer must compete with the epilogue, and gains by fewer and larger tiles. The
 * widest blocks leave it time enough. */
static int tma_lines_of(const gt_tensor_product *tensor, const gt_tensor_operand *operand,
                        const int *values, int side, int halves, int sharers) {
    if (operand->transposed)
        return TENSOR_STEP_BYTES / tensor->input_bytes;
    bool is_whole = side % (64 * halves) != 0 || side < 64 * sharers ||
                    (values[OVERLAP] && values[BLOCK_N] < 256);
    return is_whole ? side / (int)gt_max(halves, sharers) : 64;
}

/* The most lines, up to 64, of which a block's `side` and each part's start are multiples. Then no
 * tile crosses from one part to the next. */
static int lines_between_parts(const gt_product *product, int side) {
    int64_t all = side | 64;
    for (int i = 0; i < product->part_count; i++)
        all |= product->parts[i].first_line;
    return (int)(all & -all);
}

static bool reads_parts(const gt_product *product) {
    return product->part_count > 0 && product->b.aligned && gt_tensor_has_cores_for(product) &&
           gt_tensor_plane_count(product) == 1 && lines_between_parts(product, 64) >= SWIZZLE_LINES;
}

bool gt_hopper_takes_as_it_is(const gt_product *product) {
    return reads_parts(product) || reads_formats(product);
}

bool gt_hopper_reads_in_place(const gt_product *product, const gt_caps *caps) {
    return caps->arch == 90 && (gt_hopper_takes_as_it_is(product) ||
                                (product->b.storage.format && gt_hopper_can_swap(product)));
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

/* As pipeline.cu lays it out. */
typedef struct {
    int a_tma_lines, b_tma_lines;
    gt_pipeline pipeline;
} shared_memory;

static shared_memory lay_out(const gt_tensor_product *tensor, const gt_caps *caps,
                             const int *values) {
    gt_gate gate = tensor->result.epilogue.gate;
    int a_halves = gate == GT_GATED_BY_ROW ? 2 : 1;
    int b_halves = gate == GT_GATED_BY_COLUMN ? 2 : 1;
    shared_memory memory = {tma_lines_of(tensor, &tensor->a, values, values[BLOCK_M], a_halves,
                                         gt_hopper_a_sharers(values)),
                            tma_lines_of(tensor, &tensor->b, values, values[BLOCK_N], b_halves,
                                         gt_hopper_b_sharers(values)),
                            {0}};
    if (tensor->product.part_count > 0 && b_halves == 1)
        memory.b_tma_lines = lines_between_parts(&tensor->product, values[BLOCK_N]);
    memory.pipeline =
        gt_hopper_pipeline(&tensor->product, &tensor->result, caps, values, memory.b_tma_lines);
    return memory;
}

static int64_t shortest_slice(const gt_tensor_product *tensor) {
    return tensor->steps - (tensor->slices - 1) * tensor->slice_steps;
}

static const char *check_resources(const gt_tensor_product *tensor, const gt_pipeline *pipeline,
                                   const int *values) {
    if (values[OVERLAP] && !gt_hopper_deferral(&tensor->product, &tensor->result, values).squares)
        return "this block cannot leave its results to the next";
    if (values[MOST_STAGES] > USUAL_STAGES &&
        (pipeline->stages <= USUAL_STAGES || gt_hopper_is_thin(values)))
        return "it would have no more stages than usual";
    /* See cluster_sum.cu. */
    int blocks = values[CLUSTER_K];
    int64_t senders = gt_ceil_div(values[BLOCK_M] / 16, blocks) * (gt_hopper_k_sharers(values) - 1);
    if (blocks > 1 && shortest_slice(tensor) < blocks * gt_tensor_run_steps(&tensor->product))
        return "k is too short to split so far";
    if (senders * 16 * values[BLOCK_N] * sizeof(float) >
        (size_t)(pipeline->stages * pipeline->stage_bytes))
        return "the partial sums do not fit in the stages";
    return NULL;
}

/* Blocks are persistent, unless they share out k. */
static int64_t block_count(int64_t jobs, const gt_caps *caps, const int *values) {
    int size = values[CLUSTER];
    int64_t clusters = caps->compute_units * values[RESIDENT] / size;
    return gt_hopper_k_sharers(values) > 1 ? jobs * values[CLUSTER_K]
                                           : gt_min(jobs, clusters) * size;
}

/* A pause for several squares sends a stage, which needs two steps to leave. */
static void define_deferral(const gt_tensor_product *tensor, const int *values, gt_recipe *recipe) {
    gt_deferral deferral = gt_hopper_deferral(&tensor->product, &tensor->result, values);
    int64_t steps = shortest_slice(tensor);
    bool is_spread = deferral.pauses < deferral.squares && 2 * deferral.pauses < steps;
    gt_define(recipe, "DEFERRED_SQUARES", deferral.squares);
    gt_define(recipe, "DEFERS_RESULTS", deferral.as_results);
    gt_define(recipe, "PAUSES", gt_min(deferral.pauses, steps));
    gt_define(recipe, "STEPS_TO_A_PAUSE", is_spread ? 2 : 1);
}

static void add_program(const gt_tensor_product *tensor, const shared_memory *memory,
                        const int *values, const char *const *sources, gt_recipe *recipe) {
    gt_tensor_add_program(tensor, sources, recipe);
    gt_define_params(recipe, gt_hopper_params, BAND, values);
    gt_define(recipe, "STAGES", memory->pipeline.stages);
    gt_define(recipe, "RUN_STEPS", gt_tensor_run_steps(&tensor->product));
    gt_define(recipe, "HAS_SHORT_SUMS", gt_tensor_has_short_sums(&tensor->product));
    gt_define(recipe, "STAGE_STEPS", memory->pipeline.stage_steps);
    gt_define(recipe, "WGMMA_N", gt_hopper_wgmma_columns(&tensor->product, values));
    define_deferral(tensor, values, recipe);
    gt_define(recipe, "A_TRANSPOSED", tensor->a.transposed);
    gt_define(recipe, "A_IN_REGISTERS", gt_hopper_has_a_in_registers(&tensor->product));
    gt_define(recipe, "B_TRANSPOSED", tensor->b.transposed);
    gt_define(recipe, "A_TMA_LINES", memory->a_tma_lines);
    gt_define(recipe, "B_TMA_LINES", memory->b_tma_lines);
    gt_define(recipe, "B_PARTS", gt_max(1, tensor->product.part_count));
    gt_define_moduli(recipe, tensor->result.element_bytes == 1 ? tensor->result.count : 0);
    gt_define(
        recipe, "TMA_STORE",
        gt_rely_on_alignment(recipe, tensor->product.problem, tensor->result.start,
                             gt_hopper_stores_by_tma(&tensor->product, &tensor->result, values)));
    gt_define(recipe, "HAS_BETA", tensor->result.beta.kind == GT_ARG_SCALAR);
}

static const char *build(const gt_product *product, const gt_caps *caps, const int *values,
                         const char *const *sources, gt_recipe *recipe) {
    bool can_gate = !gt_is_double(product) && values[BLOCK_N] % 32 == 0;
    gt_tensor_reach reach = {.transposed = gt_element_bytes(product->problem) != 4 &&
                                           !gt_has_packed_a(product),
                             .transposed_a = has_transposed_tf32_a(product),
                             .gated_columns = can_gate ? values[BLOCK_N] / 2 : 0,
                             .gates_rows = gt_has_packed_a(product)};
    gt_tensor_product tensor;
    const char *refusal = check_product(product, caps, values);
    gt_summation sums =
        values[SPLIT_K] * gt_hopper_k_sharers(values) > 1 ? GT_SUMS_OTHERWISE : GT_SUMS_BY_WGMMA;
    if (refusal || (refusal = gt_check_summation(product, caps, sums)) ||
        (refusal = gt_tensor_prepare(&tensor, product, reach, values[SPLIT_K], recipe)))
        return refusal;
    if (gt_hopper_has_too_many_layers(&tensor))
        return "the batch's strides are too long for 32 bits";
    shared_memory memory = lay_out(&tensor, caps, values);
    if ((refusal = check_resources(&tensor, &memory.pipeline, values)))
        return refusal;
    int64_t jobs = tensor.slices * gt_hopper_cluster_count(product, values);
    recipe->tiles = jobs * values[CLUSTER] * values[CLUSTER_K];
    if (jobs > INT32_MAX / 4 ||
        (values[SPLIT_K] > 1 && recipe->tiles > 8 * gt_max(caps->compute_units, 16)))
        return "there are too many blocks";

    add_program(&tensor, &memory, values, sources, recipe);
    int consumers = gt_hopper_consumers(values);
    last_wave last = values[SHARE_TAIL] ? find_stream_k(product, caps, values) : (last_wave){0};
    int64_t blocks = values[SHARE_TAIL] ? last.blocks : block_count(jobs, caps, values);
    gt_launch *launch =
        gt_product_add_launch(recipe, product, "matmul_hopper", blocks, 128 * (consumers + 1));
    launch->is_dependent = true;
    launch->shared_bytes = memory.pipeline.all_bytes;
    if (product->a.gathered)
        GT_ARGUMENTS(launch, tensor.a.start);
    else
        gt_hopper_add_operand(launch, &tensor, &tensor.a, gt_result_rows(product, &tensor.result),
                              memory.a_tma_lines, recipe);
    if (product->a.gathered && product->planes)
        GT_ARGUMENTS(launch, gt_long(tensor.a.plane));
    gt_add_groups(launch, &product->a.storage, product->k);
    gt_hopper_add_b(launch, &tensor, memory.b_tma_lines, recipe);
    int first_shared = launch->argument_count;
    if (values[SHARE_TAIL])
        add_stream_k(launch, product, values, &last, recipe);
    GT_ARGUMENTS(launch, gt_int(values[BAND]), gt_int(jobs));
    gt_tensor_add_job(launch, &tensor, recipe);
    if (gt_hopper_stores_by_tma(product, &tensor.result, values))
        gt_hopper_add_result(launch, product, &tensor.result, recipe);
    if (values[SHARE_TAIL])
        add_fixup_launch(launch, first_shared, product, last.count * 4 * consumers, recipe);
    return gt_tensor_finish(&tensor, caps, recipe);
}

const char *gt_hopper_build(const gt_product *product, const gt_caps *caps, const int *values,
                            const char *const *sources, gt_recipe *recipe) {
    if (values[SWAP] && !gt_hopper_can_swap(product))
        return "swapping would spare no repacking";
    gt_product oriented = values[SWAP] ? gt_product_transposed(product) : *product;
    if (!gt_hopper_takes_as_it_is(&oriented))
        oriented = gt_product_unpack(recipe, &oriented, caps);
    return build(&oriented, caps, values, sources, recipe);
}
