#include "product.h"

#include "sources.h"

enum { JOIN_RUN = 8 };

gt_product gt_product_join(gt_recipe *recipe, const gt_product *product, const gt_caps *caps) {
    gt_product joined = *product;
    if (product->part_count == 0)
        return joined;
    int64_t bytes = product->n * product->k * gt_element_bytes(product->problem);
    joined.b.start = gt_workspace_arg(gt_add_workspace(recipe, bytes));
    joined.b.ld = product->k;
    joined.part_count = 0;

    int items = (int)gt_min(128, caps->group_items);
    gt_add_program(recipe, product->problem, gt_source_gemm_join);
    gt_define(recipe, "ITEMS", items);
    gt_define(recipe, "RUN", JOIN_RUN);
    for (int i = 0; i < product->part_count; i++) {
        const gt_part *part = &product->parts[i];
        int64_t groups = part->lines * gt_ceil_div(product->k, items * JOIN_RUN);
        GT_ARGUMENTS(gt_product_add_launch(recipe, product, "matmul_join", groups, items),
                     gt_long(product->k), gt_operand_arg(part->operand), gt_long(product->b.ld),
                     joined.b.start, gt_long(part->first_line));
    }
    recipe->main_launch = recipe->launch_count;
    return joined;
}
