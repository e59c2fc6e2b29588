#include "frame.h"

#include "sources.h"

/* As the kernels have them. */
enum { DECISION_BYTES = 2048, FACT_BYTES = 16, RANGE_BYTES = 4, SURVEY_BYTES = 40 };

enum { COMBINED_ROWS = 4 };

/* The longest k whose sums moduli.cu can reduce. Each block of C takes up to five launches. */
enum { LONGEST_K = 65280, MOST_BLOCKS = 16, LONGEST_SIDE = 1 << 24 };

#define LARGEST_WORKSPACE (INT64_C(4) << 30)

/* The places of a line, with its padding. */
static int64_t line_length(const gt_split *at, gt_planes planes) {
    return gt_round_up(at->real_k / planes.reals, SPLIT_ITEMS);
}

static int64_t bytes_of(const gt_split *at, gt_planes planes, const int64_t *sides) {
    int64_t m = sides[0], n = sides[1] / planes.reals;
    return (m + n) * line_length(at, planes) * planes.count * planes.bytes +
           m * n * planes.result_count * planes.result_bytes;
}

/* Of the ranges of one operand's runs. */
static int64_t range_bytes(const gt_split *at, gt_planes magnitudes, int64_t lines) {
    return lines * line_length(at, magnitudes) / SPLIT_RUN * RANGE_BYTES;
}

/* Halves the longer side of the blocks until their planes fit. Returns their bytes, or 0. */
static int64_t choose_blocks(gt_split *at, const gt_split_method *method) {
    int64_t room = gt_min(LARGEST_WORKSPACE, at->caps->memory_bytes / 16);
    int64_t guard_bytes = bytes_of(at, method->of_guard, at->padded) +
                          range_bytes(at, method->of_guard, gt_max(at->padded[0], at->padded[1]));
    int64_t counts[] = {1, 1};
    while (counts[0] * counts[1] <= MOST_BLOCKS) {
        int reals = method->of_block.reals;
        at->block[0] = gt_ceil_div(at->padded[0], counts[0]);
        at->block[1] = gt_round_up(gt_ceil_div(at->padded[1], counts[1]), SPLIT_RUN * reals);
        int64_t bytes = gt_max(bytes_of(at, method->of_block, at->block), guard_bytes);
        if (bytes <= room)
            return bytes;
        counts[at->block[1] / reals > at->block[0]] *= 2;
    }
    return 0;
}

/* A batch with a product for each plane of the result. A's planes lie first, then B's, then those.
 */
static gt_product product_of(const gt_split *at, const int64_t *real_sides, gt_planes planes) {
    int64_t sides[] = {real_sides[0], real_sides[1] / planes.reals};
    int64_t k = line_length(at, planes);
    gt_gemm_operand operands[2];
    int64_t offset = at->planes;
    for (int i = 0; i < 2; i++) {
        operands[i] = (gt_gemm_operand){.start = gt_workspace_arg(offset),
                                        .k_major = true,
                                        .aligned = true,
                                        .ld = k,
                                        .stride = sides[i] * k};
        offset += operands[i].stride * planes.count * planes.bytes;
    }
    return (gt_product){.m = sides[0],
                        .n = sides[1],
                        .k = k,
                        .batch = planes.result_count,
                        .a = operands[0],
                        .b = operands[1],
                        .c = {.start = gt_workspace_arg(offset),
                              .element_bytes = planes.result_bytes,
                              .aligned = true,
                              .ld = sides[1],
                              .stride = sides[0] * sides[1],
                              .count = planes.result_count},
                        .held_bytes = at->product.held_bytes};
}

const char *gt_split_add_product(const gt_split *at, const gt_product *product) {
    const int values[PARAM_COUNT] = {[BLOCK_M] = 128,
                                     [BLOCK_N] = at->values[SPLIT_BLOCK_N],
                                     [CLUSTER] = at->values[SPLIT_CLUSTER],
                                     [CLUSTER_K] = 1,
                                     [SLOTS] = 2,
                                     [RESIDENT] = 1,
                                     [MOST_STAGES] = USUAL_STAGES,
                                     [CONSUMER_K] = 1,
                                     [WARP_K] = 1,
                                     [BAND] = at->values[SPLIT_BAND],
                                     [SPLIT_K] = 1};
    gt_recipe *recipe = at->recipe;
    const char *refusal =
        gt_hopper_build(product, at->caps, values, gt_source_gemm_hopper_kernel, recipe);
    recipe->launches[recipe->launch_count - 1].condition = GT_IF_ALPHA;
    return refusal;
}

gt_launch *gt_split_add_launch(const gt_split *at, const char *entry, int64_t groups) {
    gt_launch *launch = gt_add_launch(at->recipe, at->program, entry, groups, SPLIT_ITEMS);
    launch->condition = GT_IF_ALPHA;
    return launch;
}

/* With the arguments for lines.cu's LINE_PARAMETERS. `first` and `count` are real lines of A (0) or
 * of B (1). */
static gt_launch *add_pass(const gt_split *at, const char *entry, gt_planes planes, int which,
                           int64_t first, int64_t count) {
    const gt_gemm_operand *operand = which ? &at->product.b : &at->product.a;
    int together = which ? planes.reals : 1;
    int64_t end = gt_min(first + count, at->sides[which]) / together;
    first /= together;
    int64_t groups = gt_ceil_div(end - first, SPLIT_RUN) * (line_length(at, planes) / SPLIT_ITEMS);
    gt_launch *launch = gt_split_add_launch(at, entry, groups);
    GT_ARGUMENTS(launch, operand->start, gt_long(operand->ld), gt_int(which),
                 gt_int(at->real_k / planes.reals), gt_int(first), gt_int(end));
    return launch;
}

static const char *add_guard(const gt_split *at, const gt_split_method *method) {
    gt_product magnitudes = product_of(at, at->padded, method->of_guard);
    gt_argument ranges = gt_workspace_arg(at->planes + bytes_of(at, method->of_guard, at->padded));
    GT_ARGUMENTS(gt_split_add_launch(at, "split_clear", 1), at->decision);
    for (int which = 0; which < 2; which++) {
        int64_t lines = at->sides[which];
        gt_argument plane = which ? magnitudes.b.start : magnitudes.a.start;
        GT_ARGUMENTS(add_pass(at, "split_runs", method->of_guard, which, 0, lines), plane, ranges);
        GT_ARGUMENTS(gt_split_add_launch(at, "split_lines", gt_ceil_div(lines, SPLIT_ITEMS / 32)),
                     gt_int(lines), gt_int(magnitudes.k / SPLIT_RUN), plane, ranges,
                     at->facts[which]);
    }
    return method->add_guard(at, magnitudes);
}

void gt_split_add_decision(const gt_split *at, const char *entry) {
    gt_launch *launch = gt_split_add_launch(at, entry, 1);
    launch->shared_bytes = SURVEY_BYTES;
    GT_ARGUMENTS(launch, gt_int(at->sides[0]), gt_int(at->sides[1]), gt_int(at->real_k),
                 at->facts[0], at->facts[1], at->decision);
}

static void add_cut(const gt_split *at, gt_planes planes, const gt_gemm_operand *to, int which,
                    int64_t first) {
    GT_ARGUMENTS(add_pass(at, "split_cut", planes, which, first, at->block[which]),
                 at->facts[which], to->start, gt_long(to->stride * planes.bytes), at->decision);
}

static void add_combine(const gt_split *at, gt_planes planes, const gt_gemm_output *from,
                        int64_t row, int64_t column) {
    int64_t rows = gt_min(at->block[0], at->sides[0] - row);
    int64_t columns = gt_min(at->block[1], at->sides[1] - column);
    int64_t groups =
        gt_ceil_div(rows, COMBINED_ROWS) * gt_ceil_div(columns, 4 * planes.reals * SPLIT_ITEMS);
    gt_launch *launch = gt_split_add_launch(at, "split_combine", groups);
    GT_ARGUMENTS(launch, gt_int(row), gt_int(row + rows), gt_int(column), gt_int(column + columns),
                 from->start, gt_long(from->ld), gt_long(from->stride), at->facts[0], at->facts[1],
                 at->decision);
    gt_product_add_output(launch, &at->product, &at->product.c);
}

/* Every block has the same launches for its products. Lines that one at the edge lacks hold
 * whatever was there, and give results that are never read. */
static const char *add_blocks(const gt_split *at, const gt_split_method *method) {
    gt_recipe *recipe = at->recipe;
    gt_product planes = product_of(at, at->block, method->of_block);
    planes.guard = GT_IF_SET;
    planes.flag = at->decision;
    int first = 0, end = 0; /* the first block's products */
    int64_t blocks = 0;
    for (int64_t column = 0; column < at->sides[1]; column += at->block[1]) {
        add_cut(at, method->of_block, &planes.b, 1, column);
        for (int64_t row = 0; row < at->sides[0]; row += at->block[0]) {
            if (column == 0 || at->block[0] < at->sides[0])
                add_cut(at, method->of_block, &planes.a, 0, row);
            for (int i = first; i < end; i++)
                *gt_split_add_launch(at, "", 0) = recipe->launches[i];
            if (blocks++ == 0) {
                first = recipe->launch_count;
                const char *refusal = method->add_products(at, planes);
                if (refusal)
                    return refusal;
                end = recipe->launch_count;
            }
            add_combine(at, method->of_block, &planes.c, row, column);
        }
    }
    recipe->main_launch = first;
    recipe->tiles *= blocks;
    return NULL;
}

/* Whatever workspace it needs lies over the planes, which are done with. */
static const char *add_plain_product(const gt_split *at, const gt_split_method *method) {
    gt_recipe *recipe = at->recipe;
    gt_product plain = at->product;
    int main_launch = recipe->main_launch;
    int64_t tiles = recipe->tiles;
    plain.math = GT_STRICT;
    plain.guard = GT_IF_CLEAR;
    recipe->workspace_bytes = at->planes;
    const char *refusal = method->add_plain(at, &plain);
    recipe->workspace_bytes = gt_max(recipe->workspace_bytes, plain.held_bytes);
    recipe->main_launch = main_launch;
    recipe->tiles = tiles;
    return refusal;
}

static const char *check(const gt_split *at) {
    const gt_product *product = &at->product;
    if (at->caps->arch != 90)
        return "it needs CUDA and sm_90";
    if (product->batch > 1 || product->c.epilogue.gate)
        return "it takes one product, which is not gated";
    if (at->real_k > LONGEST_K || gt_max(product->m, product->n) > LONGEST_SIDE)
        return "a size is too long for 32 bits";
    return gt_check_summation(product, at->caps, GT_SUMS_OTHERWISE);
}

static void lay_out_workspace(gt_split *at, int64_t planes_bytes) {
    gt_recipe *recipe = at->recipe;
    at->decision = gt_workspace_arg(gt_add_workspace(recipe, DECISION_BYTES));
    for (int i = 0; i < 2; i++)
        at->facts[i] = gt_workspace_arg(gt_add_workspace(recipe, at->sides[i] * FACT_BYTES));
    at->planes = gt_add_workspace(recipe, planes_bytes);
    at->product.held_bytes = recipe->workspace_bytes;
    at->product.guard = GT_IF_SET;
    at->product.flag = at->decision;
}

const char *gt_split_build(const gt_split_method *method, const gt_problem *problem,
                           const gt_caps *caps, const int *values, gt_recipe *recipe) {
    int parts = gt_dtype_is_complex(gt_problem_dtype(problem)) ? 2 : 1;
    if (problem->field[MATMUL_MATH] != GT_SPLIT ||
        gt_element_bytes(problem) != parts * method->real_bytes)
        return method->real_bytes == 4 ? "it is for math split, in f32 and c64"
                                       : "it is for math split, in f64 and c128";
    gt_split at = {.product = gt_matmul_start_recipe(problem, caps, recipe),
                   .caps = caps,
                   .values = values,
                   .recipe = recipe};
    const gt_product *product = &at.product;
    at.sides[0] = product->m;
    at.sides[1] = product->n * parts;
    at.padded[0] = at.sides[0];
    at.padded[1] = gt_round_up(at.sides[1], SPLIT_RUN);
    at.real_k = product->k * parts;
    const char *refusal = check(&at);
    if (refusal)
        return refusal;
    int64_t planes_bytes = choose_blocks(&at, method);
    if (planes_bytes == 0)
        return "the planes would take too much memory";
    lay_out_workspace(&at, planes_bytes);

    at.program = gt_product_add_program(recipe, product, &product->c, method->sources);
    gt_define_moduli(recipe, method->of_block.result_bytes == 1 ? method->of_block.count : 0);
    gt_define(recipe, "PLACE_REALS", method->of_block.reals);
    gt_define(recipe, "COMBINED_ROWS", COMBINED_ROWS);
    gt_define(recipe, "DECISION_BYTES", DECISION_BYTES);
    gt_define(recipe, "KEEPS_MAGNITUDES", method->of_guard.result_count);
    gt_define(recipe, "C_WIDTH", gt_gemm_output_width(recipe, product, &product->c));
    if ((refusal = add_guard(&at, method)) || (refusal = add_blocks(&at, method)))
        return refusal;
    return add_plain_product(&at, method);
}
