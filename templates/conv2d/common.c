/* The parts of a recipe that all conv2d variants share. */
#include "conv2d.h"

static gt_conv_axis axis_of(const int64_t *field, int axis) {
    return (gt_conv_axis){
        .size = field[CONV_HEIGHT + axis],
        .filter = field[CONV_FILTER_HEIGHT + axis],
        .stride = field[CONV_STRIDE_HEIGHT + axis],
        .dilation = field[CONV_DILATION_HEIGHT + axis],
        .before = field[CONV_PAD_TOP + axis],
        .after = field[CONV_PAD_BOTTOM + axis],
        .out = field[CONV_OUT_HEIGHT + axis],
    };
}

gt_layer gt_conv2d_layer(const gt_problem *problem) {
    const int64_t *field = problem->field;
    bool has_channels = field[CONV_IN_CHANNELS] > 1 || field[CONV_OUT_CHANNELS] > 1;
    return (gt_layer){
        .rows = axis_of(field, 0),
        .columns = axis_of(field, 1),
        .batch = field[CONV_BATCH],
        .in_channels = field[CONV_IN_CHANNELS],
        .out_channels = field[CONV_OUT_CHANNELS],
        .fan_in = field[CONV_IN_CHANNELS] / field[CONV_GROUPS],
        .fan_out = field[CONV_OUT_CHANNELS] / field[CONV_GROUPS],
        .x_pitch = field[CONV_X_PITCH],
        .y_pitch = field[CONV_Y_PITCH],
        .border = (int)field[CONV_BORDER],
        .channels_last = has_channels && field[CONV_LAYOUT] == CONV_NHWC,
        .flip = field[CONV_FLIP],
        .has_bias = field[CONV_HAS_BIAS],
        .has_residual = field[CONV_HAS_RESIDUAL],
        .activation = field[CONV_ACTIVATION],
    };
}

int gt_conv2d_add_program(gt_recipe *recipe, const gt_problem *problem,
                          const char *const *sources) {
    int program = gt_add_program(recipe, problem, sources);
    gt_layer layer = gt_conv2d_layer(problem);
    gt_define(recipe, "CHANNELS_LAST", layer.channels_last);
    gt_define_epilogue(recipe,
                       &(gt_epilogue){.bias = layer.has_bias ? GT_BIAS_BY_COLUMN : GT_NO_BIAS,
                                      .activation = layer.activation,
                                      .has_residual = layer.has_residual});
    return program;
}

void gt_conv2d_define_filter(gt_recipe *recipe, const gt_layer *layer) {
    gt_define(recipe, "FILTER_ROWS", layer->rows.filter);
    gt_define(recipe, "FILTER_COLUMNS", layer->columns.filter);
    gt_define(recipe, "ROW_STRIDE", layer->rows.stride);
    gt_define(recipe, "COLUMN_STRIDE", layer->columns.stride);
    gt_define(recipe, "ROW_DILATION", layer->rows.dilation);
    gt_define(recipe, "COLUMN_DILATION", layer->columns.dilation);
}

int gt_conv2d_add_fixed_program(gt_recipe *recipe, const gt_problem *problem,
                                const char *const *sources) {
    int program = gt_conv2d_add_program(recipe, problem, sources);
    gt_layer layer = gt_conv2d_layer(problem);
    gt_conv2d_define_filter(recipe, &layer);
    return program;
}

/* Small enough that twice a side, or a side and a block's overhang, still fits in an int. */
static bool axis_is_small(const gt_conv_axis *axis) {
    return axis->before + axis->size + axis->after < 1 << 29 &&
           gt_max(axis->filter, gt_max(axis->stride, axis->dilation)) <= 1 << 12;
}

const char *gt_conv2d_check_indices(const gt_layer *layer) {
    int64_t planes = gt_mul(layer->batch, gt_max(layer->in_channels, layer->out_channels));
    int64_t terms = gt_mul(layer->fan_in, gt_mul(layer->rows.filter, layer->columns.filter));
    if (!axis_is_small(&layer->rows) || !axis_is_small(&layer->columns) ||
        gt_max(gt_max(planes, terms), gt_max(layer->x_pitch, layer->y_pitch)) > INT32_MAX)
        return "a size is too large for 32-bit indices";
    return NULL;
}

const char *gt_conv2d_check_near_border(const gt_layer *layer) {
    bool mirrors = layer->border == CONV_REFLECT || layer->border == CONV_SYMMETRIC;
    if (mirrors && (gt_max(layer->rows.before, layer->rows.after) >= layer->rows.size ||
                    gt_max(layer->columns.before, layer->columns.after) >= layer->columns.size))
        return "the border mirrors the image more than once";
    return gt_conv2d_check_indices(layer);
}

void gt_conv2d_add_layer(gt_launch *launch, const gt_layer *layer, gt_argument_kind index) {
    const int64_t sizes[] = {
        layer->batch,       layer->in_channels, layer->out_channels,   layer->fan_in,
        layer->fan_out,     layer->rows.size,   layer->columns.size,   layer->rows.out,
        layer->columns.out, layer->rows.before, layer->columns.before, layer->x_pitch,
        layer->y_pitch,
    };
    GT_ARGUMENTS(launch, gt_operand_arg(CONV_X), gt_operand_arg(CONV_W), gt_operand_arg(CONV_Y));
    if (layer->has_bias)
        GT_ARGUMENTS(launch, gt_operand_arg(CONV_BIAS));
    if (layer->has_residual)
        GT_ARGUMENTS(launch, gt_operand_arg(gt_layer_residual_operand(layer)));
    for (int i = 0; i < GT_COUNT(sizes); i++)
        gt_add_arguments(launch, &(gt_argument){index, sizes[i]}, 1);
}
