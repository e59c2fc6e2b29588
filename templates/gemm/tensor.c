#include "tensor.h"

#include "sources.h"

#include <math.h>

#define LARGEST_WORKSPACE (INT64_C(1) << 30)

/* Tensor cores truncate their f32 accumulators instead of rounding. Over this many steps, that
 * loses half of what one rounding to f16 may. A longer k is always split into slices. So is one
 * over which a sum of i8 could wrap before it becomes a float. */
enum { LONGEST_TRUNCATED_SUM = 1024, LONGEST_I8_SUM = 1023 };

/* Rows and columns are 32-bit in the kernels, with room for a block past the edge. */
#define LARGEST_SIDE (INT32_MAX - 1024)

static gt_dtype dtype_of(const gt_product *product) {
    return gt_problem_dtype(product->problem);
}

int gt_tensor_plane_count(const gt_product *product) {
    if (gt_multiplies_bytes(product))
        return 1;
    if (product->planes)
        return product->planes;
    return dtype_of(product) == GT_I32 ? 4 : product->math == GT_SPLIT ? 3 : 1;
}

static bool makes_planes(const gt_product *product) {
    return gt_tensor_plane_count(product) > 1 && !product->planes;
}

static int input_bytes(const gt_product *product) {
    if (gt_multiplies_bytes(product))
        return 1;
    int planes = gt_tensor_plane_count(product);
    return planes == 1 ? gt_element_bytes(product->problem) : planes == 4 ? 1 : 2;
}

bool gt_tensor_has_short_sums(const gt_product *product) {
    return product->math == GT_SPLIT || gt_format_is_fp8(product->b.storage.format);
}

int gt_tensor_accumulator_words(const gt_product *product) {
    return gt_tensor_has_short_sums(product) ? 2 : gt_sum_bytes(product->problem) / 4;
}

int gt_tensor_run_steps(const gt_product *product) {
    return !gt_has_packed_a(product) ? 1 : product->a.storage.format == GT_AS_I4 ? 4 : 2;
}

int64_t gt_tensor_step_count(const gt_product *product) {
    return gt_round_up(gt_ceil_div(product->k * input_bytes(product), TENSOR_STEP_BYTES),
                       gt_tensor_run_steps(product));
}

static int64_t fewest_slices(const gt_product *product) {
    if (product->b.storage.format == GT_AS_I8)
        return gt_ceil_div(gt_tensor_step_count(product), LONGEST_I8_SUM);
    bool truncates = gt_tensor_plane_count(product) == 1 && gt_sum_bytes(product->problem) == 4;
    return truncates ? gt_ceil_div(gt_tensor_step_count(product), LONGEST_TRUNCATED_SUM) : 1;
}

bool gt_tensor_takes_one_slice(const gt_product *product, int split_k) {
    return gt_max(split_k, fewest_slices(product)) == 1;
}

static int repack_tile_side(const gt_product *product) {
    return gt_is_double(product) ? 32 : 64;
}

static void need_repack_program(const gt_product *product, gt_recipe *recipe) {
    int last = recipe->program_count - 1;
    if (last >= 0 && recipe->programs[last].sources == gt_source_gemm_repack)
        return;
    gt_add_program(recipe, product->problem, gt_source_gemm_repack);
    gt_define(recipe, "TILE_SIDE", repack_tile_side(product));
    gt_define(recipe, "PLANES", gt_tensor_plane_count(product));
    gt_define(recipe, "TWO_LEVELS", product->inner_batch > 0);
}

static gt_tensor_operand repack(const gt_product *product, const gt_gemm_operand *operand,
                                int64_t side, gt_recipe *recipe) {
    int tile_side = repack_tile_side(product);
    bool is_shared = !operand->stride && !operand->outer_stride;
    int64_t matrices = is_shared ? 1 : product->batch;
    gt_tensor_operand packed = {.k_major = true,
                                .element_bytes = input_bytes(product),
                                .side = side,
                                .k = gt_round_up(product->k, 64),
                                .planes = gt_tensor_plane_count(product)};
    packed.pitch = packed.k * input_bytes(product);
    packed.plane = side * packed.pitch;
    packed.stride = is_shared ? 0 : packed.planes * packed.plane;
    packed.outer_stride = product->inner_batch * packed.stride;
    packed.start =
        gt_workspace_arg(gt_add_workspace(recipe, matrices * packed.planes * packed.plane));

    need_repack_program(product, recipe);
    gt_launch *launch =
        gt_product_add_launch(recipe, product, "matmul_repack",
                              matrices * gt_ceil_div(side, tile_side) * (packed.k / 64), 256);
    launch->is_dependent = true;
    launch->shared_bytes = tile_side * 66 * gt_element_bytes(product->problem);
    GT_ARGUMENTS(launch, gt_long(side), gt_long(product->k), operand->start, gt_long(operand->ld),
                 gt_long(operand->stride), gt_int(operand->k_major), packed.start,
                 gt_long(packed.k));
    if (product->inner_batch)
        GT_ARGUMENTS(launch, gt_int(product->inner_batch), gt_long(operand->outer_stride));
    if (product->math == GT_SPLIT)
        GT_ARGUMENTS(launch, product->flag);
    return packed;
}

static gt_tensor_operand ready_operand(const gt_product *product, const gt_gemm_operand *operand,
                                       int64_t side, gt_tensor_reach reach, gt_recipe *recipe) {
    int bytes = operand->storage.format ? 1 : input_bytes(product);
    bool by_vectors = operand->aligned && (operand->k_major || reach.transposed);
    bool by_elements = !operand->aligned && operand->k_major && reach.unaligned;
    if (!operand->gathered && (makes_planes(product) || !(by_vectors || by_elements)))
        return repack(product, operand, side, recipe);
    gt_rely_on_alignment(recipe, product->problem, operand->start, by_vectors);
    /* The distance to a second line or matrix is free where there is none, and may be unaligned. */
    return (gt_tensor_operand){
        .start = operand->start,
        .k_major = operand->k_major,
        .transposed = !operand->k_major && !operand->gathered,
        .by_elements = by_elements,
        .element_bytes = bytes,
        .side = side,
        .k = product->k / (operand->storage.format == GT_AS_I4 ? 2 : 1),
        .pitch = gt_round_up(operand->ld * bytes, by_elements ? 1 : GT_VECTOR_BYTES),
        .stride = product->batch > 1 ? operand->stride * bytes : 0,
        .outer_stride = operand->outer_stride * bytes,
        .plane = operand->plane * bytes,
        .planes = gt_tensor_plane_count(product)};
}

bool gt_tensor_has_cores_for(const gt_product *product) {
    gt_dtype dtype = dtype_of(product);
    return gt_multiplies_bytes(product) ||
           (dtype != GT_C64 && (dtype != GT_F32 || product->math != GT_STRICT));
}

static const char *check_product(const gt_product *product) {
    if (!gt_tensor_has_cores_for(product))
        return "tensor cores have no IEEE f32";
    if (makes_planes(product) && (product->a.gathered || product->b.gathered))
        return "a gathered operand cannot be split into planes";
    if (gt_max(gt_max(product->m, product->n), gt_max(product->k, 4 * product->batch)) >
        LARGEST_SIDE)
        return "a size is too long for 32 bits";
    return NULL;
}

/* A transposed B is read in square tiles, and the second half must start on a vector. */
static bool gates_in_loop(const gt_tensor_product *tensor, gt_tensor_reach reach) {
    const gt_product *product = &tensor->product;
    if (!product->c.epilogue.gate || tensor->slices > 1)
        return false;
    if (product->c.epilogue.gate == GT_GATED_BY_ROW)
        return reach.gates_rows;
    if (!reach.gated_columns)
        return false;
    return !tensor->b.transposed ||
           (reach.gated_columns * tensor->input_bytes % TENSOR_STEP_BYTES == 0 &&
            gt_run_is_aligned(product->problem, product->n / 2));
}

const char *gt_tensor_prepare(gt_tensor_product *tensor, const gt_product *product,
                              gt_tensor_reach reach, int split_k, gt_recipe *recipe) {
    const char *refusal = check_product(product);
    if (refusal)
        return refusal;
    *tensor = (gt_tensor_product){.product = *product,
                                  .input_bytes = input_bytes(product),
                                  .steps = gt_tensor_step_count(product)};
    if (split_k > 1 && tensor->steps < 2 * split_k)
        return "k is too short to split so far";
    tensor->slice_steps =
        gt_round_up(gt_ceil_div(tensor->steps, gt_max(split_k, fewest_slices(product))),
                    gt_tensor_run_steps(product));
    tensor->slices = (int)gt_ceil_div(tensor->steps, tensor->slice_steps);
    if (split_k > 1 && !gt_slices_fit(product, tensor->slices))
        return "the slices would take over 64 MiB";
    if (product->math == GT_SPLIT && makes_planes(product)) {
        need_repack_program(product, recipe);
        gt_product_add_split_guard(recipe, &tensor->product);
    }
    gt_tensor_reach a_reach = reach;
    a_reach.transposed |= reach.transposed_a;
    tensor->a = ready_operand(&tensor->product, &product->a, product->m, a_reach, recipe);
    tensor->b = ready_operand(&tensor->product, &product->b, product->n, reach, recipe);
    recipe->main_launch = recipe->launch_count;
    tensor->result =
        gates_in_loop(tensor, reach)
            ? product->c
            : gt_product_slices(recipe, product, tensor->slices > 1 ? tensor->slices : 0);
    return NULL;
}

void gt_tensor_add_program(const gt_tensor_product *tensor, const char *const *sources,
                           gt_recipe *recipe) {
    /* As they are after repacking, so that all transposes that come to the same share a kernel. */
    gt_product read = tensor->product;
    read.a.k_major = tensor->a.k_major;
    read.b.k_major = tensor->b.k_major;
    gt_product_add_program(recipe, &read, &tensor->result, sources);
    gt_define(recipe, "PLANES", gt_tensor_plane_count(&read));
    gt_define_storage(recipe, &read.a.storage);
    gt_define(recipe, "B_FORMAT", read.b.storage.format);
    gt_define(
        recipe, "C_ALIGNED",
        gt_rely_on_alignment(recipe, read.problem, tensor->result.start, tensor->result.aligned));
}

void gt_tensor_add_job(gt_launch *launch, const gt_tensor_product *tensor, gt_recipe *recipe) {
    const gt_product *product = &tensor->product;
    GT_ARGUMENTS(launch, gt_long(gt_min(tensor->a.k, tensor->b.k) * tensor->input_bytes),
                 gt_int(gt_result_rows(product, &tensor->result)),
                 gt_int(gt_result_columns(product, &tensor->result)), gt_int(tensor->steps),
                 gt_int(tensor->slices), gt_int(tensor->slice_steps));
    if (product->add_gather)
        product->add_gather(product, recipe, launch);
    gt_product_add_output(launch, product, &tensor->result);
}

const char *gt_tensor_finish(const gt_tensor_product *tensor, const gt_caps *caps,
                             gt_recipe *recipe) {
    /* Every other variant needs room for a gated product's sums too, and refuses an invariant one.
     */
    if (recipe->workspace_bytes - tensor->product.held_bytes > LARGEST_WORKSPACE &&
        !tensor->product.c.epilogue.gate && !tensor->product.is_invariant)
        return "the workspace would take over 1 GiB";
    gt_product product = tensor->product;
    gt_product_add_reduction(recipe, &product, caps, &tensor->result);
    if (product.math != GT_SPLIT || !makes_planes(&product))
        return NULL;
    product.guard = GT_IF_SET;
    return gt_tiled_build_plain(&product, caps, recipe);
}

/* Of one step for one element of C, in hundredths of a cycle. */
static double product_cost(const gt_product *product) {
    return dtype_of(product) == GT_C128 ? 25 : dtype_of(product) == GT_F64 ? 12.5 : 2.4;
}

/* A rough time, in hundredths of a cycle. A step costs its products and its loads, and a block a
 * few steps more to start and to end. No split is faster than memory. */
static double estimate(const gt_product *product, const gt_caps *caps, const int *block,
                       int split) {
    int slices = (int)gt_max(split, fewest_slices(product));
    int64_t waves =
        gt_ceil_div(gt_product_blocks(product, block[0], block[1]) * slices, caps->compute_units);
    int passes = gt_tensor_plane_count(product) * (gt_tensor_plane_count(product) + 1) / 2;
    double steps = (double)gt_ceil_div(gt_tensor_step_count(product), slices) * passes + 3;
    double outputs = (double)gt_product_outputs(product);
    double reduction = slices > 1 ? 2.8e5 + 40 * outputs * slices / caps->compute_units : 0;
    double lines = (double)(gt_min(block[0], product->m) + gt_min(block[1], product->n));
    double step = product_cost(product) * block[0] * block[1] + 110 * lines + 6e3;
    double traffic = 6 * product->problem->bytes / caps->compute_units;
    return fmax((double)waves * steps * step, traffic) + reduction;
}

static int best_split(const gt_product *product, const gt_caps *caps, const int *block) {
    static const gt_param splits = TENSOR_SPLIT_PARAM;
    int64_t blocks = gt_product_blocks(product, block[0], block[1]);
    int best = 1;
    for (int i = 1; i < splits.count && !product->is_invariant; i++) {
        int split = splits.values[i];
        if (gt_tensor_step_count(product) >= 2 * split &&
            blocks * split <= 2 * caps->compute_units && gt_slices_fit(product, split) &&
            estimate(product, caps, block, split) < estimate(product, caps, block, best))
            best = split;
    }
    return best;
}

const int *gt_tensor_rank(const gt_product *product, const gt_caps *caps, const int (*blocks)[2],
                          int count, bool (*fits)(const gt_product *, const int *block), int rank,
                          int *split_k) {
    double times[TENSOR_MOST_BLOCKS] = {0};
    int splits[TENSOR_MOST_BLOCKS] = {0};
    for (int i = 0; i < count; i++) {
        splits[i] = best_split(product, caps, blocks[i]);
        times[i] =
            fits(product, blocks[i]) ? estimate(product, caps, blocks[i], splits[i]) : INFINITY;
    }
    int place = gt_place_of_rank(times, count, rank);
    *split_k = splits[place];
    return rank < count && isfinite(times[place]) ? blocks[place] : NULL;
}
