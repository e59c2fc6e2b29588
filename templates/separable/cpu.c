#include "separable.h"

#include "sources.h"

enum { LANES, VECTORS, TILE_HEIGHT, TILE_WIDTH, PARAM_COUNT };
enum { MOST_TAPS = 1024 };

static const gt_param params[] = {
    [LANES] = GT_PARAM("lanes", 4, 8, 16),
    [VECTORS] = GT_PARAM("vectors", 2, 4, 8),
    [TILE_HEIGHT] = GT_PARAM("tile_height", 16, 64, 256),
    [TILE_WIDTH] = GT_PARAM("tile_width", 256, 512, 1024, 2048),
};

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    values[LANES] = (int)gt_max(4, gt_min(16, caps->vector_bytes / gt_element_bytes(problem)));
    values[VECTORS] = values[LANES] == 16 ? 4 : 8;
    values[TILE_HEIGHT] = 64;
    values[TILE_WIDTH] = 1024;
    return number == 0;
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    (void)caps;
    gt_layer layer = gt_separable_layer(problem);
    if (layer.columns.filter > MOST_TAPS)
        return "the filter is too wide";
    int program = gt_add_program(recipe, problem, gt_source_separable_cpu);
    gt_define_params(recipe, params, PARAM_COUNT, values);
    gt_define(recipe, "MOST_TAPS", MOST_TAPS);
    int64_t groups = layer.batch * gt_ceil_div(layer.rows.out, values[TILE_HEIGHT]) *
                     gt_ceil_div(layer.columns.out, values[TILE_WIDTH]);
    gt_launch *launch = gt_add_launch(recipe, program, "separable_cpu", groups, 1);
    launch->shared_bytes = (values[TILE_WIDTH] + MOST_TAPS) * gt_element_bytes(problem);
    gt_separable_add_arguments(launch, &layer, GT_ARG_LONG);
    return NULL;
}

const gt_variant gt_separable_cpu = {
    "cpu", GT_FOR_CPUS, gt_source_separable_cpu, params, PARAM_COUNT, suggest, build};
