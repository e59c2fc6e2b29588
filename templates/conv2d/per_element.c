#include "conv2d.h"

#include "sources.h"

enum { ITEMS, PARAM_COUNT };

static const gt_param params[] = {[ITEMS] = GT_PARAM("items", 1, 32, 64, 128, 256, 512)};

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int table[][PARAM_COUNT] = {{256}, {64}, {1}};
    (void)problem, (void)caps;
    return GT_SUGGEST_FROM(table, number, values);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    (void)caps;
    gt_layer layer = gt_conv2d_layer(problem);
    int program = gt_conv2d_add_program(recipe, problem, gt_source_conv2d_per_element);
    gt_define_params(recipe, params, PARAM_COUNT, values);
    int64_t groups = gt_ceil_div(gt_operand_elements(&problem->operand[CONV_Y]), values[ITEMS]);
    gt_launch *launch = gt_add_launch(recipe, program, "conv2d_per_element", groups, values[ITEMS]);
    gt_conv2d_add_layer(launch, &layer, GT_ARG_LONG);
    GT_ARGUMENTS(launch, gt_long(layer.rows.filter), gt_long(layer.columns.filter),
                 gt_long(layer.rows.stride), gt_long(layer.columns.stride),
                 gt_long(layer.rows.dilation), gt_long(layer.columns.dilation),
                 gt_int(layer.border), gt_int(layer.flip));
    return NULL;
}

const gt_variant gt_conv2d_per_element = {
    "per-element", GT_NAIVE, gt_source_conv2d_per_element, params, PARAM_COUNT, suggest, build};
