/* Y = the filters W slid over the images X, and what its variants share. */
#ifndef GT_CONV2D_H
#define GT_CONV2D_H

#include "epilogue.h"
#include "op.h"

/* Each field for the height is followed by the one for the width. */
enum {
    CONV_HEIGHT = GT_FIRST_OP_FIELD,
    CONV_WIDTH,
    CONV_FILTER_HEIGHT,
    CONV_FILTER_WIDTH,
    CONV_BATCH,
    CONV_IN_CHANNELS,
    CONV_OUT_CHANNELS,
    CONV_GROUPS,
    CONV_STRIDE_HEIGHT,
    CONV_STRIDE_WIDTH,
    CONV_DILATION_HEIGHT,
    CONV_DILATION_WIDTH,
    CONV_PAD_TOP,
    CONV_PAD_LEFT,
    CONV_PAD_BOTTOM,
    CONV_PAD_RIGHT,
    CONV_PAD_SAME,
    CONV_BORDER,
    CONV_LAYOUT,
    CONV_FLIP,
    CONV_MATH,
    CONV_HAS_BIAS,
    CONV_ACTIVATION,
    CONV_HAS_RESIDUAL,
    CONV_X_PITCH,
    CONV_Y_PITCH,
    CONV_OUT_HEIGHT,
    CONV_OUT_WIDTH,
    CONV_FIELD_COUNT
};
enum { CONV_ZERO, CONV_EDGE, CONV_REFLECT, CONV_SYMMETRIC }; /* as in borders.cl */
enum { CONV_NCHW, CONV_NHWC };
enum { CONV_X, CONV_W, CONV_Y, CONV_BIAS };

/* One direction. Tap t of output i lies at i * stride + t * dilation - before. */
typedef struct {
    int64_t size, filter, stride, dilation, before, after, out;
} gt_conv_axis;

/* The problem as kernels see it. With a single channel the two layouts are one. */
typedef struct {
    gt_conv_axis rows, columns;
    int64_t batch, in_channels, out_channels;
    int64_t fan_in, fan_out; /* the input and the output channels of one group */
    int64_t x_pitch, y_pitch;
    int border;
    bool channels_last, flip, has_bias, has_residual;
    gt_activation activation;
} gt_layer;

gt_layer gt_conv2d_layer(const gt_problem *problem);

static inline int gt_layer_residual_operand(const gt_layer *layer) {
    return CONV_BIAS + layer->has_bias;
}

/* How far the inputs reach for `outputs` neighbouring outputs and `taps` neighbouring taps. */
static inline int64_t gt_conv_span(const gt_conv_axis *axis, int64_t outputs, int64_t taps) {
    return gt_add(gt_add(gt_mul(outputs - 1, axis->stride), gt_mul(taps - 1, axis->dilation)), 1);
}

/* Whether each output channel is made from the input channel of its own number alone. */
static inline bool gt_layer_is_depthwise(const gt_layer *layer) {
    return layer->fan_in == 1 && layer->fan_out == 1;
}

/* Adds a program that includes common.cl, for a kernel that takes every filter. */
int gt_conv2d_add_program(gt_recipe *recipe, const gt_problem *problem, const char *const *sources);

/* The same with the filter's size, stride and dilation compiled in, and with 32-bit indices.
 * gt_conv2d_check_indices says why that will not do, or gives NULL. */
int gt_conv2d_add_fixed_program(gt_recipe *recipe, const gt_problem *problem,
                                const char *const *sources);
const char *gt_conv2d_check_indices(const gt_layer *layer);

/* The part of that which compiles the filter in, for the program added last. */
void gt_conv2d_define_filter(gt_recipe *recipe, const gt_layer *layer);

/* For kernels that find the border with near_source: why they cannot, or NULL. */
const char *gt_conv2d_check_near_border(const gt_layer *layer);

/* Appends the arguments for common.cl's LAYER_PARAMETERS, whose INDEX is an int or a long. */
void gt_conv2d_add_layer(gt_launch *launch, const gt_layer *layer, gt_argument_kind index);

/* The place in a line of `size` whose value `place` holds, as numpy.pad fills it; -1 for a zero. */
int64_t gt_conv2d_source(int64_t border, int64_t place, int64_t size);

gt_number gt_conv2d_reference(const gt_problem *problem, const gt_host_data *data,
                              const int64_t at[4]);
double gt_conv2d_tolerance(const gt_problem *problem);
gt_status gt_conv2d_on_host(const gt_problem *problem, const gt_host_data *data, int part,
                            int parts);

void gt_conv2d_default_size(gt_problem *problem, const gt_caps *caps, int step);
bool gt_conv2d_shrink(gt_problem *problem, int operand);
void gt_conv2d_make_ragged(gt_problem *problem, uint64_t *random);
void gt_conv2d_randomize(gt_problem *problem, uint64_t *random);

#endif
