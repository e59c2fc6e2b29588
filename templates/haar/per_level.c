#include "haar.h"

#include "sources.h"

enum { GROUP_HEIGHT, GROUP_WIDTH, PARAM_COUNT };

static const gt_param params[] = {
    [GROUP_HEIGHT] = GT_PARAM("group_height", 1, 2, 4, 8),
    [GROUP_WIDTH] = GT_PARAM("group_width", 1, 32, 64, 128, 256),
};

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int tables[2][3][PARAM_COUNT] = {{{1, 256}, {1, 64}, {1, 1}},
                                                  {{4, 64}, {2, 32}, {1, 1}}};
    (void)caps;
    return GT_SUGGEST_FROM(tables[problem->field[HAAR_DIMS] - 1], number, values);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    (void)caps;
    if (problem->field[HAAR_DIMS] == 1 && values[GROUP_HEIGHT] > 1)
        return "the signal has only one row";
    int program = gt_haar_add_program(recipe, problem, gt_source_haar_per_level);
    gt_define_params(recipe, params, PARAM_COUNT, values);
    gt_haar_add_passes(recipe, problem,
                       &(gt_haar_tiling){.program = program,
                                         .entry = "haar_per_level",
                                         .items = values[GROUP_HEIGHT] * values[GROUP_WIDTH],
                                         .tile_height = 2 * values[GROUP_HEIGHT],
                                         .tile_width = 2 * values[GROUP_WIDTH],
                                         .least_levels = 1,
                                         .most_levels = 1},
                       NULL);
    return NULL;
}

const gt_variant gt_haar_per_level = {
    "per-level", GT_NAIVE, gt_source_haar_per_level, params, PARAM_COUNT, suggest, build};
