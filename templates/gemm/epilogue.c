#include "epilogue.h"

bool gt_has_epilogue(const gt_epilogue *epilogue) {
    return epilogue->bias || epilogue->activation || epilogue->has_residual || epilogue->gate ||
           epilogue->row_scales.scaling || epilogue->column_scales.scaling;
}

void gt_problem_add_residual(gt_problem *problem) {
    gt_operand *residual = &problem->operand[problem->operand_count++];
    *residual = problem->operand[GT_OUTPUT_OPERAND];
    residual->name = "residual";
    residual->access = GT_READ;
    residual->scaled_by = NULL;
}

void gt_align_residual(const gt_problem *problem, gt_recipe *recipe) {
    if (recipe->aligned_operands >> GT_OUTPUT_OPERAND & 1)
        recipe->aligned_operands |= 1U << gt_residual_operand(problem);
}

void gt_define_epilogue(gt_recipe *recipe, const gt_epilogue *epilogue) {
    gt_define(recipe, "ROW_SCALES", epilogue->row_scales.scaling);
    gt_define(recipe, "COLUMN_SCALES", epilogue->column_scales.scaling);
    gt_define(recipe, "BIAS", epilogue->bias);
    gt_define(recipe, "ACTIVATION", epilogue->activation);
    gt_define(recipe, "RESIDUAL", epilogue->has_residual);
    gt_define(recipe, "GATED", epilogue->gate);
}
