#include "matmul.h"

#include "sources.h"

enum { GROUP_M, TILE_N, PARAM_COUNT };

static const gt_param params[] = {
    [GROUP_M] = GT_PARAM("group_m", 1, 8, 16, 32, 64, 128, 256),
    [TILE_N] = GT_PARAM("tile_n", 1, 2, 4, 8, 16, 32),
};

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int table[][PARAM_COUNT] = {{32, 16}, {8, 8}};
    (void)problem, (void)caps;
    return GT_SUGGEST_FROM(table, number, values);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    gt_product product = gt_matmul_start_recipe(problem, caps, recipe);
    const char *refusal = gt_check_summation(&product, caps, GT_SUMS_IN_TURN);
    if (refusal)
        return refusal;
    gt_gemm_output result = gt_product_slices(recipe, &product, 0);
    gt_product_add_program(recipe, &product, &result, gt_source_matmul_per_row);
    gt_define_params(recipe, params, PARAM_COUNT, values);
    int64_t groups = product.batch * gt_ceil_div(product.m, values[GROUP_M]);
    gt_launch *launch =
        gt_product_add_launch(recipe, &product, "matmul_per_row", groups, values[GROUP_M]);
    gt_product_add_operands(launch, &product);
    gt_product_add_output(launch, &product, &result);
    gt_product_add_reduction(recipe, &product, caps, &result);
    return NULL;
}

const gt_variant gt_matmul_per_row = {
    "per-row", GT_NAIVE, gt_source_matmul_per_row, params, PARAM_COUNT, suggest, build};
