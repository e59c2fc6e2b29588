#include "conv2d.h"

#include "sources.h"

enum { TILE_ROWS, TILE_VECTORS, TILES_DOWN, TILES_ACROSS, PARAM_COUNT };

static const gt_param params[] = {
    [TILE_ROWS] = GT_PARAM("tile_rows", 1, 2, 3, 4, 6, 8),
    [TILE_VECTORS] = GT_PARAM("tile_vectors", 1, 2, 4, 8),
    [TILES_DOWN] = GT_PARAM("tiles_down", 1, 2, 4, 8, 16, 32),
    [TILES_ACROSS] = GT_PARAM("tiles_across", 2, 8, 16, 32, 64, 128, 256),
};

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int table[][PARAM_COUNT] = {
        {4, 2, 8, 128}, {2, 4, 16, 32}, {6, 1, 4, 256}, {4, 2, 8, 16}, {1, 2, 4, 2},
    };
    (void)problem, (void)caps;
    return GT_SUGGEST_FROM(table, number, values);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    gt_layer layer = gt_conv2d_layer(problem);
    const char *refusal = gt_conv2d_check_indices(&layer);
    if (refusal)
        return refusal;
    if (gt_dtype_is_half(gt_problem_dtype(problem)) && layer.fan_in > 1)
        return "sums rest in Y between channels, and halves may be rounded only once";
    int vectors = values[TILE_ROWS] * values[TILE_VECTORS];
    if (vectors > 16)
        return "the tile does not fit in registers";
    if (vectors * layer.rows.filter > 1024)
        return "the unrolled tile would be too long";

    int lanes = (int)gt_min(64, gt_max(16, caps->vector_bytes)) / gt_sum_bytes(problem);
    int rows = values[TILES_DOWN] * values[TILE_ROWS];
    int columns = values[TILES_ACROSS] * values[TILE_VECTORS] * lanes;
    int64_t halo = (layer.columns.filter - 1) * layer.columns.dilation / layer.columns.stride;
    int64_t pitch = layer.columns.stride * (columns + gt_round_up(halo, lanes));
    int64_t groups = layer.batch * layer.out_channels * gt_ceil_div(layer.rows.out, rows) *
                     gt_ceil_div(layer.columns.out, columns);
    int program = gt_conv2d_add_fixed_program(recipe, problem, gt_source_conv2d_cpu);
    gt_define_params(recipe, params, PARAM_COUNT, values);
    gt_define(recipe, "LANES", lanes);
    gt_launch *launch = gt_add_launch(recipe, program, "conv2d_cpu", groups, 1);
    launch->shared_bytes = (gt_conv_span(&layer.rows, rows, layer.rows.filter) * pitch +
                            layer.rows.filter * layer.columns.filter) *
                           gt_sum_bytes(problem);
    gt_conv2d_add_layer(launch, &layer, GT_ARG_INT);
    GT_ARGUMENTS(launch, gt_int(layer.border), gt_int(layer.flip));
    return NULL;
}

const gt_variant gt_conv2d_cpu = {"cpu",   GT_FOR_CPUS, gt_source_conv2d_cpu, params, PARAM_COUNT,
                                  suggest, build};
