/* From a matmul problem to the product that its kernels see. */
#include "matmul.h"

static gt_gemm_operand gemm_operand(const gt_problem *problem, int operand, bool k_major) {
    return (gt_gemm_operand){.index = operand,
                             .k_major = k_major,
                             .aligned = gt_operand_is_aligned(problem, operand),
                             .conjugate = problem->field[MATMUL_CONJ_A + operand],
                             .ld = problem->field[MATMUL_LDA + operand],
                             .stride = problem->field[MATMUL_STRIDE_A + operand]};
}

gt_product gt_matmul_product(const gt_problem *problem) {
    const int64_t *field = problem->field;
    bool swap = field[MATMUL_LAYOUT] == MATMUL_COL_MAJOR;
    int left = swap ? MATMUL_B : MATMUL_A;
    int right = swap ? MATMUL_A : MATMUL_B;
    gt_bias bias = swap ? GT_BIAS_BY_ROW : GT_BIAS_BY_COLUMN;
    gt_gate gate = swap ? GT_GATED_BY_ROW : GT_GATED_BY_COLUMN;
    return (gt_product){
        .problem = problem,
        .math = (gt_math)field[MATMUL_MATH],
        .m = swap ? gt_matmul_weights(problem) : field[MATMUL_M],
        .n = swap ? field[MATMUL_M] : gt_matmul_weights(problem),
        .k = field[MATMUL_K],
        .batch = field[MATMUL_BATCH],
        .a = gemm_operand(problem, left, !field[MATMUL_TRANS_A + left]),
        .b = gemm_operand(problem, right, field[MATMUL_TRANS_A + right]),
        .c = {.start = gt_operand_arg(MATMUL_C),
              .alpha = gt_scalar_arg(MATMUL_ALPHA),
              .beta = gt_scalar_arg(MATMUL_BETA),
              .element_bytes = gt_dtype_bytes(problem->operand[MATMUL_C].dtype),
              .aligned = gt_operand_is_aligned(problem, MATMUL_C),
              .ld = field[MATMUL_LDC],
              .stride = field[MATMUL_STRIDE_C],
              .count = field[MATMUL_BATCH],
              .epilogue = {.bias = field[MATMUL_HAS_BIAS] ? bias : GT_NO_BIAS,
                           .activation = field[MATMUL_ACTIVATION],
                           .has_residual = field[MATMUL_HAS_RESIDUAL],
                           .gate = field[MATMUL_GATED] ? gate : GT_UNGATED}},
    };
}

/* With alpha = 0 or k = 0 the operands are not read. */
void gt_matmul_finish_recipe(const gt_problem *problem, const gt_caps *caps, gt_recipe *recipe) {
    gt_product product = gt_matmul_product(problem);
    gt_product_add_scaling(recipe, &product, caps)->condition =
        problem->flops > 0 ? GT_IF_NO_ALPHA : GT_ALWAYS;
    if (product.c.epilogue.has_residual)
        gt_align_residual(problem, recipe);
}
