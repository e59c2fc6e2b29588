#include "loops.h"

#include "sources.h"

#include <string.h>

/* split_k is a launch argument; the parameters before it are compiled in. */
enum { BLOCK_M, BLOCK_N, BLOCK_K, TILE_M, TILE_N, LANES_N, ORDER, SPLIT_K, PARAM_COUNT };

_Static_assert((int)PARAM_COUNT == GT_TILED_PARAM_COUNT, "loops.h has the count");

const gt_param gt_tiled_params[] = {
    [BLOCK_M] = GT_PARAM("block_m", 16, 32, 48, 64, 96, 128, 192, 256),
    [BLOCK_N] = GT_PARAM("block_n", 16, 32, 48, 64, 96, 128, 192, 256),
    [BLOCK_K] = GT_PARAM("block_k", 8, 16, 32),
    [TILE_M] = GT_PARAM("tile_m", 4, 8, 12, 16),
    [TILE_N] = GT_PARAM("tile_n", 4, 8, 12, 16),
    [LANES_N] = GT_PARAM("lanes_n", 4, 8),
    [ORDER] = GT_PARAM("order", 0, 1, 2, 3),
    [SPLIT_K] = GT_PARAM("split_k", 1, 2, 3, 4, 6, 8, 12, 16, 32, 128),
};

/* Tile shapes for untuned problems, with each one's share of the best rate on a full device. There
 * are few, so that a program with many sizes compiles few kernels. */
static const struct {
    double efficiency;
    int values[PARAM_COUNT];
} shapes[] = {
    {1.00, {128, 256, 8, 16, 8, 8, 1, 1}}, {0.98, {64, 256, 8, 16, 8, 8, 2, 1}},
    {0.94, {128, 128, 8, 8, 8, 8, 3, 1}},  {0.93, {64, 128, 8, 8, 8, 8, 2, 1}},
    {0.90, {128, 64, 8, 8, 8, 8, 2, 1}},   {0.85, {64, 128, 32, 4, 8, 8, 2, 1}},
    {0.81, {64, 64, 16, 4, 8, 8, 2, 1}},   {0.70, {32, 128, 8, 4, 8, 8, 2, 1}},
    {0.70, {128, 32, 8, 8, 4, 8, 2, 1}},   {0.93, {128, 96, 16, 8, 12, 8, 2, 1}},
    {0.75, {128, 48, 16, 4, 12, 4, 2, 1}}, {0.72, {48, 128, 16, 12, 4, 8, 2, 1}},
    {0.55, {32, 32, 16, 4, 4, 8, 2, 1}},
};

static int item_count(const int *values) {
    return values[BLOCK_M] / values[TILE_M] * (values[BLOCK_N] / values[TILE_N]);
}

static int64_t block_count(const gt_product *product, const int *values) {
    return gt_product_blocks(product, values[BLOCK_M], values[BLOCK_N]);
}

/* How many elements of an operand each item moves in a step. */
static int share(const int *values, int side) {
    return side * values[BLOCK_K] / item_count(values);
}

/* The same for the gathered operand, if there is one, in accesses. */
static int gathered_accesses(const gt_product *product, const int *values) {
    const gt_gemm_operand *operand = product->a.gathered ? &product->a : &product->b;
    int elements = share(values, values[product->a.gathered ? BLOCK_M : BLOCK_N]);
    int vector = operand->aligned ? gt_vector_length(product->problem) : 1;
    return !operand->gathered ? 0 : elements < vector ? elements : elements / vector;
}

/* Accumulators, two fragments, and about what addresses and the next step take. */
static int register_count(const gt_product *product, const int *values) {
    int elements = values[TILE_M] * values[TILE_N] + 2 * (values[TILE_M] + values[TILE_N]);
    return elements * gt_sum_bytes(product->problem) / 4 + 32 +
           3 * gathered_accesses(product, values);
}

static const char *check_split(const gt_product *product, const gt_caps *caps, const int *values) {
    int slices = values[SPLIT_K];
    const char *refusal =
        gt_check_summation(product, caps, slices > 1 ? GT_SUMS_OTHERWISE : GT_SUMS_IN_TURN);
    if (refusal || slices == 1)
        return refusal;
    if (product->k < 4 * slices * values[BLOCK_K])
        return "k is too short to split so far";
    if (block_count(product, values) * slices > 16 * gt_max(caps->compute_units, 16))
        return "the device is full without splitting k so far";
    if (!gt_slices_fit(product, slices))
        return "the slices would take over 64 MiB";
    return NULL;
}

/* A rough time, in multiply-adds of one multiprocessor. */
static double estimate(const gt_product *product, const gt_caps *caps, const int *values,
                       double efficiency) {
    int slices = values[SPLIT_K];
    double blocks_each =
        (double)gt_ceil_div(block_count(product, values) * slices, caps->compute_units);
    double items_each = blocks_each * item_count(values);
    double latency_hidden = items_each >= 256 ? 1 : items_each >= 128 ? 0.8 : items_each / 200;
    double depth = (double)gt_ceil_div(product->k, slices) + 48;
    double time = blocks_each * values[BLOCK_M] * values[BLOCK_N] * depth;
    double outputs = (double)gt_product_outputs(product);
    double reduction = slices > 1 ? 4e5 + 48 * outputs * slices / caps->compute_units : 0;
    return time / (efficiency * latency_hidden) + reduction;
}

/* Each shape with its best split, from the fastest estimate to the slowest, and then one that needs
 * no workspace. */
bool gt_tiled_suggest(const gt_product *product, const gt_caps *caps, int number, int *values) {
    double times[GT_COUNT(shapes)] = {0};
    int best[GT_COUNT(shapes)][PARAM_COUNT];
    for (int s = 0; s < GT_COUNT(shapes); s++) {
        int trial[PARAM_COUNT];
        memcpy(trial, shapes[s].values, sizeof trial);
        for (int i = 0; i < gt_tiled_params[SPLIT_K].count; i++) {
            trial[SPLIT_K] = gt_tiled_params[SPLIT_K].values[i];
            if (i > 0 && check_split(product, caps, trial))
                continue;
            double time = estimate(product, caps, trial, shapes[s].efficiency);
            if (i == 0 || time < times[s]) {
                times[s] = time;
                memcpy(best[s], trial, sizeof trial);
            }
        }
    }
    memcpy(values, best[gt_place_of_rank(times, GT_COUNT(shapes), number)], sizeof best[0]);
    if (number == GT_COUNT(shapes))
        values[SPLIT_K] = 1;
    /* Complex accumulators that are walked by columns have twice the bank conflicts. */
    if (gt_dtype_is_complex(gt_problem_dtype(product->problem)))
        values[ORDER] &= 2;
    return number <= GT_COUNT(shapes);
}

/* Whether accesses of `width` elements tile an operand's step, as tiles.cl and a gather lay them.
 */
static bool divides_evenly(const gt_gemm_operand *operand, const int *values, int side, int width) {
    int items = item_count(values);
    int depth = values[BLOCK_K];
    if (!operand->k_major)
        return items % depth == 0 && side % (items / depth * width) == 0;
    int line_items = operand->gathered ? depth / width : (int)gt_max(8 / width, items / side);
    return depth % (line_items * width) == 0 && items % line_items == 0 &&
           side % (items / line_items) == 0;
}

static const char *check_shape(const gt_product *product, const int *values) {
    if (values[BLOCK_M] % (32 / values[LANES_N] * values[TILE_M]) != 0 ||
        values[BLOCK_N] % (values[LANES_N] * values[TILE_N]) != 0)
        return "the block is not a whole number of patches";
    int items = item_count(values);
    int registers = register_count(product, values);
    if (items > 512 || registers > 240 || registers * items > 65536)
        return "the tiles do not fit in registers";
    if (!divides_evenly(&product->a, values, values[BLOCK_M], 1) ||
        !divides_evenly(&product->b, values, values[BLOCK_N], 1))
        return "the items do not divide a step evenly";
    if ((values[BLOCK_M] + values[BLOCK_N]) * values[BLOCK_K] > 48 * items)
        return "a step has too many elements for each item";
    int products = gt_dtype_is_complex(gt_problem_dtype(product->problem)) ? 4 : 1;
    if (products * values[TILE_M] * values[TILE_N] * values[BLOCK_K] > 2048)
        return "the main loop would outgrow the instruction cache";
    return NULL;
}

static int access_width(const gt_product *product, const gt_gemm_operand *operand,
                        const int *values, int side, gt_recipe *recipe) {
    if (!divides_evenly(operand, values, side, gt_vector_length(product->problem)))
        return 1;
    return gt_gemm_operand_width(recipe, product, operand);
}

const char *gt_tiled_build(const gt_product *product, const gt_caps *caps, const int *values,
                           const char *const *sources, gt_recipe *recipe) {
    const char *refusal = check_shape(product, values);
    if (refusal || (refusal = check_split(product, caps, values)))
        return refusal;
    if (product->k > INT32_MAX)
        return "k is too long";
    int items = item_count(values);
    int depth = values[BLOCK_K];
    int64_t slice_k = gt_round_up(gt_ceil_div(product->k, values[SPLIT_K]), depth);
    int slices = (int)gt_ceil_div(product->k, slice_k);
    gt_gemm_output result = gt_product_slices(recipe, product, slices > 1 ? slices : 0);

    gt_product_add_program(recipe, product, &result, sources);
    gt_define_params(recipe, gt_tiled_params, SPLIT_K, values);
    gt_define(recipe, "RESIDENT",
              gt_max(1, gt_min(512, 65536 / register_count(product, values)) / items));
    gt_define(recipe, "A_SHORT", product->m < values[BLOCK_M]);
    gt_define(recipe, "B_SHORT", product->n < values[BLOCK_N]);
    gt_define(recipe, "A_WIDTH",
              access_width(product, &product->a, values, values[BLOCK_M], recipe));
    gt_define(recipe, "B_WIDTH",
              access_width(product, &product->b, values, values[BLOCK_N], recipe));
    gt_define(recipe, "C_WIDTH", gt_gemm_output_width(recipe, product, &result));

    gt_launch *launch = gt_product_add_launch(recipe, product, "matmul_tiled",
                                              block_count(product, values) * slices, items);
    int line_bytes = (values[BLOCK_M] + values[BLOCK_N]) * gt_sum_bytes(product->problem);
    launch->shared_bytes = 2 * depth * (line_bytes + 2 * GT_VECTOR_BYTES);
    gt_product_add_operands(launch, product);
    if (product->add_gather)
        product->add_gather(product, recipe, launch);
    gt_product_add_output(launch, product, &result);
    GT_ARGUMENTS(launch, gt_int(slices), gt_long(slice_k));
    gt_product_add_reduction(recipe, product, caps, &result);
    return NULL;
}

/* A guess that is refused has added nothing. */
const char *gt_tiled_build_guess(const gt_product *product, const gt_caps *caps,
                                 const char *const *sources, gt_recipe *recipe) {
    int values[PARAM_COUNT] = {0};
    const char *refusal = "the tiled loop has no shape for it";
    for (int number = 0; refusal && gt_tiled_suggest(product, caps, number, values); number++)
        refusal = gt_tiled_build(product, caps, values, sources, recipe);
    return refusal;
}

const char *gt_tiled_build_plain(const gt_product *product, const gt_caps *caps,
                                 gt_recipe *recipe) {
    static const int values[PARAM_COUNT] = {128, 128, 8, 8, 8, 8, 3, 1};
    return gt_tiled_build(product, caps, values, gt_source_gemm_tiled_kernel, recipe);
}
