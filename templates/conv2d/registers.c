#include "tiles.h"

#include "sources.h"

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int table[][TILE_PARAM_COUNT] = {
        {4, 64, 4, 1, 9, 64},  {1, 128, 4, 1, 9, 64}, {4, 32, 8, 1, 9, 96},
        {1, 128, 8, 1, 9, 64}, {2, 64, 8, 1, 4, 128}, {1, 32, 1, 1, 1, 64},
    };
    /* Under a tall filter, the first two would read more halo than tile. */
    gt_layer layer = gt_conv2d_layer(problem);
    int first = layer.rows.filter > 5 ? 2 : 0;
    return gt_conv2d_suggest_tiles(problem, caps, table + first, GT_COUNT(table) - first, number,
                                   values);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    gt_layer layer = gt_conv2d_layer(problem);
    gt_conv_tiling tiling;
    if (values[GROUP_COLUMNS] < 16)
        return "so narrow a group reads memory poorly";
    const char *refusal =
        gt_conv2d_add_tiles(recipe, problem, caps, gt_source_conv2d_registers, values, &tiling);
    if (refusal)
        return refusal;
    int64_t down = gt_ceil_div(tiling.down, values[GROUP_ROWS]);
    int64_t stacks = gt_mul(tiling.planes, down * tiling.across);
    if (stacks > INT32_MAX)
        return "there are too many tiles for 32-bit indices";

    gt_launch *launch = gt_add_launch(recipe, tiling.program, "conv2d_registers",
                                      gt_ceil_div(stacks, values[GROUP_COLUMNS]),
                                      values[GROUP_ROWS] * values[GROUP_COLUMNS]);
    launch->is_dependent = true;
    gt_conv2d_add_layer(launch, &layer, GT_ARG_INT);
    GT_ARGUMENTS(launch, gt_int(tiling.across), gt_int(down));
    return NULL;
}

const gt_variant gt_conv2d_registers = {
    "registers", GT_FOR_GPUS, gt_source_conv2d_registers, gt_conv2d_tile_params, TILE_PARAM_COUNT,
    suggest,     build};
