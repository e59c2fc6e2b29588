#include "conv2d.h"

#include "sources.h"

enum { ITEMS, TILE_ROWS, TILE_COLUMNS, VECTORS, PARAM_COUNT };

static const gt_param params[] = {
    [ITEMS] = GT_PARAM("items", 32, 64, 128, 256),
    [TILE_ROWS] = GT_PARAM("tile_rows", 1, 2, 4, 7, 8),
    [TILE_COLUMNS] = GT_PARAM("tile_columns", 1, 2, 4),
    [VECTORS] = GT_PARAM("vectors", 0, 1), /* whether to take 16 bytes of channels, if aligned */
};

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int table[][PARAM_COUNT] = {
        {128, 4, 2, 1}, {128, 4, 4, 0}, {128, 2, 2, 1}, {128, 8, 2, 0}, {32, 1, 1, 0},
    };
    (void)problem, (void)caps;
    return GT_SUGGEST_FROM(table, number, values);
}

static int channels_at_once(const gt_problem *problem, const gt_layer *layer, const int *values,
                            gt_recipe *recipe) {
    if (!values[VECTORS] || layer->in_channels * gt_element_bytes(problem) % GT_VECTOR_BYTES != 0)
        return 1;
    gt_vector_width(recipe, problem, CONV_W);
    gt_vector_width(recipe, problem, CONV_Y);
    return gt_vector_width(recipe, problem, CONV_X);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    (void)caps;
    gt_layer layer = gt_conv2d_layer(problem);
    if (!layer.channels_last || !gt_layer_is_depthwise(&layer))
        return "it is for depthwise filters on interleaved channels";
    const char *refusal = gt_conv2d_check_near_border(&layer);
    if (refusal)
        return refusal;
    int width = channels_at_once(problem, &layer, values, recipe);
    int outputs = values[TILE_ROWS] * values[TILE_COLUMNS];
    int64_t taps = layer.rows.filter * layer.columns.filter;
    int64_t window = gt_conv_span(&layer.rows, values[TILE_ROWS], layer.rows.filter) *
                     gt_conv_span(&layer.columns, values[TILE_COLUMNS], layer.columns.filter);
    if ((outputs + taps) * width * gt_sum_bytes(problem) / 4 > 180)
        return "the tile and its weights do not fit in registers";
    if (window * outputs > 2048)
        return "the unrolled tile would be too long";
    int64_t down = gt_ceil_div(layer.rows.out, values[TILE_ROWS]);
    int64_t across = gt_ceil_div(layer.columns.out, values[TILE_COLUMNS]);
    int64_t items = layer.batch * down * across * (layer.in_channels / width);
    if (items > INT32_MAX - values[ITEMS])
        return "there are too many tiles for 32-bit indices";

    int program = gt_conv2d_add_fixed_program(recipe, problem, gt_source_conv2d_interleaved);
    gt_define_params(recipe, params, VECTORS, values);
    gt_define(recipe, "WIDTH", width);
    gt_define(recipe, "BORDER", layer.border);
    gt_define(recipe, "FLIP", layer.flip);
    gt_launch *launch = gt_add_launch(recipe, program, "conv2d_interleaved",
                                      gt_ceil_div(items, values[ITEMS]), values[ITEMS]);
    launch->is_dependent = true;
    gt_conv2d_add_layer(launch, &layer, GT_ARG_INT);
    GT_ARGUMENTS(launch, gt_int(across), gt_int(down));
    return NULL;
}

const gt_variant gt_conv2d_interleaved = {
    "interleaved", GT_FOR_GPUS, gt_source_conv2d_interleaved, params, PARAM_COUNT, suggest, build};
