/* From a matmul problem to the product that its kernels see. */
#include "matmul.h"

/* The batch's strides as kernels see them. An inner batch of one has only the outer. */
static int64_t stride_of(const gt_problem *problem, int operand) {
    const int64_t *field = problem->field;
    bool is_outer = field[MATMUL_BATCH] == 1 && field[MATMUL_OUTER_BATCH] > 1;
    return field[(is_outer ? MATMUL_OUTER_STRIDE_A : MATMUL_STRIDE_A) + operand];
}

/* Two levels are one where each run of matrices goes on from the one before. */
static int64_t inner_batch_of(const gt_problem *problem) {
    const int64_t *field = problem->field;
    if (field[MATMUL_BATCH] < 2 || field[MATMUL_OUTER_BATCH] < 2)
        return 0;
    for (int operand = MATMUL_A; operand <= MATMUL_C; operand++)
        if (field[MATMUL_OUTER_STRIDE_A + operand] !=
            gt_mul(field[MATMUL_BATCH], field[MATMUL_STRIDE_A + operand]))
            return field[MATMUL_BATCH];
    return 0;
}

static int64_t outer_stride_of(const gt_problem *problem, int operand) {
    return inner_batch_of(problem) ? problem->field[MATMUL_OUTER_STRIDE_A + operand] : 0;
}

static gt_storage storage_of(const gt_problem *problem, int operand) {
    gt_format format = gt_matmul_format(problem, operand);
    gt_scale_operands found = gt_matmul_scale_operands(problem);
    return format != GT_AS_I4 ? (gt_storage){.format = format}
                              : (gt_storage){format, (int)problem->field[MATMUL_GROUP_SIZE],
                                             found.scales[operand], found.zero_points};
}

static gt_scales scales_of(const gt_problem *problem, int operand) {
    return (gt_scales){(gt_scaling)problem->field[MATMUL_SCALE_A + operand],
                       gt_matmul_scale_operands(problem).scales[operand]};
}

static gt_gemm_operand gemm_operand(const gt_problem *problem, int operand, bool k_major) {
    return (gt_gemm_operand){.start = gt_operand_arg(operand),
                             .k_major = k_major,
                             .aligned = gt_operand_is_aligned(problem, operand),
                             .conjugate = problem->field[MATMUL_CONJ_A + operand],
                             .ld = problem->field[MATMUL_LDA + operand],
                             .stride = stride_of(problem, operand),
                             .outer_stride = outer_stride_of(problem, operand),
                             .storage = storage_of(problem, operand)};
}

int gt_matmul_parts(const gt_problem *problem, gt_part parts[static GT_MOST_PARTS]) {
    int64_t n2 = problem->field[MATMUL_N2];
    int64_t n3 = problem->field[MATMUL_N3];
    int64_t n1 = gt_matmul_weights(problem) - n2 - n3;
    int b2 = MATMUL_BIAS + (int)problem->field[MATMUL_HAS_BIAS];
    parts[0] = (gt_part){MATMUL_B, 0, n1};
    parts[1] = (gt_part){b2, n1, n2};
    parts[2] = (gt_part){b2 + 1, n1 + n2, n3};
    return 1 + (n2 > 0) + (n3 > 0);
}

gt_product gt_matmul_product(const gt_problem *problem) {
    const int64_t *field = problem->field;
    bool swap = field[MATMUL_LAYOUT] == MATMUL_COL_MAJOR;
    int left = swap ? MATMUL_B : MATMUL_A;
    int right = swap ? MATMUL_A : MATMUL_B;
    gt_bias bias = swap ? GT_BIAS_BY_ROW : GT_BIAS_BY_COLUMN;
    gt_gate gate = swap ? GT_GATED_BY_ROW : GT_GATED_BY_COLUMN;
    int64_t batch = gt_mul(field[MATMUL_BATCH], field[MATMUL_OUTER_BATCH]);
    gt_product product = {
        .problem = problem,
        /* In the other types, splitting is a variant of its own. */
        .math = gt_problem_dtype(problem) == GT_F32 ? (gt_math)field[MATMUL_MATH] : GT_STRICT,
        .m = swap ? gt_matmul_weights(problem) : field[MATMUL_M],
        .n = swap ? field[MATMUL_M] : gt_matmul_weights(problem),
        .k = field[MATMUL_K],
        .batch = batch,
        .inner_batch = inner_batch_of(problem),
        .is_invariant = field[MATMUL_BATCH_INVARIANT],
        .a = gemm_operand(problem, left, !field[MATMUL_TRANS_A + left]),
        .b = gemm_operand(problem, right, field[MATMUL_TRANS_A + right]),
        .c = {.start = gt_operand_arg(MATMUL_C),
              .alpha = gt_scalar_arg(MATMUL_ALPHA),
              .beta = gt_scalar_arg(MATMUL_BETA),
              .element_bytes = gt_dtype_bytes(problem->operand[MATMUL_C].dtype),
              .aligned = gt_operand_is_aligned(problem, MATMUL_C),
              .ld = field[MATMUL_LDC],
              .stride = stride_of(problem, MATMUL_C),
              .count = batch,
              .inner_batch = inner_batch_of(problem),
              .outer_stride = outer_stride_of(problem, MATMUL_C),
              .epilogue = {.row_scales = scales_of(problem, left),
                           .column_scales = scales_of(problem, right),
                           .bias = field[MATMUL_HAS_BIAS] ? bias : GT_NO_BIAS,
                           .activation = field[MATMUL_ACTIVATION],
                           .has_residual = field[MATMUL_HAS_RESIDUAL],
                           .gate = field[MATMUL_GATED] ? gate : GT_UNGATED}},
    };
    if (field[MATMUL_N2])
        product.part_count = gt_matmul_parts(problem, product.parts);
    return product;
}

gt_product gt_matmul_start_recipe(const gt_problem *problem, const gt_caps *caps,
                                  gt_recipe *recipe) {
    gt_product product = gt_matmul_product(problem);
    return gt_product_unpack(recipe, &product, caps);
}

/* With alpha = 0 or k = 0 the operands are not read. */
void gt_matmul_finish_recipe(const gt_problem *problem, const gt_caps *caps, gt_recipe *recipe) {
    gt_product product = gt_matmul_product(problem);
    gt_product_add_scaling(recipe, &product, caps)->condition =
        problem->flops > 0 ? GT_IF_NO_ALPHA : GT_ALWAYS;
    if (product.c.epilogue.has_residual)
        gt_align_residual(problem, recipe);
}
