#include "../conv2d.h"

#include "sources.h"

#include <math.h>
#include <string.h>

extern const gt_variant gt_conv2d_patch;

enum { TILE_ROWS, TILE_COLUMNS, SHARERS, RESIDENT, BY_WGMMA, PARAM_COUNT };

static const gt_param params[] = {
    [TILE_ROWS] = GT_PARAM("tile_rows", 2, 4, 7, 8, 14),
    [TILE_COLUMNS] = GT_PARAM("tile_columns", 8, 16, 32, 56),
    [SHARERS] = GT_PARAM("sharers", 1, 2),
    [RESIDENT] = GT_PARAM("resident", 1, 2, 3, 4, 6),
    [BY_WGMMA] = GT_PARAM("by_wgmma", 0, 1),
};

/* As in tiles.cu. */
enum { SLAB = 64, WARP_FILTERS = 16, STRIP_COLUMNS = 8, SLAB_ITEMS = 128 };

enum { MOST_WEIGHT_REGISTERS = 144, SPARE_REGISTERS = 44, RESERVED_BYTES = 1024 };

/* What follows from the layer alone, in tiles.cu's words. */
typedef struct {
    bool is_grouped;
    int64_t slabs, slab_inputs, pixel_bytes;
    int64_t steps, warp_groups, weight_registers;
} slab_shape;

static slab_shape slab_of(const gt_layer *layer) {
    slab_shape s = {.is_grouped = layer->fan_in < layer->in_channels,
                    .slabs = gt_ceil_div(layer->out_channels, SLAB)};
    int64_t depth = gt_round_up(layer->fan_in, 4);
    s.slab_inputs = s.is_grouped ? SLAB / layer->fan_out * depth : depth;
    s.steps = gt_ceil_div(layer->columns.filter * depth, 16);
    s.warp_groups = s.is_grouped ? gt_ceil_div(WARP_FILTERS, layer->fan_out) : 1;
    s.weight_registers = 4 * layer->rows.filter * s.steps;
    /* An odd number of what half a warp reads from one pixel, so that its pixels differ in bank. */
    int64_t unit = depth >= 16 && layer->columns.stride % 2 ? 32 : 16;
    s.pixel_bytes = s.slab_inputs > 4 ? (gt_ceil_div(2 * s.slab_inputs, unit) | 1) * unit : 8;
    return s;
}

static const char *check_channels(const gt_problem *problem, const gt_layer *layer) {
    bool is_grouped = layer->fan_in < layer->in_channels;
    if (is_grouped && (layer->fan_in % 4 || layer->fan_out % 4 || SLAB % layer->fan_out))
        return "a group needs a multiple of 4 channels, and 4, 8, 16, 32 or 64 filters";
    bool has_vectors = layer->in_channels > 4;
    if (!gt_run_is_aligned(problem, layer->out_channels) ||
        (has_vectors && !gt_run_is_aligned(problem, layer->in_channels)) ||
        (has_vectors && slab_of(layer).slab_inputs % 8 != 0))
        return "the channels are not whole, aligned vectors";
    return slab_of(layer).weight_registers > MOST_WEIGHT_REGISTERS
               ? "the filters do not fit in registers"
               : NULL;
}

static const char *check_layer(const gt_problem *problem, const gt_caps *caps,
                               const gt_layer *layer) {
    if (caps->arch < 80)
        return "it needs CUDA and sm_80 or later";
    if (!gt_dtype_is_half(gt_problem_dtype(problem)) || !layer->channels_last)
        return "it is for halves in NHWC";
    const char *refusal = gt_conv2d_check_near_border(layer);
    if (refusal)
        return refusal;
    if (gt_max(gt_max(layer->rows.stride, layer->rows.dilation),
               gt_max(layer->columns.stride, layer->columns.dilation)) > 4)
        return "it is for strides and dilations up to 4";
    int64_t overhang = 256 + layer->rows.before + layer->rows.after;
    int64_t row = gt_max(layer->x_pitch, layer->y_pitch) +
                  (256 + layer->columns.before + layer->columns.after) * layer->in_channels;
    if (gt_mul(layer->rows.size + overhang, row) > INT32_MAX)
        return "an image is too large for 32-bit indices";
    return check_channels(problem, layer);
}

static int64_t patch_rows(const gt_layer *layer, const int *values) {
    return gt_conv_span(&layer->rows, values[TILE_ROWS], layer->rows.filter);
}

static int64_t patch_pixels(const gt_layer *layer, const int *values) {
    return patch_rows(layer, values) *
           gt_conv_span(&layer->columns, values[TILE_COLUMNS], layer->columns.filter);
}

/* A wgmma's planes are an odd number of chunks apart, so that a pixel's differ in bank. */
static int64_t chunk_bytes(const gt_layer *layer, const int *values) {
    return GT_VECTOR_BYTES * (values[BY_WGMMA] ? patch_pixels(layer, values) | 1 : 1);
}

static int64_t patch_bytes(const gt_layer *layer, const int *values) {
    slab_shape s = slab_of(layer);
    return values[BY_WGMMA] ? s.slab_inputs / 8 * chunk_bytes(layer, values)
                            : gt_round_up(patch_pixels(layer, values) * s.pixel_bytes, 16);
}

static bool suits_wgmma(const gt_layer *layer, const gt_caps *caps) {
    return caps->arch == 90 && layer->fan_in % 16 == 0 && layer->columns.stride == 1 &&
           slab_of(layer).slab_inputs == layer->fan_in;
}

static int64_t tiles_down(const gt_layer *layer, const int *values) {
    return gt_ceil_div(layer->rows.out, values[TILE_ROWS]);
}

static int64_t tiles_across(const gt_layer *layer, const int *values) {
    return gt_ceil_div(layer->columns.out, values[TILE_COLUMNS]);
}

static int64_t tile_count(const gt_layer *layer, const int *values) {
    return gt_mul(layer->batch, tiles_down(layer, values) * tiles_across(layer, values));
}

static int64_t blocks_for_a_slab(const gt_layer *layer, const gt_caps *caps, const int *values) {
    int64_t room = caps->compute_units * values[RESIDENT] / slab_of(layer).slabs;
    return gt_min(tile_count(layer, values), gt_max(1, room));
}

static const char *check_tile(const gt_layer *layer, const gt_caps *caps, const int *values) {
    slab_shape s = slab_of(layer);
    int64_t open_rows =
        gt_ceil_div(gt_conv_span(&layer->rows, 1, layer->rows.filter), layer->rows.stride);
    if (values[BY_WGMMA])
        open_rows = values[TILE_ROWS];
    if (values[BY_WGMMA] && (!suits_wgmma(layer, caps) || values[TILE_ROWS] % 2))
        return "wgmma needs sm_90, an even tile, and a slab with one group's multiple of 16 "
               "channels";
    int64_t registers = s.weight_registers + SPARE_REGISTERS +
                        4 * s.warp_groups * gt_min(open_rows, values[TILE_ROWS]);
    if (values[SHARERS] * STRIP_COLUMNS > values[TILE_COLUMNS])
        return "there are more sharers than strips";
    if (registers > gt_min(255, 65536 / SLAB_ITEMS / values[SHARERS] / values[RESIDENT]))
        return "so many blocks do not fit in registers";
    if ((2 * patch_bytes(layer, values) + RESERVED_BYTES) * values[RESIDENT] >
        caps->shared_bytes + RESERVED_BYTES)
        return "so many patches do not fit in shared memory";
    if (gt_mul(tile_count(layer, values), s.slabs) > INT32_MAX / 2)
        return "there are too many tiles for 32-bit indices";
    return NULL;
}

/* A rough count of a multiprocessor's cycles. Few warps cannot hide each other's waits. */
static double cycles(const gt_layer *layer, const gt_caps *caps, const int *values) {
    slab_shape s = slab_of(layer);
    int64_t blocks = blocks_for_a_slab(layer, caps, values);
    int64_t at_once = gt_ceil_div(blocks * s.slabs, caps->compute_units);
    int64_t turns = gt_ceil_div(tile_count(layer, values), blocks);
    int64_t columns = gt_min(values[TILE_COLUMNS], layer->columns.out);
    int64_t strips = gt_round_up(gt_ceil_div(columns, STRIP_COLUMNS), values[SHARERS]);
    int64_t strip = 40 + s.steps * s.warp_groups * 2 * patch_rows(layer, values) +
                    values[TILE_ROWS] * (16 + s.warp_groups * s.weight_registers * 3 / 2);
    if (values[BY_WGMMA])
        strip = 100 + values[TILE_ROWS] * (16 + s.weight_registers);
    int64_t chunks = patch_pixels(layer, values) * gt_ceil_div(s.slab_inputs, 8);
    int64_t tile = 150 * values[SHARERS] + strips * strip + chunks / 2;
    int64_t start = 8 * s.weight_registers * values[SHARERS];
    return (double)at_once * (double)(start + turns * tile) *
           (1 + 1.0 / (double)(at_once * values[SHARERS]));
}

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    enum { GUESSES = 3, MOST_TRIED = 400 };
    gt_layer layer = gt_conv2d_layer(problem);
    if (number >= GUESSES || check_layer(problem, caps, &layer))
        return false;
    double times[MOST_TRIED] = {0};
    int count = (int)gt_min(gt_variant_size(&gt_conv2d_patch), MOST_TRIED);
    for (int i = 0; i < count; i++) {
        gt_config trial = gt_variant_config(&gt_conv2d_patch, i);
        times[i] =
            check_tile(&layer, caps, trial.params) ? INFINITY : cycles(&layer, caps, trial.params);
    }
    int place = gt_place_of_rank(times, count, number);
    gt_config best = gt_variant_config(&gt_conv2d_patch, place);
    memcpy(values, best.params, PARAM_COUNT * sizeof *values);
    return isfinite(times[place]);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    gt_layer layer = gt_conv2d_layer(problem);
    const char *refusal = check_layer(problem, caps, &layer);
    if (refusal || (refusal = check_tile(&layer, caps, values)))
        return refusal;
    slab_shape s = slab_of(&layer);
    for (int operand = CONV_X; operand <= CONV_Y; operand++)
        gt_rely_on_alignment(recipe, problem, gt_operand_arg(operand),
                             operand == CONV_Y || layer.in_channels > 4);

    int program = gt_conv2d_add_fixed_program(recipe, problem, gt_source_conv2d_patch_kernel);
    gt_define_params(recipe, params, PARAM_COUNT, values);
    gt_define(recipe, "IS_GROUPED", s.is_grouped);
    gt_define(recipe, "FAN_IN", layer.fan_in);
    gt_define(recipe, "FAN_OUT", s.is_grouped ? layer.fan_out : SLAB);
    gt_define(recipe, "SLAB_INPUTS", s.slab_inputs);
    gt_define(recipe, "PIXEL_BYTES", values[BY_WGMMA] ? GT_VECTOR_BYTES : s.pixel_bytes);
    gt_define(recipe, "CHUNK_BYTES", chunk_bytes(&layer, values));
    gt_define(recipe, "PATCH_BYTES", patch_bytes(&layer, values));
    gt_define(recipe, "A_IN_REGISTERS", 1);
    gt_define(recipe, "WGMMA_N", values[BY_WGMMA] * values[TILE_ROWS] * STRIP_COLUMNS);
    gt_define(recipe, "WIDTH", 2);
    gt_define(recipe, "BORDER", layer.border);
    gt_define(recipe, "FLIP", layer.flip);
    gt_launch *launch = gt_add_launch(recipe, program, "conv2d_patch",
                                      blocks_for_a_slab(&layer, caps, values) * s.slabs,
                                      SLAB_ITEMS * values[SHARERS]);
    launch->shared_bytes = 2 * patch_bytes(&layer, values);
    launch->is_dependent = true;
    recipe->tiles = tile_count(&layer, values) * s.slabs;
    gt_conv2d_add_layer(launch, &layer, GT_ARG_INT);
    GT_ARGUMENTS(launch, gt_int(tiles_across(&layer, values)), gt_int(tiles_down(&layer, values)),
                 gt_int(s.slabs));
    return NULL;
}

const gt_variant gt_conv2d_patch = {
    "patch", GT_FOR_GPUS, gt_source_conv2d_patch_kernel, params, PARAM_COUNT, suggest, build};
