/* `math split` for f64 and c128: see modular.cu. */
#include "frame.h"

#include "sources.h"

enum { RATIO_ROWS = 8 }; /* as in modular_guard.cu */

static const gt_param params[] = {
    [SPLIT_BLOCK_N] = GT_PARAM("block_n", 128, 256),
    [SPLIT_CLUSTER] = GT_PARAM("cluster", 1, 2),
    [SPLIT_BAND] = GT_PARAM("band", 4, 8, 16),
};

static const char *add_products(const gt_split *at, gt_product planes) {
    static const gt_problem integers = {.field[GT_FIELD_DTYPE] = GT_I32};
    planes.problem = &integers;
    planes.a.storage.format = planes.b.storage.format = GT_AS_I8;
    planes.c.alpha = gt_int(1);
    planes.c.beta = gt_int(0);
    return gt_split_add_product(at, &planes);
}

static const char *add_guard(const gt_split *at, gt_product sizes) {
    int64_t m = at->sides[0], n = at->sides[1];
    const char *refusal = add_products(at, sizes);
    int64_t groups = gt_ceil_div(m, RATIO_ROWS) * gt_ceil_div(n, 4 * SPLIT_ITEMS);
    GT_ARGUMENTS(gt_split_add_launch(at, "modular_worst_ratio", groups), gt_int(m), gt_int(n),
                 sizes.c.start, gt_long(sizes.c.ld), at->facts[0], at->facts[1], at->decision);
    gt_split_add_decision(at, "modular_decide");
    return refusal;
}

static const char *add_plain(const gt_split *at, const gt_product *plain) {
    int values[PARAM_COUNT] = {0};
    if (!gt_hopper_suggest(plain, at->caps, 0, values))
        return "it has no plain product to fall back on";
    return gt_hopper_build(plain, at->caps, values, gt_source_gemm_hopper_kernel, at->recipe);
}

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int table[][SPLIT_PARAM_COUNT] = {{256, 2, 8}, {256, 1, 16}};
    (void)problem, (void)caps;
    return GT_SUGGEST_FROM(table, number, values);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    bool is_complex = gt_dtype_is_complex(gt_problem_dtype(problem));
    int planes = is_complex ? GT_COMPLEX_PLANES : GT_REAL_PLANES;
    const gt_split_method method = {
        .sources = gt_source_matmul_split_modular,
        .real_bytes = sizeof(double),
        .of_block = {planes, 1, planes, 1, is_complex ? 2 : 1},
        .of_guard = {1, 1, 1, sizeof(int32_t), 1},
        .add_guard = add_guard,
        .add_products = add_products,
        .add_plain = add_plain,
    };
    return gt_split_build(&method, problem, caps, values, recipe);
}

const gt_variant gt_matmul_modular = {"modular", GT_FOR_GPUS,       gt_source_matmul_split_modular,
                                      params,    SPLIT_PARAM_COUNT, suggest,
                                      build};
