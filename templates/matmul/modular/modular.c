/* `math split` for f64 and c128: kernels.cu has the method. The products, of bytes and the plain
 * one, are all the Hopper loop's. */
#include "../matmul.h"

#include "hopper/hopper.h"
#include "sources.h"

enum { OWN_BLOCK_N, OWN_CLUSTER, OWN_BAND, OWN_PARAM_COUNT };

static const gt_param params[] = {
    [OWN_BLOCK_N] = GT_PARAM("block_n", 128, 256),
    [OWN_CLUSTER] = GT_PARAM("cluster", 1, 2),
    [OWN_BAND] = GT_PARAM("band", 4, 8, 16),
};

/* As the kernels have them. */
enum { ITEMS = 256, RUN = 16, RATIO_ROWS = 8, DECISION_BYTES = 1024, FACT_BYTES = 16 };

/* The longest k whose sums moduli.cu can reduce. Each block of C takes up to four launches. */
enum { LONGEST_K = 65280, MOST_BLOCKS = 16, LONGEST_SIDE = 1 << 24 };

#define LARGEST_WORKSPACE (INT64_C(4) << 30)

/* In real numbers, as the kernels see the product. */
typedef struct {
    gt_product product;
    int64_t sides[2], k; /* m and n; k with its padding */
    int64_t block[2];
    int64_t planes_bytes;
    gt_argument decision, facts[2];
    int64_t planes; /* their offset in the workspace */
    int program;
} layout;

static int parts_of(const gt_product *product) {
    return gt_dtype_is_complex(gt_problem_dtype(product->problem)) ? 2 : 1;
}

/* One plane for each operand of a product, with the result's elements of so many bytes. */
static int64_t plane_bytes(const int64_t *sides, int64_t k, int result_bytes) {
    return (sides[0] + sides[1]) * k + sides[0] * sides[1] * result_bytes;
}

/* Halves the longer side of the blocks until their planes fit. */
static const char *choose_blocks(layout *at, const gt_caps *caps) {
    int64_t room = gt_min(LARGEST_WORKSPACE, caps->memory_bytes / 16);
    int64_t whole[] = {at->sides[0], gt_round_up(at->sides[1], RUN)};
    int64_t counts[] = {1, 1};
    while (counts[0] * counts[1] <= MOST_BLOCKS) {
        at->block[0] = gt_ceil_div(whole[0], counts[0]);
        at->block[1] = gt_round_up(gt_ceil_div(whole[1], counts[1]), RUN);
        at->planes_bytes = gt_max(GT_MODULI * plane_bytes(at->block, at->k, 1),
                                  plane_bytes(whole, at->k, sizeof(int32_t)));
        if (at->planes_bytes <= room)
            return NULL;
        counts[at->block[1] > at->block[0]] *= 2;
    }
    return "the residues would take too much memory";
}

/* `count` products of planes that lie one after another, A's first, then B's, then the results. */
static gt_product byte_product(const layout *at, const gt_problem *bytes, const int64_t *sides,
                               int count, int result_bytes) {
    gt_gemm_operand operands[2];
    int64_t offset = at->planes;
    for (int i = 0; i < 2; i++) {
        operands[i] = (gt_gemm_operand){.start = gt_workspace_arg(offset),
                                        .k_major = true,
                                        .aligned = true,
                                        .ld = at->k,
                                        .stride = sides[i] * at->k,
                                        .storage = {.format = GT_AS_I8}};
        offset += count * operands[i].stride;
    }
    return (gt_product){.problem = bytes,
                        .m = sides[0],
                        .n = sides[1],
                        .k = at->k,
                        .batch = count,
                        .a = operands[0],
                        .b = operands[1],
                        .c = {.start = gt_workspace_arg(offset),
                              .alpha = gt_int(1),
                              .beta = gt_int(0),
                              .element_bytes = result_bytes,
                              .aligned = true,
                              .ld = sides[1],
                              .stride = sides[0] * sides[1],
                              .count = count},
                        .held_bytes = at->product.held_bytes};
}

static const char *add_byte_product(const gt_product *product, const gt_caps *caps, const int *own,
                                    gt_recipe *recipe) {
    const int values[PARAM_COUNT] = {[BLOCK_M] = 128,
                                     [BLOCK_N] = own[OWN_BLOCK_N],
                                     [CLUSTER] = own[OWN_CLUSTER],
                                     [CLUSTER_K] = 1,
                                     [SLOTS] = 2,
                                     [RESIDENT] = 1,
                                     [BAND] = own[OWN_BAND],
                                     [SPLIT_K] = 1};
    const char *refusal =
        gt_hopper_build(product, caps, values, gt_source_gemm_hopper_kernel, recipe);
    recipe->launches[recipe->launch_count - 1].condition = GT_IF_ALPHA;
    return refusal;
}

static gt_launch *add_launch(const layout *at, const char *entry, int64_t groups,
                             gt_recipe *recipe) {
    gt_launch *launch = gt_add_launch(recipe, at->program, entry, groups, ITEMS);
    launch->condition = GT_IF_ALPHA;
    return launch;
}

/* With the arguments for lines.cu's LINE_PARAMETERS. `which` is 0 for A and 1 for B. */
static gt_launch *add_pass(const layout *at, const char *entry, int which, int64_t first,
                           int64_t count, gt_recipe *recipe) {
    const gt_gemm_operand *operand = which ? &at->product.b : &at->product.a;
    int64_t end = gt_min(first + count, at->sides[which]);
    gt_launch *launch =
        add_launch(at, entry, gt_ceil_div(end - first, RUN) * (at->k / ITEMS), recipe);
    GT_ARGUMENTS(launch, operand->start, gt_long(operand->ld), gt_int(which),
                 gt_int(at->product.k * parts_of(&at->product)), gt_int(first), gt_int(end),
                 at->facts[which]);
    return launch;
}

static const char *add_guard(const layout *at, const gt_problem *bytes, const gt_caps *caps,
                             const int *values, gt_recipe *recipe) {
    int64_t m = at->sides[0], n = at->sides[1];
    int64_t words = (at->planes - at->decision.value) / (int64_t)sizeof(uint32_t);
    gt_product sizes = byte_product(at, bytes, (int64_t[]){m, gt_round_up(n, RUN)}, 1, 4);
    GT_ARGUMENTS(add_launch(at, "modular_clear", gt_ceil_div(words, ITEMS), recipe), at->decision,
                 gt_long(words));
    for (int i = 0; i < 2; i++) {
        add_pass(at, "modular_ranges", i, 0, at->sides[i], recipe);
        GT_ARGUMENTS(add_pass(at, "modular_magnitudes", i, 0, at->sides[i], recipe),
                     i ? sizes.b.start : sizes.a.start);
    }
    const char *refusal = add_byte_product(&sizes, caps, values, recipe);
    int64_t groups = gt_ceil_div(m, RATIO_ROWS) * gt_ceil_div(n, 4 * ITEMS);
    GT_ARGUMENTS(add_launch(at, "modular_worst_ratio", groups, recipe), gt_int(m), gt_int(n),
                 sizes.c.start, gt_long(sizes.c.ld), at->facts[0], at->facts[1], at->decision);
    gt_launch *decide = add_launch(at, "modular_decide", 1, recipe);
    decide->shared_bytes = 6 * sizeof(uint32_t);
    GT_ARGUMENTS(decide, gt_int(m), gt_int(n), at->facts[0], at->facts[1], at->decision);
    return refusal;
}

static void add_residues(const layout *at, const gt_gemm_operand *planes, int which, int64_t first,
                         gt_recipe *recipe) {
    GT_ARGUMENTS(add_pass(at, "modular_residues", which, first, at->block[which], recipe),
                 planes->start, gt_long(planes->stride), at->decision);
}

static void add_combine(const layout *at, const gt_gemm_output *planes, int64_t row, int64_t column,
                        gt_recipe *recipe) {
    int64_t rows = gt_min(at->block[0], at->sides[0] - row);
    int64_t columns = gt_min(at->block[1], at->sides[1] - column);
    gt_launch *launch =
        add_launch(at, "modular_combine", rows * gt_ceil_div(columns, 4 * ITEMS), recipe);
    GT_ARGUMENTS(launch, gt_int(row), gt_int(column), gt_int(column + columns), planes->start,
                 gt_long(planes->ld), gt_long(planes->stride), at->facts[0], at->facts[1],
                 at->decision);
    gt_product_add_output(launch, &at->product, &at->product.c);
}

/* Every block has the same launch for its products. Lines that one at the edge lacks hold whatever
 * was there, and give residues that are never read. */
static const char *add_blocks(const layout *at, const gt_problem *bytes, const gt_caps *caps,
                              const int *values, gt_recipe *recipe) {
    gt_product residues = byte_product(at, bytes, at->block, GT_MODULI, 1);
    residues.guard = GT_IF_SET;
    residues.flag = at->decision;
    for (int64_t column = 0; column < at->sides[1]; column += at->block[1]) {
        add_residues(at, &residues.b, 1, column, recipe);
        for (int64_t row = 0; row < at->sides[0]; row += at->block[0]) {
            if (column == 0 || at->block[0] < at->sides[0])
                add_residues(at, &residues.a, 0, row, recipe);
            const char *refusal = NULL;
            if (row + column > 0)
                *add_launch(at, "", 0, recipe) = recipe->launches[recipe->main_launch];
            else if ((refusal = add_byte_product(&residues, caps, values, recipe)))
                return refusal;
            add_combine(at, &residues.c, row, column, recipe);
        }
    }
    return NULL;
}

static const char *add_plain_product(const layout *at, const gt_caps *caps, gt_recipe *recipe) {
    gt_product plain = at->product;
    int main_launch = recipe->main_launch;
    int64_t tiles = recipe->tiles;
    int values[PARAM_COUNT] = {0};
    plain.guard = GT_IF_CLEAR;
    if (!gt_hopper_suggest(&plain, caps, 0, values))
        return "it has no plain product to fall back on";
    const char *refusal =
        gt_hopper_build(&plain, caps, values, gt_source_gemm_hopper_kernel, recipe);
    recipe->main_launch = main_launch;
    recipe->tiles =
        tiles * gt_ceil_div(at->sides[0], at->block[0]) * gt_ceil_div(at->sides[1], at->block[1]);
    return refusal;
}

static const char *check(const gt_product *product, const gt_caps *caps) {
    if (product->problem->field[MATMUL_MATH] != GT_SPLIT || !gt_is_double(product))
        return "it is for math split, in f64 and c128";
    if (caps->arch != 90)
        return "it needs CUDA and sm_90";
    if (product->batch > 1 || product->c.epilogue.gate)
        return "it takes one product, which is not gated";
    if (product->k * parts_of(product) > LONGEST_K || gt_max(product->m, product->n) > LONGEST_SIDE)
        return "a size is too long for 32 bits";
    return gt_check_summation(product, caps, GT_SUMS_OTHERWISE);
}

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int table[][OWN_PARAM_COUNT] = {{256, 2, 8}, {256, 1, 16}};
    (void)problem, (void)caps;
    return GT_SUGGEST_FROM(table, number, values);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    static const gt_problem bytes = {.field[GT_FIELD_DTYPE] = GT_I32};
    layout at = {.product = gt_matmul_start_recipe(problem, caps, recipe)};
    gt_product *product = &at.product;
    at.sides[0] = product->m;
    at.sides[1] = product->n * parts_of(product);
    at.k = gt_round_up(product->k * parts_of(product), ITEMS);
    const char *refusal = check(product, caps);
    if (refusal || (refusal = choose_blocks(&at, caps)))
        return refusal;

    at.decision = gt_workspace_arg(gt_add_workspace(recipe, DECISION_BYTES));
    for (int i = 0; i < 2; i++)
        at.facts[i] = gt_workspace_arg(gt_add_workspace(recipe, at.sides[i] * FACT_BYTES));
    at.planes = gt_add_workspace(recipe, at.planes_bytes);
    product->held_bytes = recipe->workspace_bytes;
    product->guard = GT_IF_SET;
    product->flag = at.decision;

    at.program =
        gt_product_add_program(recipe, product, &product->c, gt_source_matmul_modular_kernels);
    gt_define(recipe, "MODULI", GT_MODULI);
    gt_define(recipe, "DECISION_BYTES", DECISION_BYTES);
    gt_define(recipe, "C_WIDTH", gt_gemm_output_width(recipe, product, &product->c));
    if ((refusal = add_guard(&at, &bytes, caps, values, recipe)) ||
        (refusal = add_blocks(&at, &bytes, caps, values, recipe)))
        return refusal;
    return add_plain_product(&at, caps, recipe);
}

const gt_variant gt_matmul_modular = {"modular", GT_FOR_GPUS,     gt_source_matmul_modular_kernels,
                                      params,    OWN_PARAM_COUNT, suggest,
                                      build};
