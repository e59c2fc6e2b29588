#include "matmul.h"

#include "sources.h"

#include <math.h>
#include <string.h>

/* `items` and `depth` are the most that a group, and a step along k, may have. */
enum { TILE_M, TILE_N, ITEMS, DEPTH, PARAM_COUNT };

enum { MOST_REGISTERS = 232, MOST_HELD_WORDS = 64, MOST_UNROLLED = 1700, GUESSES = 3 };

static const gt_param params[] = {
    [TILE_M] = GT_PARAM("tile_m", 2, 3, 4, 5, 6, 8, 10, 12, 16, 20),
    [TILE_N] = GT_PARAM("tile_n", 2, 3, 4, 5, 6, 8, 10, 12, 16, 20),
    [ITEMS] = GT_PARAM("items", 64, 128, 256),
    [DEPTH] = GT_PARAM("depth", 8, 12, 16, 20, 32),
};

/* One operand's step in shared memory: see batched.cl. */
typedef struct {
    int64_t tiles, lines, length, pitch;
    int run;
} step_layout;

typedef struct {
    step_layout a, b;
    int64_t steps, block_k, matrices, items, held_words, registers;
} group_layout;

static step_layout lay_out_step(const gt_gemm_operand *operand, int64_t side, int tile,
                                int64_t block_k, int vector) {
    step_layout step = {.tiles = gt_ceil_div(side, tile),
                        .run = !operand->k_major && tile % vector == 0 ? vector : 1};
    step.lines = operand->k_major ? step.tiles * tile : block_k;
    step.length = operand->k_major ? block_k : gt_round_up(step.tiles * tile, vector);
    /* An odd number of vectors puts neighbouring lines in different banks. */
    step.pitch = operand->k_major ? (block_k / vector | 1) * vector : step.length;
    return step;
}

/* How much of a step each item copies, in accesses of `width`. */
static int64_t held_elements(const step_layout *step, const group_layout *group, int width) {
    int64_t at_once = group->items / (step->length / width);
    return at_once ? gt_ceil_div(group->matrices * step->lines, at_once) * width : INT32_MAX;
}

static const char *check_sizes(const gt_product *product) {
    if (product->batch > INT32_MAX || gt_max(product->m, product->n) > 256)
        return "it is for small matrices";
    if (product->inner_batch)
        return "it takes only one level of batch strides";
    int64_t distance =
        gt_max(gt_max(product->a.ld, product->a.stride), gt_max(product->b.ld, product->b.stride));
    return gt_max(distance, product->k) > INT32_MAX / 1024 ? "a size is too long for 32 bits"
                                                           : NULL;
}

static const char *lay_out(const gt_product *product, const int *values, group_layout *group) {
    int vector = gt_vector_length(product->problem);
    int words = gt_sum_bytes(product->problem) / 4;
    if (values[TILE_M] > product->m + 1 || values[TILE_N] > product->n + 1)
        return "the tile is mostly padding";
    group->steps = gt_ceil_div(product->k, values[DEPTH]);
    group->block_k = gt_round_up(gt_ceil_div(product->k, group->steps), vector);
    group->a = lay_out_step(&product->a, product->m, values[TILE_M], group->block_k, vector);
    group->b = lay_out_step(&product->b, product->n, values[TILE_N], group->block_k, vector);
    int64_t tiles = group->a.tiles * group->b.tiles;
    if (tiles > values[ITEMS])
        return "a matrix has more tiles than the group has items";
    group->matrices = values[ITEMS] / tiles;
    group->items = gt_round_up(group->matrices * tiles, 32);
    group->held_words = (held_elements(&group->a, group, product->a.aligned ? vector : 1) +
                         held_elements(&group->b, group, product->b.aligned ? vector : 1)) *
                        words;
    if (group->held_words > MOST_HELD_WORDS)
        return "a step has too many elements for each item";
    group->registers = (values[TILE_M] * values[TILE_N] + vector * (values[TILE_N] + 2)) * words +
                       group->held_words + 28;
    return group->registers > MOST_REGISTERS ? "the tile does not fit in registers" : NULL;
}

/* A rough time in cycles, from the instructions of one item: they share the device's issue slots,
 * and each item's own come one after another. */
static double estimate(const gt_product *product, const gt_caps *caps, const int *values) {
    group_layout group;
    if (lay_out(product, values, &group) || (product->k <= 32 && group.steps > 1))
        return INFINITY;
    int sums = values[TILE_M] * values[TILE_N];
    double loads = values[TILE_M] * (product->a.k_major || group.a.run > 1 ? 1.5 : 4) +
                   values[TILE_N] * (product->b.k_major || group.b.run > 1 ? 1.5 : 4);
    double per_move = product->a.aligned && product->b.aligned ? 3 : 10;
    double step = (double)group.block_k * (sums + loads) + per_move * (double)group.held_words + 60;
    double instructions = (double)group.steps * step + per_move * sums;
    double items = (double)(gt_ceil_div(product->batch, group.matrices) * group.items);
    double crowding = 1 + (double)group.registers / 300;
    return instructions * (crowding * items / (128 * caps->compute_units) + 8);
}

/* The best tile and depth by estimate, for each size of group. */
static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int items[GUESSES] = {128, 256, 64};
    gt_product product = gt_matmul_product(problem);
    if (number >= GUESSES || check_sizes(&product))
        return false;
    int sides = params[TILE_M].count;
    double best = INFINITY;
    for (int i = 0; i < sides * sides * params[DEPTH].count; i++) {
        const int trial[PARAM_COUNT] = {params[TILE_M].values[i % sides],
                                        params[TILE_N].values[i / sides % sides], items[number],
                                        params[DEPTH].values[i / sides / sides]};
        double time = estimate(&product, caps, trial);
        if (i == 0 || time < best) {
            best = time;
            memcpy(values, trial, sizeof trial);
        }
    }
    return true;
}

static void define_step(gt_recipe *recipe, const step_layout *step, const char *const names[5]) {
    const int64_t values[] = {step->tiles, step->lines, step->length, step->pitch, step->run};
    for (int i = 0; i < GT_COUNT(values); i++)
        gt_define(recipe, names[i], values[i]);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    gt_product product = gt_matmul_start_recipe(problem, caps, recipe);
    group_layout group;
    const char *refusal = check_sizes(&product);
    if (refusal || (refusal = gt_check_summation(&product, caps, GT_SUMS_IN_TURN)) ||
        (refusal = lay_out(&product, values, &group)))
        return refusal;
    int64_t terms = group.block_k * values[TILE_M] * values[TILE_N] *
                    (gt_dtype_is_complex(gt_problem_dtype(problem)) ? 4 : 1);

    gt_gemm_output result = gt_product_slices(recipe, &product, 0);
    gt_product_add_program(recipe, &product, &result, gt_source_matmul_batched);
    gt_define_params(recipe, params, ITEMS, values);
    define_step(recipe, &group.a,
                (const char *[]){"DOWN", "A_LINES", "A_LENGTH", "A_PITCH", "A_RUN"});
    define_step(recipe, &group.b,
                (const char *[]){"ACROSS", "B_LINES", "B_LENGTH", "B_PITCH", "B_RUN"});
    gt_define(recipe, "ITEMS", group.items);
    gt_define(recipe, "MATRICES", group.matrices);
    gt_define(recipe, "BLOCK_K", group.block_k);
    gt_define(recipe, "ONE_STEP", group.steps == 1);
    gt_define(recipe, "K_UNROLL", terms <= MOST_UNROLLED ? group.block_k : 1);
    gt_define(recipe, "RESIDENT", gt_max(1, gt_min(1024, 65536 / group.registers) / group.items));
    gt_define(recipe, "A_WIDTH", gt_gemm_operand_width(recipe, &product, &product.a));
    gt_define(recipe, "B_WIDTH", gt_gemm_operand_width(recipe, &product, &product.b));
    gt_define(recipe, "C_WIDTH",
              group.b.run > 1 ? gt_gemm_output_width(recipe, &product, &result) : 1);

    gt_launch *launch =
        gt_product_add_launch(recipe, &product, "matmul_batched",
                              gt_ceil_div(product.batch, group.matrices), (int)group.items);
    launch->is_dependent = true;
    launch->shared_bytes = group.matrices * gt_sum_bytes(problem) *
                           (group.a.lines * group.a.pitch + group.b.lines * group.b.pitch);
    gt_product_add_operands(launch, &product);
    gt_product_add_output(launch, &product, &result);
    GT_ARGUMENTS(launch, gt_int(product.batch));
    gt_product_add_reduction(recipe, &product, caps, &result);
    return NULL;
}

const gt_variant gt_matmul_batched = {
    "batched", GT_FOR_GPUS, gt_source_matmul_batched, params, PARAM_COUNT, suggest, build};
