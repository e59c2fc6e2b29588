#include "tiles.h"

/* `registers` is the most that a work-item should get, which only CUDA can be told. */
const gt_param gt_conv2d_tile_params[] = {
    [GROUP_ROWS] = GT_PARAM("group_rows", 1, 2, 4, 8, 16),
    [GROUP_COLUMNS] = GT_PARAM("group_columns", 8, 16, 32, 64, 128, 256),
    [TILE_ROWS] = GT_PARAM("tile_rows", 1, 2, 4, 6, 7, 8, 12, 16),
    [TILE_VECTORS] = GT_PARAM("tile_vectors", 1, 2),
    [BAND] = GT_PARAM("band", 1, 2, 3, 4, 5, 6, 7, 8, 9),
    [REGISTERS] = GT_PARAM("registers", 64, 96, 128, 168, 256),
};

enum {
    REGISTER_FILE = 65536,
    TALLEST_BAND = 9,
    SMALL_FILTER_WORDS = 25, /* these always stay in registers whole */
    MOST_BAND_WORDS = 81,
    MOST_UNROLLED = 4096 /* multiply-adds; more would outgrow the instruction cache */
};

static int words(const gt_problem *problem) {
    return gt_sum_bytes(problem) / 4;
}

static bool is_small_filter(const gt_problem *problem, const gt_layer *layer) {
    return layer->rows.filter * layer->columns.filter * words(problem) <= SMALL_FILTER_WORDS;
}

/* The registers that the sums, the weights and one window take. */
static int64_t live_words(const gt_problem *problem, const gt_layer *layer, const int *values) {
    int columns = values[TILE_VECTORS] * gt_vector_length(problem);
    int64_t taps = layer->columns.filter;
    int64_t window = gt_min(gt_conv_span(&layer->columns, columns, taps), columns * taps);
    return (values[TILE_ROWS] * columns + values[BAND] * taps + window) * words(problem);
}

static int64_t unrolled_terms(const gt_problem *problem, const gt_layer *layer, const int *values) {
    int64_t filter_rows = values[BAND] + layer->rows.filter % values[BAND];
    return filter_rows * layer->columns.filter * values[TILE_ROWS] * values[TILE_VECTORS] * 4 /
           words(problem);
}

static const char *check_tiles(const gt_problem *problem, const gt_layer *layer,
                               const gt_caps *caps, const int *values) {
    int items = values[GROUP_ROWS] * values[GROUP_COLUMNS];
    int64_t rows = layer->rows.filter;
    if (items < 32 || items > 256)
        return "the group is too small or too large to pay";
    if (values[BAND] > rows)
        return "the band is taller than the filter";
    if (values[BAND] < gt_min(rows, TALLEST_BAND) && is_small_filter(problem, layer))
        return "the filter is too small to be cut into bands";
    if (live_words(problem, layer, values) + 12 > values[REGISTERS])
        return "the tile and its weights do not fit in registers";
    if (!caps->is_cuda && values[REGISTERS] != 256)
        return "only CUDA takes a limit on registers";
    if (unrolled_terms(problem, layer, values) > MOST_UNROLLED ||
        gt_conv_span(&layer->rows, values[TILE_ROWS], values[BAND]) > 64 ||
        gt_conv_span(&layer->columns, 4 * values[TILE_VECTORS], layer->columns.filter) > 128)
        return "the unrolled tile would be too long";
    return NULL;
}

const char *gt_conv2d_add_tiles(gt_recipe *recipe, const gt_problem *problem, const gt_caps *caps,
                                const char *const *sources, const int *values,
                                gt_conv_tiling *tiling) {
    gt_layer layer = gt_conv2d_layer(problem);
    if (layer.channels_last)
        return "the channels are interleaved";
    const char *refusal = gt_conv2d_check_near_border(&layer);
    if (refusal || (refusal = check_tiles(problem, &layer, caps, values)))
        return refusal;

    int vector = gt_vector_length(problem);
    int skew = (int)(layer.y_pitch % vector);
    int period = skew == 0 ? 1 : 2 * skew == vector ? 2 : vector;
    bool by_vectors = !problem->field[GT_FIELD_UNALIGNED] && values[TILE_ROWS] % period == 0;
    if (by_vectors)
        recipe->aligned_operands |= 1U << CONV_Y;
    else
        skew = 0, period = 1;

    tiling->program = gt_conv2d_add_fixed_program(recipe, problem, sources);
    gt_define_params(recipe, gt_conv2d_tile_params, REGISTERS, values);
    int items = values[GROUP_ROWS] * values[GROUP_COLUMNS];
    gt_define(recipe, "RESIDENT", gt_min(32, REGISTER_FILE / values[REGISTERS] / items));
    gt_define(recipe, "BORDER", layer.border);
    gt_define(recipe, "FLIP", layer.flip);
    gt_define(recipe, "DEPTHWISE", gt_layer_is_depthwise(&layer));
    gt_define(recipe, "ONE_PLANE", layer.batch * layer.out_channels == 1);
    gt_define(recipe, "Y_WIDTH", by_vectors ? vector : 1);
    gt_define(recipe, "SKEW", skew);
    gt_define(recipe, "SKEW_PERIOD", period);

    tiling->vector = vector;
    tiling->tile_columns = values[TILE_VECTORS] * vector;
    tiling->most_skew = vector - vector / period;
    int x_width = gt_vector_width(recipe, problem, CONV_X);
    int64_t left = layer.columns.before + tiling->most_skew * layer.columns.stride;
    int64_t lead = gt_round_up(left, x_width) - left;
    int64_t window = gt_conv_span(&layer.columns, tiling->most_skew + tiling->tile_columns,
                                  layer.columns.filter);
    gt_define(recipe, "X_WIDTH", x_width);
    gt_define(recipe, "LEAD", lead);
    tiling->loaded = gt_round_up(lead + window, vector);
    tiling->planes = layer.batch * layer.out_channels;
    int rows_above = tiling->planes > 1 && layer.rows.out % period != 0 ? period - 1 : 0;
    tiling->down = gt_ceil_div(rows_above + layer.rows.out, values[TILE_ROWS]);
    tiling->across = gt_ceil_div(tiling->most_skew + layer.columns.out, tiling->tile_columns);
    return NULL;
}

/* The tallest band that fits, or one row less if that divides the filter. */
static int fitting_band(const gt_problem *problem, const gt_layer *layer, int wanted) {
    int64_t rows = layer->rows.filter;
    int64_t row_words = layer->columns.filter * words(problem);
    if (is_small_filter(problem, layer))
        return (int)gt_min(rows, TALLEST_BAND);
    int band = (int)gt_max(1, gt_min(gt_min(rows, wanted), MOST_BAND_WORDS / row_words));
    return band > 2 && rows % band != 0 && rows % (band - 1) == 0 ? band - 1 : band;
}

bool gt_conv2d_suggest_tiles(const gt_problem *problem, const gt_caps *caps,
                             const int (*table)[TILE_PARAM_COUNT], int count, int number,
                             int *values) {
    gt_layer layer = gt_conv2d_layer(problem);
    if (!gt_copy_row(table, count, sizeof *table, number, values))
        return false;
    if (gt_conv2d_check_indices(&layer))
        return true; /* for `build` to refuse */
    values[BAND] = fitting_band(problem, &layer, values[BAND]);

    /* Short tiles where tall ones would leave the device idle, or would mostly overhang. */
    int64_t vectors = gt_operand_elements(&problem->operand[CONV_Y]) * words(problem) / 4;
    while (values[TILE_ROWS] > 2 && values[TILE_ROWS] % 4 == 0 &&
           (vectors / values[TILE_ROWS] < 256 * caps->compute_units ||
            values[TILE_ROWS] > layer.rows.out))
        values[TILE_ROWS] /= 2;

    const gt_param *registers = &gt_conv2d_tile_params[REGISTERS];
    int64_t wanted = caps->is_cuda ? live_words(problem, &layer, values) + 24 : 256;
    for (int i = 0; i < registers->count && values[REGISTERS] < wanted; i++)
        values[REGISTERS] = registers->values[i];
    return true;
}
