/* The parts of a recipe that all matmul variants share. */
#include "matmul.h"

#include "sources.h"

#define LARGEST_SLICES (INT64_C(64) << 20)

static gt_factor factor(const gt_problem *problem, int operand, bool k_major) {
    return (gt_factor){operand, k_major, problem->field[MATMUL_CONJ_A + operand],
                       problem->field[MATMUL_LDA + operand],
                       problem->field[MATMUL_STRIDE_A + operand]};
}

gt_product gt_matmul_product(const gt_problem *problem) {
    const int64_t *field = problem->field;
    bool swap = field[MATMUL_LAYOUT] == MATMUL_COL_MAJOR;
    int left = swap ? MATMUL_B : MATMUL_A;
    int right = swap ? MATMUL_A : MATMUL_B;
    return (gt_product){
        .m = field[swap ? MATMUL_N : MATMUL_M],
        .n = field[swap ? MATMUL_M : MATMUL_N],
        .k = field[MATMUL_K],
        .batch = field[MATMUL_BATCH],
        .a = factor(problem, left, !field[MATMUL_TRANS_A + left]),
        .b = factor(problem, right, field[MATMUL_TRANS_A + right]),
        .ldc = field[MATMUL_LDC],
        .stride_c = field[MATMUL_STRIDE_C],
    };
}

int64_t gt_matmul_block_count(const gt_product *product, int block_m, int block_n) {
    return product->batch * gt_ceil_div(product->m, block_m) * gt_ceil_div(product->n, block_n);
}

void gt_matmul_define_results(gt_recipe *recipe, const gt_problem *problem, bool writes_slices) {
    gt_product product = gt_matmul_product(problem);
    gt_define(recipe, "A_CONJUGATE", product.a.conjugate);
    gt_define(recipe, "B_CONJUGATE", product.b.conjugate);
    gt_define(recipe, "KEEPS_SUMS", writes_slices && gt_dtype_is_half(gt_problem_dtype(problem)));
}

int gt_matmul_add_program(gt_recipe *recipe, const gt_problem *problem, const char *const *sources,
                          bool writes_slices) {
    gt_product product = gt_matmul_product(problem);
    int program = gt_add_program(recipe, problem, sources);
    gt_define(recipe, "A_K_MAJOR", product.a.k_major);
    gt_define(recipe, "B_K_MAJOR", product.b.k_major);
    gt_matmul_define_results(recipe, problem, writes_slices);
    return program;
}

void gt_matmul_add_factors(gt_launch *launch, const gt_product *product) {
    const gt_factor *a = &product->a;
    const gt_factor *b = &product->b;
    launch->condition = GT_IF_ALPHA;
    GT_ARGUMENTS(launch, gt_long(product->m), gt_long(product->n), gt_long(product->k),
                 gt_operand(a->operand), gt_long(a->ld), gt_long(a->stride), gt_operand(b->operand),
                 gt_long(b->ld), gt_long(b->stride));
}

void gt_matmul_add_result(gt_launch *launch, const gt_product *product) {
    GT_ARGUMENTS(launch, gt_scalar(MATMUL_ALPHA), gt_scalar(MATMUL_BETA), gt_operand(MATMUL_C),
                 gt_long(product->ldc), gt_long(product->stride_c));
}

static gt_launch *add_reduce_launch(gt_recipe *recipe, const gt_problem *problem,
                                    const gt_caps *caps, gt_argument slices, int count) {
    static const char *const sources[] = {gt_source_matmul_common, gt_source_matmul_reduce, NULL};
    gt_product product = gt_matmul_product(problem);
    int items = (int)gt_min(128, caps->group_items);
    int program = recipe->program_count - 1;
    if (program < 0 || recipe->programs[program].sources != sources) {
        program = gt_add_program(recipe, problem, sources);
        gt_define(recipe, "ITEMS", items);
    }
    int64_t total = product.batch * product.m * product.n;
    int64_t groups = gt_min(gt_ceil_div(total, items), 1 << 24);
    gt_launch *launch = gt_add_launch(recipe, program, "matmul_reduce", groups, items);
    GT_ARGUMENTS(launch, gt_long(product.m), gt_long(product.n), gt_long(total), slices,
                 gt_int(count));
    gt_matmul_add_result(launch, &product);
    return launch;
}

bool gt_matmul_slices_fit(const gt_problem *problem, int count) {
    return gt_view_count(&problem->operand[MATMUL_C]) * count * gt_sum_bytes(problem) <=
           LARGEST_SLICES;
}

gt_matmul_result gt_matmul_add_slices(gt_recipe *recipe, gt_launch *launch,
                                      const gt_problem *problem, const gt_caps *caps, int count) {
    gt_product product = gt_matmul_product(problem);
    if (count == 0) {
        gt_matmul_add_result(launch, &product);
        return (gt_matmul_result){gt_operand(MATMUL_C), gt_element_bytes(problem), product.ldc,
                                  product.stride_c, product.batch};
    }
    gt_matmul_result slices = {.element_bytes = gt_sum_bytes(problem),
                               .ld = product.n,
                               .stride = product.m * product.n,
                               .count = product.batch * count};
    slices.start =
        gt_workspace(gt_add_workspace(recipe, slices.count * slices.stride * slices.element_bytes));
    GT_ARGUMENTS(launch, gt_element_value(1), gt_element_value(0), slices.start, gt_long(slices.ld),
                 gt_long(slices.stride));
    add_reduce_launch(recipe, problem, caps, slices.start, count)->condition = GT_IF_ALPHA;
    return slices;
}

/* With alpha = 0 or k = 0 the factors are not read, and C = beta C: a sum of no slices. */
void gt_matmul_finish_recipe(const gt_problem *problem, const gt_caps *caps, gt_recipe *recipe) {
    add_reduce_launch(recipe, problem, caps, gt_operand(MATMUL_C), 0)->condition =
        problem->flops > 0 ? GT_IF_NO_ALPHA : GT_ALWAYS;
}
