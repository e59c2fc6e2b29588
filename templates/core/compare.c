#include "compare.h"

#include "sources.h"

void gt_compare_recipe(gt_dtype dtype, const gt_caps *caps, int64_t count, gt_recipe *recipe) {
    int items = caps->is_cpu ? 1 : (int)gt_min(128, caps->group_items);
    int run = caps->is_cpu ? 4096 : 16;
    gt_recipe_init(recipe);
    int program = gt_add_program(recipe, &(gt_problem){.field[GT_FIELD_DTYPE] = dtype},
                                 gt_source_core_compare);
    gt_define(recipe, "ITEMS", items);
    gt_define(recipe, "RUN", run);
    gt_launch *launch =
        gt_add_launch(recipe, program, "compare", gt_ceil_div(count, items * run), items);
    GT_ARGUMENTS(launch, gt_operand_arg(0), gt_operand_arg(1), gt_operand_arg(2), gt_long(count),
                 gt_scalar_arg(0), gt_scalar_arg(1));
}
