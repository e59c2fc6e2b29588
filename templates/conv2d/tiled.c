#include "tiles.h"

#include "sources.h"

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int table[][TILE_PARAM_COUNT] = {
        {4, 32, 4, 1, 9, 64}, {4, 32, 8, 1, 4, 64}, {4, 32, 6, 1, 4, 64}, {2, 64, 4, 1, 9, 64},
        {8, 16, 8, 1, 4, 64}, {4, 8, 2, 1, 2, 64},  {4, 8, 1, 1, 1, 64},
    };
    /* Under a tall filter, the first would read more halo than tile. */
    int first = gt_conv2d_layer(problem).rows.filter > 5;
    return gt_conv2d_suggest_tiles(problem, caps, table + first, GT_COUNT(table) - first, number,
                                   values);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    gt_layer layer = gt_conv2d_layer(problem);
    gt_conv_tiling tiling;
    if (values[GROUP_COLUMNS] > 64)
        return "so flat a block is mostly halo";
    const char *refusal =
        gt_conv2d_add_tiles(recipe, problem, caps, gt_source_conv2d_tiled, values, &tiling);
    if (refusal)
        return refusal;
    int64_t rows =
        gt_conv_span(&layer.rows, values[GROUP_ROWS] * values[TILE_ROWS], layer.rows.filter);
    int64_t pitch =
        (values[GROUP_COLUMNS] - 1) * tiling.tile_columns * layer.columns.stride + tiling.loaded;
    int64_t weights = layer.rows.filter * gt_round_up(layer.columns.filter, tiling.vector);
    if (pitch > 640)
        return "the block is too wide to copy";

    int64_t down = gt_ceil_div(tiling.down, values[GROUP_ROWS]);
    int64_t across = gt_ceil_div(tiling.across, values[GROUP_COLUMNS]);
    gt_launch *launch =
        gt_add_launch(recipe, tiling.program, "conv2d_tiled", gt_mul(tiling.planes, down * across),
                      values[GROUP_ROWS] * values[GROUP_COLUMNS]);
    launch->shared_bytes = (rows * pitch + weights) * gt_sum_bytes(problem);
    launch->is_dependent = true;
    gt_conv2d_add_layer(launch, &layer, GT_ARG_INT);
    GT_ARGUMENTS(launch, gt_int(across), gt_int(down));
    return NULL;
}

const gt_variant gt_conv2d_tiled = {
    "tiled", GT_FOR_GPUS, gt_source_conv2d_tiled, gt_conv2d_tile_params, TILE_PARAM_COUNT,
    suggest, build};
