#include "separable.h"

#include "sources.h"

static const gt_param params[] = {GT_PARAM("items", 1, 64, 128, 256)};

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int table[][1] = {{256}, {64}, {1}};
    (void)problem, (void)caps;
    return GT_SUGGEST_FROM(table, number, values);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    static const char *const entries[] = {"separable_vertical", "separable_horizontal"};
    (void)caps;
    gt_layer layer = gt_separable_layer(problem);
    int64_t rows = layer.batch * layer.rows.out;
    const int64_t counts[] = {gt_mul(rows, layer.columns.size), rows * layer.columns.out};
    int64_t between = gt_add_workspace(recipe, gt_mul(counts[0], gt_element_bytes(problem)));
    int program = gt_add_program(recipe, problem, gt_source_separable_two_pass);
    gt_define_params(recipe, params, GT_COUNT(params), values);
    for (int pass = 0; pass < 2; pass++) {
        gt_launch *launch = gt_add_launch(recipe, program, entries[pass],
                                          gt_ceil_div(counts[pass], values[0]), values[0]);
        gt_separable_add_arguments(launch, &layer, GT_ARG_LONG);
        GT_ARGUMENTS(launch, gt_workspace_arg(between), gt_long(counts[pass]));
    }
    return NULL;
}

const gt_variant gt_separable_two_pass = {
    "two-pass", GT_NAIVE, gt_source_separable_two_pass, params, GT_COUNT(params), suggest, build};
