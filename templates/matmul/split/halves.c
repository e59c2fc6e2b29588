/* `math split` for f32 and c64, on scaled lines: see halves.cu. */
#include "frame.h"

#include "sources.h"

enum { FLAGS_OFFSET = 12 }; /* of halves_decision's `has_planes` */

enum { BITS_OF_ONE = 0x3F800000 }; /* as a float, also where the problem's sums are complex */

static const gt_param params[] = {
    [SPLIT_BLOCK_N] = GT_PARAM("block_n", 128, 160, 192, 256),
    [SPLIT_CLUSTER] = GT_PARAM("cluster", 1, 2),
    [SPLIT_BAND] = GT_PARAM("band", 4, 8, 16),
};

static const char *add_guard(const gt_split *at, gt_product magnitudes) {
    (void)magnitudes;
    gt_split_add_decision(at, "halves_decide");
    return NULL;
}

static const char *add_products(const gt_split *at, gt_product planes) {
    static const gt_problem floats = {.field[GT_FIELD_DTYPE] = GT_F32};
    planes.problem = &floats;
    planes.math = GT_SPLIT;
    planes.a.plane = planes.a.stride;
    planes.b.plane = planes.b.stride;
    planes.c.alpha = gt_int(BITS_OF_ONE);
    planes.c.beta = gt_int(0);
    planes.flag.value += FLAGS_OFFSET;
    const char *refusal = NULL;
    for (planes.planes = 2; planes.planes <= 3 && !refusal; planes.planes++) {
        refusal = gt_split_add_product(at, &planes);
        planes.flag.value += sizeof(uint32_t);
    }
    return refusal;
}

static const char *add_plain(const gt_split *at, const gt_product *plain) {
    return gt_tiled_build_guess(plain, at->caps, gt_source_gemm_tiled_kernel, at->recipe);
}

static const gt_split_method method = {
    .sources = gt_source_matmul_split_halves,
    .real_bytes = sizeof(float),
    .of_block = {3, 2, 1, sizeof(float), 1},
    .of_guard = {1, 1, 0, 0, 1},
    .add_guard = add_guard,
    .add_products = add_products,
    .add_plain = add_plain,
};

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int table[][SPLIT_PARAM_COUNT] = {{128, 2, 8}, {256, 2, 8}, {128, 1, 16}};
    (void)problem, (void)caps;
    return GT_SUGGEST_FROM(table, number, values);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    return gt_split_build(&method, problem, caps, values, recipe);
}

const gt_variant gt_matmul_halves = {"halves", GT_FOR_GPUS,       gt_source_matmul_split_halves,
                                     params,   SPLIT_PARAM_COUNT, suggest,
                                     build};
