#include "matmul.h"

#include "sources.h"

/* split_k is a launch argument; the parameters before it are compiled in. */
enum { TILE_M, TILE_N, ITEMS, SHARERS, AHEAD, SPLIT_K, PARAM_COUNT };

enum { WIDEST_THIN_SIDE = 128, LONGEST_RUN = 8, LONGEST_SERIAL_SUM = 4096 };

static const gt_param params[] = {
    [TILE_M] = GT_PARAM("tile_m", 1, 2, 3, 4, 5, 6, 8, 16),
    [TILE_N] = GT_PARAM("tile_n", 1, 2, 3, 4, 5, 6, 8, 16),
    [ITEMS] = GT_PARAM("items", 64, 128, 256, 512),
    [SHARERS] = GT_PARAM("sharers", 1, 2, 4, 8, 16, 32, 64, 128),
    [AHEAD] = GT_PARAM("ahead", 1, 2, 4, 8),
    [SPLIT_K] = GT_PARAM("split_k", 1, 2, 4, 8, 16, 32, 64, 128, 256),
};

/* How much of k an item takes at once: a vector if an operand is read that way. */
static int depth_of(const gt_product *product) {
    bool by_vectors =
        (product->a.k_major && product->a.aligned) || (product->b.k_major && product->b.aligned);
    return by_vectors ? gt_vector_length(product->problem) : 1;
}

static int run_of(const gt_product *product, const int *values) {
    const gt_gemm_operand *large = product->m > product->n ? &product->a : &product->b;
    return large->k_major ? (int)gt_min(LONGEST_RUN, values[SHARERS]) : 1;
}

static int64_t tile_count(const gt_product *product, const int *values) {
    return gt_product_blocks(product, values[TILE_M], values[TILE_N]);
}

static const char *check_tile(const gt_product *product, const int *values) {
    int words = gt_sum_bytes(product->problem) / 4;
    int sums = values[TILE_M] * values[TILE_N];
    int loaded = (values[TILE_M] + values[TILE_N]) * depth_of(product);
    if (gt_min(product->m, product->n) > WIDEST_THIN_SIDE)
        return "it is for thin or small matrices";
    if (values[TILE_M] >= 2 * product->m || values[TILE_N] >= 2 * product->n)
        return "the tile is mostly padding";
    if (gt_max(product->k, gt_max(product->a.ld, product->b.ld) * 16) > INT32_MAX / 2)
        return "a size is too long for 32 bits";
    if ((sums + loaded) * words + 40 > gt_min(240, 65536 / values[ITEMS]))
        return "the tile does not fit in registers";
    if (values[AHEAD] > 1 && values[AHEAD] * loaded * words > 160)
        return "so many loads ahead do not fit in registers";
    return NULL;
}

static const char *check_sharing(const gt_product *product, const gt_caps *caps,
                                 const int *values) {
    int64_t parts = values[SHARERS] * values[SPLIT_K];
    const char *refusal =
        gt_check_summation(product, caps, parts > 1 ? GT_SUMS_OTHERWISE : GT_SUMS_IN_TURN);
    if (refusal)
        return refusal;
    if (values[SHARERS] > values[ITEMS])
        return "there are more sharers than items";
    if (parts > 1 && product->k < parts * depth_of(product) * (values[SPLIT_K] > 1 ? 4 : 1))
        return "k is too short to split so far";
    if (parts > 1 && tile_count(product, values) > 16384 * gt_max(caps->compute_units, 16) / parts)
        return "the device is full without splitting k so far";
    if (product->k > LONGEST_SERIAL_SUM * parts && values[SPLIT_K] < 32 &&
        tile_count(product, values) < 32 * caps->compute_units / parts)
        return "k is too long for so few items";
    if (values[SPLIT_K] > 1 && !gt_slices_fit(product, values[SPLIT_K]))
        return "the slices would take over 64 MiB";
    if (tile_count(product, values) > (INT32_MAX - values[ITEMS]) / values[SPLIT_K])
        return "there are too many tiles for 32-bit indices";
    return NULL;
}

/* The smallest power of two that covers `extent`, but no more than `most`. */
static int covering(int64_t extent, int most) {
    int side = 1;
    while (side < extent && side < most)
        side *= 2;
    return side;
}

/* A tile that covers the thin side, then sharers and slices until there are about 512 << `number`
 * items on each compute unit. */
static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    gt_product product = gt_matmul_product(problem);
    bool thin_m = product.m <= product.n;
    bool is_small = gt_max(product.m, product.n) <= WIDEST_THIN_SIDE;
    int thin_side = is_small ? 4 << number % 2 : gt_sum_bytes(problem) > 4 ? 4 : 8;
    values[TILE_M] = covering(product.m, thin_m ? thin_side : 4);
    values[TILE_N] = covering(product.n, thin_m ? 4 : thin_side);
    values[ITEMS] = gt_sum_bytes(problem) > 4 ? 128 : 256;
    values[SHARERS] = values[SPLIT_K] = 1;
    int loaded_words =
        (values[TILE_M] + values[TILE_N]) * depth_of(&product) * gt_sum_bytes(problem) / 4;
    values[AHEAD] = loaded_words <= 32 ? 4 : loaded_words <= 64 ? 2 : 1;

    int64_t wanted = product.is_invariant ? 0 : (int64_t)caps->compute_units * 512 << number;
    int64_t items = tile_count(&product, values);
    int64_t runs = product.k / depth_of(&product);
    for (; items < wanted && runs >= 4 && values[SHARERS] < 32; items *= 2, runs /= 2)
        values[SHARERS] *= 2;
    for (; items < wanted && runs >= 32 && values[SPLIT_K] < 256; items *= 2, runs /= 2)
        values[SPLIT_K] *= 2;
    return number < 3;
}

/* A vector along the side must lie within the tile. */
static int access_width(const gt_product *product, const gt_gemm_operand *operand, int side,
                        gt_recipe *recipe) {
    bool fits = operand->k_major || side % gt_vector_length(product->problem) == 0;
    return fits ? gt_gemm_operand_width(recipe, product, operand) : 1;
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    gt_product product = gt_matmul_start_recipe(problem, caps, recipe);
    const char *refusal = check_tile(&product, values);
    if (refusal || (refusal = check_sharing(&product, caps, values)))
        return refusal;
    int depth = depth_of(&product);
    int run = run_of(&product, values);
    int64_t slice_k = gt_round_up(gt_ceil_div(product.k, values[SPLIT_K]), depth * values[SHARERS]);
    int slices = (int)gt_ceil_div(product.k, slice_k);
    gt_gemm_output result = gt_product_slices(recipe, &product, slices > 1 ? slices : 0);
    bool stores_vectors = values[SHARERS] == 1 && values[TILE_N] % gt_vector_length(problem) == 0;

    gt_product_add_program(recipe, &product, &result, gt_source_matmul_direct);
    gt_define_params(recipe, params, SPLIT_K, values);
    gt_define(recipe, "DEPTH", depth);
    gt_define(recipe, "RUN", run);
    gt_define(recipe, "A_WIDTH", access_width(&product, &product.a, values[TILE_M], recipe));
    gt_define(recipe, "B_WIDTH", access_width(&product, &product.b, values[TILE_N], recipe));
    gt_define(recipe, "C_WIDTH",
              stores_vectors ? gt_gemm_output_width(recipe, &product, &result) : 1);

    int64_t tiles = tile_count(&product, values) * slices;
    gt_launch *launch =
        gt_product_add_launch(recipe, &product, "matmul_direct",
                              gt_ceil_div(tiles, values[ITEMS] / values[SHARERS]), values[ITEMS]);
    launch->is_dependent = true;
    if (values[SHARERS] > 1)
        launch->shared_bytes =
            values[TILE_M] * values[TILE_N] * (values[ITEMS] + 32 / run) * gt_sum_bytes(problem);
    gt_product_add_operands(launch, &product);
    gt_product_add_output(launch, &product, &result);
    GT_ARGUMENTS(launch, gt_int(gt_ceil_div(product.m, values[TILE_M])),
                 gt_int(gt_ceil_div(product.n, values[TILE_N])), gt_int(tiles), gt_int(slices),
                 gt_int(slice_k));
    gt_product_add_reduction(recipe, &product, caps, &result);
    return NULL;
}

const gt_variant gt_matmul_direct = {
    "direct", GT_FOR_GPUS, gt_source_matmul_direct, params, PARAM_COUNT, suggest, build};
