#include "loops.h"

/* block_m is a launch argument; the parameters before it are compiled in. */
enum { LANES, TILE_M, TILE_VECTORS, BLOCK_N, BLOCK_K, BLOCK_M, PARAM_COUNT };

_Static_assert((int)PARAM_COUNT == GT_CPU_PARAM_COUNT, "loops.h has the count");

const gt_param gt_cpu_params[] = {
    [LANES] = GT_PARAM("lanes", 2, 4, 8, 16),
    [TILE_M] = GT_PARAM("tile_m", 2, 3, 4, 5, 6, 8, 12),
    [TILE_VECTORS] = GT_PARAM("tile_vectors", 1, 2, 3, 4),
    [BLOCK_N] = GT_PARAM("block_n", 32, 48, 64, 96, 128, 192, 256, 384, 512),
    [BLOCK_K] = GT_PARAM("block_k", 64, 128, 256, 512, 1024),
    [BLOCK_M] = GT_PARAM("block_m", 24, 48, 120, 264, 528, 1056),
};

static int native_lanes(const gt_problem *problem, const gt_caps *caps) {
    return (int)gt_min(16, gt_max(16, caps->vector_bytes) / gt_sum_bytes(problem));
}

bool gt_cpu_suggest(const gt_product *product, const gt_caps *caps, int number, int *values) {
    static const int table[][PARAM_COUNT] = {
        {0, 6, 2, 256, 256, 1056}, {0, 6, 2, 128, 512, 1056}, {0, 4, 3, 192, 256, 1056},
        {0, 6, 2, 128, 256, 1056}, {0, 4, 2, 32, 64, 1056},
    };
    if (!GT_SUGGEST_FROM(table, number, values))
        return false;
    values[LANES] = native_lanes(product->problem, caps);
    if (product->is_invariant)
        values[BLOCK_K] = GT_INVARIANT_STEP;
    /* The tallest blocks, which pack B the fewest times, that still give each core two. */
    int64_t across = product->batch * gt_ceil_div(product->n, values[BLOCK_N]);
    int i = gt_cpu_params[BLOCK_M].count - 1;
    while (i > 0 && across * gt_ceil_div(product->m, gt_cpu_params[BLOCK_M].values[i]) <
                        2 * caps->compute_units)
        i--;
    values[BLOCK_M] = gt_cpu_params[BLOCK_M].values[i];
    return true;
}

const char *gt_cpu_build(const gt_product *product, const gt_caps *caps, const int *values,
                         const char *const *sources, gt_recipe *recipe) {
    const gt_problem *problem = product->problem;
    gt_dtype dtype = gt_problem_dtype(problem);
    int lanes = native_lanes(problem, caps);
    if (gt_dtype_is_complex(dtype))
        return "it has no complex vectors";
    const char *refusal = gt_check_summation(
        product, caps, values[BLOCK_K] == GT_INVARIANT_STEP ? GT_SUMS_BY_STEPS : GT_SUMS_OTHERWISE);
    if (refusal)
        return refusal;
    /* Accumulators rest in C between steps of k, and halves may be rounded only once. Whole tiles
     * and those at an edge would not round alpha and beta alike. */
    bool needs_slice = product->c.epilogue.gate || product->is_invariant;
    bool through_slice =
        needs_slice || (product->c.element_bytes == 2 && product->k > values[BLOCK_K]);
    if (through_slice && !needs_slice && !gt_slices_fit(product, 1))
        return "the sums would take over 64 MiB";
    if (values[LANES] < lanes / 2 || values[LANES] > lanes * 2)
        return "the vectors are far from the device's own width";
    if (values[TILE_M] * values[TILE_VECTORS] * values[LANES] > 28 * lanes)
        return "the tile does not fit in registers";
    if (values[BLOCK_N] % (values[TILE_VECTORS] * values[LANES]) != 0)
        return "the block is not a whole number of panels";

    gt_gemm_output result = gt_product_slices(recipe, product, through_slice);
    gt_product_add_program(recipe, product, &result, sources);
    gt_define_params(recipe, gt_cpu_params, BLOCK_M, values);
    int64_t groups = gt_product_blocks(product, values[BLOCK_M], values[BLOCK_N]);
    gt_launch *launch = gt_product_add_launch(recipe, product, "matmul_cpu", groups, 1);
    launch->shared_bytes =
        (values[BLOCK_K] * values[BLOCK_N] + values[TILE_M] * (values[BLOCK_K] + 16)) *
        gt_sum_bytes(problem);
    gt_product_add_operands(launch, product);
    if (product->add_gather)
        product->add_gather(product, recipe, launch);
    gt_product_add_output(launch, product, &result);
    GT_ARGUMENTS(launch, gt_int(values[BLOCK_M]));
    gt_product_add_reduction(recipe, product, caps, &result);
    return NULL;
}
