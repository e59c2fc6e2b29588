#include "tiles.h"

#include "sources.h"

enum { STAGES = TILE_PARAM_COUNT, PARAM_COUNT };

static const gt_param params[] = {TILE_PARAMS, [STAGES] = GT_PARAM("stages", 2, 3, 4)};

static const char *const sources[] = {gt_source_matmul_common, gt_source_matmul_tiles,
                                      gt_source_matmul_pipelined, NULL};

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    values[STAGES] = 3;
    return gt_tiles_suggest(problem, caps, number, values);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    if (caps->arch < 80)
        return "it needs CUDA and sm_80 or later";
    gt_tile_kernel kernel = {sources, "matmul_pipelined", values[STAGES], false};
    return gt_tiles_build(&kernel, problem, caps, values, recipe);
}

const gt_variant gt_matmul_pipelined = {"pipelined", GT_FOR_GPUS, sources, params,
                                        PARAM_COUNT, suggest,     build};
