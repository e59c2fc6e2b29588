/* The conv2d op: its fields, their rules, and its table of variants. */
#include "conv2d.h"

#include "loops.h"
#include "lowering.h"

#include <string.h>

extern const gt_variant gt_conv2d_patch, gt_conv2d_hopper, gt_conv2d_repacked, gt_conv2d_mma,
    gt_conv2d_implicit, gt_conv2d_registers, gt_conv2d_tiled, gt_conv2d_depthwise,
    gt_conv2d_interleaved, gt_conv2d_panels, gt_conv2d_cpu, gt_conv2d_per_element;

static const gt_variant *const variants[] = {
    &gt_conv2d_patch,       &gt_conv2d_hopper,    &gt_conv2d_repacked, &gt_conv2d_mma,
    &gt_conv2d_implicit,    &gt_conv2d_registers, &gt_conv2d_tiled,    &gt_conv2d_depthwise,
    &gt_conv2d_interleaved, &gt_conv2d_panels,    &gt_conv2d_cpu,      &gt_conv2d_per_element,
};

/* A product does as well where it gathers nothing twice, or has many filters to share the cost.
 * Many channels are quick only by wgmma, and each block must load all their filters. */
static bool gains_by_patches(const gt_problem *problem, const gt_caps *caps,
                             const gt_layer *layer) {
    bool is_narrow =
        layer->fan_in <= 4 || (layer->fan_in <= 32 && layer->fan_in < layer->in_channels);
    if (is_narrow || layer->rows.filter * layer->columns.filter == 1 || layer->fan_out > 64)
        return is_narrow;
    return layer->fan_in <= 32 ||
           (caps->arch == 90 && layer->columns.stride == 1 && problem->flops > 7e9);
}

static bool is_poor_guess(const gt_problem *problem, const gt_caps *caps,
                          const gt_variant *variant) {
    gt_layer layer = gt_conv2d_layer(problem);
    gt_product product;
    if (variant == &gt_conv2d_hopper && !gt_conv2d_lower(problem, true, &product) &&
        gt_hopper_wastes_doubles(&product, caps))
        return true;
    /* A larger filter loads each row several times over. `tiled` does better, and sooner where its
     * blocks are full and have little halo. */
    bool fills_blocks = layer.columns.out >= 256 && layer.rows.stride * layer.columns.stride == 1 &&
                        layer.rows.dilation * layer.columns.dilation == 1;
    if (variant == &gt_conv2d_registers)
        return gt_mul(layer.rows.filter, layer.columns.filter) > (fills_blocks ? 4 * 4 : 9 * 9);
    /* With a few channels, as in a picture, neighbouring items would read far apart. */
    if (variant == &gt_conv2d_depthwise)
        return layer.in_channels < 16;
    if (variant == &gt_conv2d_patch)
        return !gains_by_patches(problem, caps, &layer);
    /* Two more launches, and a pass over X that only many filters pay for. */
    if (variant == &gt_conv2d_repacked)
        return problem->flops < 1e9 || layer.fan_out < 32 ||
               (layer.channels_last && problem->field[CONV_MATH] != GT_SPLIT);
    /* With a few filters in a group, a product's blocks are mostly padding. */
    if (variant == &gt_conv2d_panels)
        return layer.fan_out < 6;
    bool is_product =
        variant == &gt_conv2d_hopper || variant == &gt_conv2d_mma || variant == &gt_conv2d_implicit;
    return is_product && layer.fan_out < 8 && !layer.channels_last;
}

/* Layers share few kernels, so a whole batch and a last, short one are no reason to compile all. */
static gt_ladder ladder(const gt_problem *problem) {
    (void)problem;
    return (gt_ladder){CONV_BATCH, .step = 1, .ample = 256, .sizes_needed = 3};
}

static const char *const borders[] = {"zero", "edge", "reflect", "symmetric"};
static const char *const layouts[] = {"nchw|NCHW", "nhwc|NHWC"};

#define NUMBER(name, kind, initial, least, help)                                                   \
    { name, kind, initial, least, GT_LARGEST_SIZE, NULL, help }

static const gt_field fields[] = {
    GT_COMMON_FIELDS_UP_TO(GT_BF16),
    [CONV_HEIGHT] = NUMBER("height", GT_SIZE, GT_UNSET, 1, "rows of an image"),
    [CONV_WIDTH] = NUMBER("width", GT_SIZE, GT_UNSET, 1, "columns of an image"),
    [CONV_FILTER_HEIGHT] = NUMBER("filter_height", GT_OPTION, 3, 1, "rows of a filter"),
    [CONV_FILTER_WIDTH] = NUMBER("filter_width", GT_OPTION, 3, 1, "columns of a filter"),
    [CONV_BATCH] = NUMBER("batch", GT_SIZE, 1, 0, "number of images"),
    [CONV_IN_CHANNELS] = NUMBER("in_channels", GT_SIZE, 1, 1, "channels of X"),
    [CONV_OUT_CHANNELS] = NUMBER("out_channels", GT_SIZE, 1, 1, "channels of Y"),
    [CONV_GROUPS] = NUMBER("groups", GT_SIZE, 1, 1, "sets of channels that are filtered apart"),
    [CONV_STRIDE_HEIGHT] = NUMBER("stride_height", GT_OPTION, 1, 1, "rows between outputs"),
    [CONV_STRIDE_WIDTH] = NUMBER("stride_width", GT_OPTION, 1, 1, "columns between outputs"),
    [CONV_DILATION_HEIGHT] = NUMBER("dilation_height", GT_OPTION, 1, 1, "rows between taps"),
    [CONV_DILATION_WIDTH] = NUMBER("dilation_width", GT_OPTION, 1, 1, "columns between taps"),
    [CONV_PAD_TOP] = NUMBER("pad_top", GT_OPTION, 0, 0, "rows added above"),
    [CONV_PAD_LEFT] = NUMBER("pad_left", GT_OPTION, 0, 0, "columns added on the left"),
    [CONV_PAD_BOTTOM] = NUMBER("pad_bottom", GT_OPTION, 0, 0, "rows added below"),
    [CONV_PAD_RIGHT] = NUMBER("pad_right", GT_OPTION, 0, 0, "columns added on the right"),
    [CONV_PAD_SAME] = {"pad_same", GT_REQUEST, 0, 0, 1, NULL,
                       "pad for ceil(size / stride) outputs"},
    [CONV_BORDER] = {"border", GT_OPTION, CONV_ZERO, 0, 3, borders, "what the padding holds"},
    [CONV_LAYOUT] = {"layout", GT_OPTION, CONV_NCHW, 0, 1, layouts, "storage order"},
    [CONV_FLIP] = {"flip", GT_SWITCH, 0, 0, 1, NULL, "true convolution, not cross-correlation"},
    [CONV_MATH] = {"math", GT_OPTION, GT_STRICT, 0, GT_SPLIT, gt_math_names,
                   "f32 on tensor cores: rounded to 11 bits, or split in three"},
    [CONV_HAS_BIAS] = GT_BIAS_FIELD("add a value for each channel of Y"),
    [CONV_ACTIVATION] = GT_ACTIVATION_FIELD,
    [CONV_HAS_RESIDUAL] = GT_RESIDUAL_FIELD,
    [CONV_X_PITCH] = NUMBER("x_pitch", GT_STRIDE, GT_UNSET, 1, "elements between rows of X"),
    [CONV_Y_PITCH] = NUMBER("y_pitch", GT_STRIDE, GT_UNSET, 1, "elements between rows of Y"),
    [CONV_OUT_HEIGHT] = NUMBER("out_height", GT_RESULT, GT_UNSET, 1, "rows of Y"),
    [CONV_OUT_WIDTH] = NUMBER("out_width", GT_RESULT, GT_UNSET, 1, "columns of Y"),
};

/* Sets a field for the height and its fellow from "HxW" or "N". */
static gt_status set_pair(gt_problem *problem, int field, const char *name, const char *text) {
    int64_t values[2];
    int count = gt_parse_ints(text, 'x', values, 2);
    if (count == 0)
        return gt_fail(GT_INVALID, "%s is '%s', but conv2d takes HxW or N in whole numbers", name,
                       text);
    for (int i = 0; i < 2; i++)
        if (gt_problem_set(problem, field + i, values[i % count]) != GT_OK)
            return gt_fail(GT_INVALID, "%s %s: %s", name, text, gt_message());
    return GT_OK;
}

static gt_status set_size(gt_problem *problem, const char *text) {
    return set_pair(problem, CONV_HEIGHT, "size", text);
}

static gt_status set_filter(gt_problem *problem, const char *text) {
    return set_pair(problem, CONV_FILTER_HEIGHT, "filter", text);
}

static gt_status set_stride(gt_problem *problem, const char *text) {
    return set_pair(problem, CONV_STRIDE_HEIGHT, "stride", text);
}

static gt_status set_dilation(gt_problem *problem, const char *text) {
    return set_pair(problem, CONV_DILATION_HEIGHT, "dilation", text);
}

static gt_status set_pad(gt_problem *problem, const char *text) {
    static const int sides[] = {CONV_PAD_TOP, CONV_PAD_BOTTOM, CONV_PAD_LEFT, CONV_PAD_RIGHT};
    int64_t values[4] = {0};
    bool same = !strcmp(text, "same");
    int count = same ? 1 : gt_parse_ints(text, 'x', values, 2);
    if (count == 0 && (count = gt_parse_ints(text, ',', values, 4)) != 4)
        return gt_fail(GT_INVALID, "pad is '%s', but must be N, HxW, T,B,L,R or same", text);
    for (int i = 0; i < 4; i++)
        if (gt_problem_set(problem, sides[i], values[i * count / 4]) != GT_OK)
            return gt_fail(GT_INVALID, "pad %s: %s", text, gt_message());
    return gt_problem_set(problem, CONV_PAD_SAME, same);
}

static const gt_shorthand shorthands[] = {
    {"size", set_size, "HxW of an image, or N for a square"},
    {"filter", set_filter, "RxS, or N for a square (default 3x3)"},
    {"stride", set_stride, "N or HxW (default 1)"},
    {"dilation", set_dilation, "N or HxW (default 1)"},
    {"pad", set_pad, "N, HxW, T,B,L,R or same (default 0)"},
    {0},
};

static bool is_padded(const int64_t *field) {
    return field[CONV_PAD_TOP] || field[CONV_PAD_LEFT] || field[CONV_PAD_BOTTOM] ||
           field[CONV_PAD_RIGHT];
}

/* From a filter's first tap to its last, along the height (0) or the width (1). */
static int64_t filter_reach(const int64_t *field, int axis) {
    return gt_add(gt_mul(field[CONV_FILTER_HEIGHT + axis] - 1, field[CONV_DILATION_HEIGHT + axis]),
                  1);
}

/* Turns `same` into numbers, so that it has the same key as they have. */
static gt_status resolve_same(gt_problem *problem) {
    int64_t *field = problem->field;
    if (is_padded(field))
        return gt_fail(GT_INVALID, "the padding is given both as same and in numbers");
    for (int axis = 0; axis < 2; axis++) {
        int64_t from_last_output =
            (field[CONV_HEIGHT + axis] - 1) % field[CONV_STRIDE_HEIGHT + axis] + 1;
        int64_t total = gt_max(0, filter_reach(field, axis) - from_last_output);
        /* An odd extra goes after the image, as in correlate2d, but before it in convolve2d. */
        int64_t before = (total + field[CONV_FLIP]) / 2;
        GT_TRY(gt_problem_set(problem, CONV_PAD_TOP + axis, before));
        GT_TRY(gt_problem_set(problem, CONV_PAD_BOTTOM + axis, total - before));
    }
    field[CONV_PAD_SAME] = 0;
    if (!is_padded(field))
        field[CONV_BORDER] = CONV_ZERO;
    return GT_OK;
}

static gt_status resolve_output_size(int64_t *field) {
    int64_t padded[2];
    int64_t reach[2];
    for (int axis = 0; axis < 2; axis++) {
        padded[axis] =
            field[CONV_PAD_TOP + axis] + field[CONV_HEIGHT + axis] + field[CONV_PAD_BOTTOM + axis];
        reach[axis] = filter_reach(field, axis);
        field[CONV_OUT_HEIGHT + axis] =
            (padded[axis] - reach[axis]) / field[CONV_STRIDE_HEIGHT + axis] + 1;
    }
    if (reach[0] <= padded[0] && reach[1] <= padded[1])
        return GT_OK;
    bool dilated = reach[0] != field[CONV_FILTER_HEIGHT] || reach[1] != field[CONV_FILTER_WIDTH];
    return gt_fail(GT_INVALID,
                   "the %sfilter (%" PRId64 "x%" PRId64 ") is larger than the %simage (%" PRId64
                   "x%" PRId64 ")",
                   dilated ? "dilated " : "", reach[0], reach[1], is_padded(field) ? "padded " : "",
                   padded[0], padded[1]);
}

/* X or Y. Rows are a pitch apart throughout, from one plane or image into the next too. */
static gt_status describe_images(gt_problem *problem, int operand) {
    int64_t *field = problem->field;
    bool is_output = operand == CONV_Y;
    const int64_t *size = &field[is_output ? CONV_OUT_HEIGHT : CONV_HEIGHT];
    int64_t channels = field[CONV_IN_CHANNELS + is_output];
    int64_t planes = field[CONV_LAYOUT] == CONV_NCHW ? channels : 1;
    int64_t length = gt_mul(size[1], channels / planes);
    int64_t *pitch = &field[CONV_X_PITCH + is_output];
    if (*pitch == GT_UNSET)
        *pitch = length;
    if (*pitch < length)
        return gt_fail(GT_INVALID, "%s is %" PRId64 ", but must be at least %" PRId64,
                       fields[CONV_X_PITCH + is_output].name, *pitch, length);
    int64_t plane = gt_mul(size[0], *pitch);
    problem->operand[operand] = (gt_operand){.name = is_output ? "Y" : "X",
                                             .dtype = gt_problem_dtype(problem),
                                             .access = is_output ? GT_WRITE : GT_READ,
                                             .extent = {field[CONV_BATCH], planes, size[0], length},
                                             .stride = {gt_mul(planes, plane), plane, *pitch}};
    return GT_OK;
}

static gt_status resolve(gt_problem *problem) {
    int64_t *field = problem->field;
    for (int i = CONV_IN_CHANNELS; i <= CONV_OUT_CHANNELS; i++)
        if (field[i] % field[CONV_GROUPS] != 0)
            return gt_fail(GT_INVALID,
                           "%s is %" PRId64 ", which does not divide into %" PRId64 " groups",
                           fields[i].name, field[i], field[CONV_GROUPS]);
    if (field[CONV_MATH] != GT_STRICT && gt_problem_dtype(problem) != GT_F32)
        return gt_fail(GT_INVALID, "math %s is only for f32", gt_math_names[field[CONV_MATH]]);
    GT_TRY(gt_activation_check(field[CONV_ACTIVATION], gt_problem_dtype(problem)));
    if (field[CONV_PAD_SAME])
        GT_TRY(resolve_same(problem));
    if (field[CONV_BORDER] != CONV_ZERO && !is_padded(field))
        return gt_fail(GT_INVALID, "border is %s, but there is no padding to fill: set pad too",
                       borders[field[CONV_BORDER]]);
    GT_TRY(resolve_output_size(field));
    GT_TRY(describe_images(problem, CONV_X));
    GT_TRY(describe_images(problem, CONV_Y));

    int64_t terms = gt_mul(field[CONV_IN_CHANNELS] / field[CONV_GROUPS],
                           gt_mul(field[CONV_FILTER_HEIGHT], field[CONV_FILTER_WIDTH]));
    problem->operand[CONV_W] =
        (gt_operand){.name = "W",
                     .dtype = gt_problem_dtype(problem),
                     .access = GT_READ,
                     .extent = {1, 1, 1, gt_mul(field[CONV_OUT_CHANNELS], terms)}};
    problem->operand_count = 3;
    problem->operand[CONV_X].fill.is_guarded = field[CONV_MATH] == GT_SPLIT;
    if (field[CONV_HAS_BIAS])
        gt_problem_add_bias(problem, field[CONV_OUT_CHANNELS]);
    if (field[CONV_HAS_RESIDUAL])
        gt_problem_add_residual(problem);
    problem->flops = 2.0 * (double)gt_operand_elements(&problem->operand[CONV_Y]) * (double)terms;
    return GT_OK;
}

static void finish_recipe(const gt_problem *problem, const gt_caps *caps, gt_recipe *recipe) {
    (void)caps;
    if (problem->field[CONV_HAS_RESIDUAL])
        gt_align_residual(problem, recipe);
}

static gt_conditions conditions(const gt_problem *problem, const gt_variant *variant) {
    (void)problem;
    return gt_loop_conditions(variant, NULL);
}

const gt_op gt_conv2d = {
    .name = "conv2d",
    .fields = fields,
    .field_count = CONV_FIELD_COUNT,
    .shorthands = shorthands,
    .variants = variants,
    .variant_count = GT_COUNT(variants),
    .is_poor_guess = is_poor_guess,
    .conditions = conditions,
    .ladder = ladder,
    .resolve = resolve,
    .finish_recipe = finish_recipe,
    .reference = gt_conv2d_reference,
    .tolerance = gt_conv2d_tolerance,
    .compute_on_host = gt_conv2d_on_host,
    .default_size = gt_conv2d_default_size,
    .shrink = gt_conv2d_shrink,
    .make_ragged = gt_conv2d_make_ragged,
    .randomize = gt_conv2d_randomize,
};
