#include "conv2d.h"

#include "sources.h"

#include <math.h>
#include <string.h>

enum { TILE_COLUMNS, AHEAD, TILE_CHANNELS, STRIP_ROWS, REGISTERS, PARAM_COUNT };

static const gt_param params[] = {
    [TILE_COLUMNS] = GT_PARAM("tile_columns", 2, 4, 7, 8),
    [AHEAD] = GT_PARAM("ahead", 1, 2),
    [TILE_CHANNELS] = GT_PARAM("tile_channels", 1, 2, 4),
    [STRIP_ROWS] = GT_PARAM("strip_rows", 2, 4, 7, 10, 14, 20, 28, 56, 112),
    [REGISTERS] = GT_PARAM("registers", 96, 128, 168, 256),
};

enum {
    ITEMS = 128,
    REGISTER_FILE = 65536,
    LARGEST_FILTER = 9,
    LATENCY = 1000 /* cycles for a load from memory */
};

/* How the work is cut up, in depthwise.cl's words. */
typedef struct {
    int64_t width, columns, stages;
    int64_t loads; /* packets of X in one step */
    int64_t lanes, rows, down, across, groups;
} strips;

/* Of the slabs that fill whole sectors of memory, the widest that wastes the fewest items. */
static int64_t lanes_for(int64_t packets) {
    if (packets < 32)
        return packets;
    int64_t best = 32;
    for (int64_t lanes = 24; lanes >= 16; lanes -= 8)
        if (gt_round_up(packets, lanes) < gt_round_up(packets, best))
            best = lanes;
    return best;
}

static strips cut(const gt_layer *layer, const int *values, int width) {
    strips s = {.width = width, .columns = values[TILE_COLUMNS]};
    s.stages = gt_ceil_div(layer->rows.filter, layer->rows.stride);
    s.loads = layer->rows.stride * gt_conv_span(&layer->columns, s.columns, layer->columns.filter);
    s.lanes = lanes_for(gt_ceil_div(layer->in_channels, width));
    s.down = gt_ceil_div(layer->rows.out, values[STRIP_ROWS]);
    s.rows = gt_ceil_div(layer->rows.out, s.down);
    s.across = gt_ceil_div(layer->columns.out, s.columns);
    int64_t slab_items = gt_mul(gt_mul(layer->batch, s.lanes), s.down * s.across);
    s.groups = gt_mul(gt_ceil_div(gt_min(slab_items, INT32_MAX), ITEMS),
                      gt_ceil_div(layer->in_channels, s.lanes * width));
    return s;
}

static int resident_groups(const int *values) {
    return REGISTER_FILE / values[REGISTERS] / ITEMS;
}

static const char *check_layer(const gt_layer *layer) {
    if (!layer->channels_last || !gt_layer_is_depthwise(layer))
        return "it is for depthwise filters on interleaved channels";
    if (layer->border != CONV_ZERO)
        return "it pads only with zeros";
    if (gt_max(layer->rows.dilation, layer->columns.dilation) > 1 ||
        gt_max(layer->rows.stride, layer->columns.stride) > 2 ||
        gt_max(layer->rows.filter, layer->columns.filter) > LARGEST_FILTER)
        return "it is for filters up to 9x9, with a stride of 1 or 2 and no dilation";
    if (layer->in_channels > 1 << 20)
        return "there are too many channels for 32-bit indices";
    return gt_conv2d_check_indices(layer);
}

static const char *check_tile(const gt_problem *problem, const gt_layer *layer, const int *values) {
    strips s = cut(layer, values, values[TILE_CHANNELS]);
    int64_t packet_bytes = s.width * gt_element_bytes(problem);
    if (layer->in_channels % s.width != 0 || packet_bytes > GT_VECTOR_BYTES)
        return "the channels cannot be loaded so many at once";
    int64_t numbers = layer->rows.filter * layer->columns.filter + s.stages * s.columns + s.loads;
    int64_t packets = values[AHEAD] * s.loads + layer->has_residual * s.columns;
    int64_t live = (numbers + layer->has_bias) * s.width * gt_sum_bytes(problem) / 4 +
                   packets * gt_ceil_div(packet_bytes, 4);
    /* For addresses and counters, and for the copies that stand in for widening whole words. */
    int spare = gt_element_bytes(problem) == 2 ? 22 : 32;
    if (live + spare > values[REGISTERS])
        return "the tile and its weights do not fit in registers";
    return NULL;
}

/* A multiprocessor's time for `groups` at once: that of their instructions, or of their waits. */
static double wave_cycles(const gt_layer *layer, const strips *s, int ahead, int64_t groups) {
    int64_t weights = layer->rows.filter * layer->columns.filter * s->width;
    int64_t steps = s->rows + s->stages - 1;
    int64_t start = 200 + 2 * weights;
    int64_t each_step = 30 + s->loads * (s->width + 4);
    int64_t each_row = s->columns * (weights + 2 * s->width + 2);
    int64_t issued = groups * (start + steps * each_step + s->rows * each_row);
    return groups ? hypot((double)issued, (double)(steps + 2 * ahead) * LATENCY / ahead) : 0;
}

static double cycles(const gt_layer *layer, const gt_caps *caps, const int *values) {
    strips s = cut(layer, values, values[TILE_CHANNELS]);
    int64_t groups = gt_ceil_div(s.groups, caps->compute_units);
    int resident = resident_groups(values);
    int64_t full_waves = groups / resident;
    return (double)full_waves * wave_cycles(layer, &s, values[AHEAD], resident) +
           wave_cycles(layer, &s, values[AHEAD], groups % resident);
}

/* The quickest tile and strip for the registers in `values`. */
static void choose_tile(const gt_problem *problem, const gt_caps *caps, int *values) {
    gt_layer layer = gt_conv2d_layer(problem);
    int trial[PARAM_COUNT] = {[REGISTERS] = values[REGISTERS]};
    int combinations = 1;
    double best = INFINITY;
    for (int p = 0; p < REGISTERS; p++)
        combinations *= params[p].count;
    for (int i = 0; i < combinations; i++) {
        for (int p = 0, rest = i; p < REGISTERS; rest /= params[p++].count)
            trial[p] = params[p].values[rest % params[p].count];
        double time = check_tile(problem, &layer, trial) ? INFINITY : cycles(&layer, caps, trial);
        if (time < best) {
            best = time;
            memcpy(values, trial, sizeof trial);
        }
    }
}

/* One guess for each limit on registers. Three warps to a scheduler hide most stalls, and leave
 * room for a good tile, so that limit comes first. */
static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int table[][PARAM_COUNT] = {
        {2, 1, 1, 2, 168}, {2, 1, 1, 2, 128}, {2, 1, 1, 2, 256}, {2, 1, 1, 2, 96}};
    gt_layer layer = gt_conv2d_layer(problem);
    if (!GT_SUGGEST_FROM(table, number, values))
        return false;
    if (!check_layer(&layer))
        choose_tile(problem, caps, values);
    if (!caps->is_cuda)
        values[REGISTERS] = 256;
    return true;
}

static int packet_width(const gt_problem *problem, const int *values, gt_recipe *recipe) {
    if (values[TILE_CHANNELS] == 1 || gt_vector_width(recipe, problem, CONV_X) == 1 ||
        gt_vector_width(recipe, problem, CONV_Y) == 1)
        return 1;
    return values[TILE_CHANNELS];
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    gt_layer layer = gt_conv2d_layer(problem);
    const char *refusal = check_layer(&layer);
    if (refusal || (refusal = check_tile(problem, &layer, values)))
        return refusal;
    if (!caps->is_cuda && values[REGISTERS] != 256)
        return "only CUDA takes a limit on registers";
    strips s = cut(&layer, values, packet_width(problem, values, recipe));
    if (s.groups >= INT32_MAX / ITEMS)
        return "there are too many strips for 32-bit indices";

    int program = gt_conv2d_add_fixed_program(recipe, problem, gt_source_conv2d_depthwise);
    gt_define_params(recipe, params, TILE_CHANNELS, values);
    gt_define(recipe, "ITEMS", ITEMS);
    gt_define(recipe, "RESIDENT", resident_groups(values));
    gt_define(recipe, "WIDTH", s.width);
    gt_define(recipe, "LANES", s.lanes);
    gt_define(recipe, "CHANNELS", layer.in_channels);
    gt_define(recipe, "FLIP", layer.flip);
    gt_launch *launch = gt_add_launch(recipe, program, "conv2d_depthwise", s.groups, ITEMS);
    int64_t slab_weights = s.lanes * s.width * layer.rows.filter * layer.columns.filter;
    launch->shared_bytes = gt_round_up(slab_weights, ITEMS) * gt_sum_bytes(problem);
    launch->is_dependent = true;
    gt_conv2d_add_layer(launch, &layer, GT_ARG_INT);
    GT_ARGUMENTS(launch, gt_int(s.across), gt_int(s.down), gt_int(s.rows));
    return NULL;
}

const gt_variant gt_conv2d_depthwise = {
    "depthwise", GT_FOR_GPUS, gt_source_conv2d_depthwise, params, PARAM_COUNT, suggest, build};
