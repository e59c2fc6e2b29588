/* What happens to a result between its sum and its store. epilogue.cl is the kernels' side. */
#ifndef GT_EPILOGUE_H
#define GT_EPILOGUE_H

#include "activation.h"
#include "recipe.h"

/* As in epilogue.cl. */
typedef enum { GT_NO_BIAS, GT_BIAS_BY_COLUMN, GT_BIAS_BY_ROW } gt_bias;
typedef enum { GT_UNGATED, GT_GATED_BY_COLUMN, GT_GATED_BY_ROW } gt_gate;
typedef enum { GT_NO_SCALE, GT_SCALE_ALL, GT_SCALE_EACH } gt_scaling;

/* An operand of the problem, in f32, with one value for all rows or columns, or one for each. */
typedef struct {
    gt_scaling scaling;
    int operand;
} gt_scales;

typedef struct {
    gt_scales row_scales, column_scales;
    gt_bias bias;
    gt_activation activation;
    bool has_residual;
    gt_gate gate;
} gt_epilogue;

#define GT_RESIDUAL_FIELD                                                                          \
    { "residual", GT_EPILOGUE, 0, 0, 1, NULL, "add an operand that is laid out as the output" }

/* The output is the third operand. Any bias is the next, and any residual comes last. */
enum { GT_OUTPUT_OPERAND = 2, GT_BIAS_OPERAND };

static inline int gt_residual_operand(const gt_problem *problem) {
    return problem->operand_count - 1;
}

bool gt_has_epilogue(const gt_epilogue *epilogue);

/* For an op's `resolve`: appends the residual to the operands. */
void gt_problem_add_residual(gt_problem *problem);

/* For its `finish_recipe`: kernels read the residual as widely as they write the output. */
void gt_align_residual(const gt_problem *problem, gt_recipe *recipe);

/* For the program added last. */
void gt_define_epilogue(gt_recipe *recipe, const gt_epilogue *epilogue);

#endif
