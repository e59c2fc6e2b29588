#include "tiles.h"

#include "sources.h"

static const gt_param params[] = {TILE_PARAMS};

static const char *const sources[] = {gt_source_matmul_common, gt_source_matmul_tiles,
                                      gt_source_matmul_tiled, NULL};

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    static const gt_tile_kernel kernel = {sources, "matmul_tiled", 2, true};
    return gt_tiles_build(&kernel, problem, caps, values, recipe);
}

const gt_variant gt_matmul_tiled = {"tiled",          GT_FOR_GPUS,      sources, params,
                                    TILE_PARAM_COUNT, gt_tiles_suggest, build};
