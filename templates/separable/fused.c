#include "separable.h"

#include "sources.h"

enum { ITEMS, STEP_ROWS, RUN, RESIDENT, WAVES, PARAM_COUNT };

/* A multiprocessor's registers, the most for one item, and those that hold no sample or weight. */
enum { UNIT_REGISTERS = 65536, MOST_REGISTERS = 255, OTHER_REGISTERS = 16, UNIT_ITEMS = 2048 };

static const gt_param params[] = {
    [ITEMS] = GT_PARAM("items", 64, 128, 192, 256, 384, 512),
    [STEP_ROWS] = GT_PARAM("step_rows", 4, 8, 12, 16, 24, 32),
    [RUN] = GT_PARAM("run", 4, 8, 12, 16),
    [RESIDENT] = GT_PARAM("resident", 1, 2, 3, 4, 6, 8),
    [WAVES] = GT_PARAM("waves", 1, 2, 3, 4, 8),
};

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int table[][PARAM_COUNT] = {
        {256, 16, 8, 3, 1}, {192, 16, 8, 2, 1}, {256, 16, 8, 2, 1}, {256, 8, 8, 2, 1},
        {256, 8, 8, 1, 1},  {128, 8, 4, 2, 1},  {64, 4, 4, 1, 1}};
    (void)problem, (void)caps;
    return GT_SUGGEST_FROM(table, number, values);
}

static const char *check(const gt_problem *problem, const gt_layer *layer, const int *values) {
    int64_t rows = layer->rows.filter, columns = layer->columns.filter;
    if (2 * (columns - 1) + values[RUN] > values[ITEMS])
        return "the strip would be mostly halo";
    int64_t live = rows + values[STEP_ROWS] + gt_max(rows, columns + 2 * values[RUN]);
    int64_t items = values[ITEMS] * values[RESIDENT];
    if (items > UNIT_ITEMS || live * gt_element_bytes(problem) / 4 + OTHER_REGISTERS >
                                  gt_min(MOST_REGISTERS, UNIT_REGISTERS / items))
        return "the samples and weights do not fit in registers";
    return gt_conv2d_check_near_border(layer);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    gt_layer layer = gt_separable_layer(problem);
    const char *refusal = check(problem, &layer, values);
    if (refusal)
        return refusal;
    int program = gt_add_program(recipe, problem, gt_source_separable_fused);
    gt_conv2d_define_filter(recipe, &layer);
    gt_define_params(recipe, params, WAVES, values);
    gt_define(recipe, "STORE_WIDTH", gt_vector_width(recipe, problem, SEPARABLE_Y));

    /* Strips are cut into as many pieces as fill whole waves of groups, but of two steps or
     * more, so that checks on small problems see the window slide. */
    int64_t strip_width = (values[ITEMS] - layer.columns.filter + 1) / values[RUN] * values[RUN];
    int64_t across = gt_ceil_div(layer.columns.out, strip_width);
    int64_t wanted = caps->compute_units * values[RESIDENT] * values[WAVES];
    int64_t pieces = gt_max(1, wanted / (layer.batch * across));
    int64_t strip_rows =
        gt_max(2, gt_ceil_div(layer.rows.out, pieces * values[STEP_ROWS])) * values[STEP_ROWS];
    int64_t down = gt_ceil_div(layer.rows.out, strip_rows);
    gt_launch *launch = gt_add_launch(recipe, program, "separable_fused",
                                      layer.batch * across * down, values[ITEMS]);
    launch->is_dependent = true;
    int vector = gt_vector_length(problem);
    launch->shared_bytes =
        (gt_round_up(layer.rows.filter, vector) + gt_round_up(layer.columns.filter, vector) +
         2 * values[STEP_ROWS] * (values[ITEMS] + vector)) *
        gt_element_bytes(problem);
    gt_separable_add_arguments(launch, &layer, GT_ARG_INT);
    GT_ARGUMENTS(launch, gt_int(across), gt_int(down), gt_int(strip_rows));
    return NULL;
}

const gt_variant gt_separable_fused = {
    "fused", GT_FOR_GPUS, gt_source_separable_fused, params, PARAM_COUNT, suggest, build};
