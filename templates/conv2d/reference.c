/* What a conv2d must give. Written from the caller's view, sharing nothing with the kernels. */
#include "conv2d.h"

#include "product.h"

#include <math.h>

int64_t gt_conv2d_source(int64_t border, int64_t place, int64_t size) {
    if (place >= 0 && place < size)
        return place;
    if (border == CONV_ZERO)
        return -1;
    if (border == CONV_EDGE || size == 1)
        return place < 0 ? 0 : size - 1;
    /* The line and its mirror image repeat: a b c b, or a b c c b a. */
    int64_t period = border == CONV_REFLECT ? 2 * size - 2 : 2 * size;
    place = (place % period + period) % period;
    return place < size ? place : period - place - (border == CONV_SYMMETRIC);
}

/* Where tap number `tap` of output number `output` reads, along the height (0) or the width (1). */
static int64_t tap_source(const int64_t *field, int axis, int64_t output, int64_t tap) {
    if (field[CONV_FLIP])
        tap = field[CONV_FILTER_HEIGHT + axis] - 1 - tap;
    int64_t place = output * field[CONV_STRIDE_HEIGHT + axis] +
                    tap * field[CONV_DILATION_HEIGHT + axis] - field[CONV_PAD_TOP + axis];
    return gt_conv2d_source(field[CONV_BORDER], place, field[CONV_HEIGHT + axis]);
}

static double pixel(const gt_problem *problem, const gt_host_data *data, int64_t image,
                    int64_t channel, int64_t row, int64_t column) {
    if (row < 0 || column < 0)
        return 0;
    const int64_t *field = problem->field;
    int64_t channels = field[CONV_IN_CHANNELS];
    int64_t height = field[CONV_HEIGHT];
    int64_t pitch = field[CONV_X_PITCH];
    int64_t index = field[CONV_LAYOUT] == CONV_NCHW
                        ? ((image * channels + channel) * height + row) * pitch + column
                        : (image * height + row) * pitch + column * channels + channel;
    return gt_load(gt_problem_dtype(problem), data->operand[CONV_X], index);
}

static double residual_at(const gt_problem *problem, const gt_host_data *data,
                          const int64_t at[4]) {
    const int64_t *stride = problem->operand[CONV_Y].stride;
    return gt_load(gt_problem_dtype(problem), data->operand[gt_residual_operand(problem)],
                   at[0] * stride[0] + at[1] * stride[1] + at[2] * stride[2] + at[3]);
}

gt_number gt_conv2d_reference(const gt_problem *problem, const gt_host_data *data,
                              const int64_t at[4]) {
    const int64_t *field = problem->field;
    gt_dtype dtype = gt_problem_dtype(problem);
    bool planar = field[CONV_LAYOUT] == CONV_NCHW;
    int64_t filter = planar ? at[1] : at[3] % field[CONV_OUT_CHANNELS];
    int64_t column = planar ? at[3] : at[3] / field[CONV_OUT_CHANNELS];
    int64_t group = filter / (field[CONV_OUT_CHANNELS] / field[CONV_GROUPS]);
    int64_t depth = field[CONV_IN_CHANNELS] / field[CONV_GROUPS];
    int64_t taps = field[CONV_FILTER_HEIGHT] * field[CONV_FILTER_WIDTH];

    double bias = field[CONV_HAS_BIAS] ? gt_load(dtype, data->operand[CONV_BIAS], filter) : 0;
    double residual = field[CONV_HAS_RESIDUAL] ? residual_at(problem, data, at) : 0;
    long double sum = (long double)bias + residual;
    uint32_t wrapped_sum =
        dtype == GT_I32 ? (uint32_t)(int32_t)bias + (uint32_t)(int32_t)residual : 0;
    for (int64_t i = 0; i < depth * taps; i++) {
        int64_t channel = planar ? i / taps : i % depth;
        int64_t tap = planar ? i % taps : i / depth;
        double weight = gt_load(dtype, data->operand[CONV_W], filter * depth * taps + i);
        double value = pixel(problem, data, at[0], group * depth + channel,
                             tap_source(field, 0, at[2], tap / field[CONV_FILTER_WIDTH]),
                             tap_source(field, 1, column, tap % field[CONV_FILTER_WIDTH]));
        if (dtype == GT_I32)
            wrapped_sum += (uint32_t)(int32_t)weight * (uint32_t)(int32_t)value;
        else
            sum += (long double)weight * value;
    }
    double result = dtype == GT_I32 ? (int32_t)wrapped_sum : (double)sum;
    return gt_activate(field[CONV_ACTIVATION], result);
}

/* An output is a sum of k products. Each addition rounds a partial sum that has grown like sqrt(k),
 * so over random inputs the error's deviation is about k epsilon / 20, or twice that where a border
 * repeats one large pixel, and the worst of a billion outputs stays under k epsilon. The factor 2
 * is for two such results. One lost or misplaced term is 0.25 on average. Rounding the inputs to
 * tf32 costs about sqrt(k) / 10,000, and up to 2^-10 for a single term, which is allowed only when
 * asked for. */
double gt_conv2d_tolerance(const gt_problem *problem) {
    int64_t terms = problem->operand[CONV_W].extent[3] / problem->field[CONV_OUT_CHANNELS];
    double rounded_inputs =
        problem->field[CONV_MATH] == GT_TF32 ? 0x1p-9 * (1 + sqrt((double)terms)) : 0;
    int64_t additions = terms + 2 + problem->field[CONV_HAS_RESIDUAL];
    double rounded_sums = 2 * gt_dtype_epsilon(gt_problem_dtype(problem)) * (double)additions;
    return gt_activation_tolerance(problem->field[CONV_ACTIVATION], rounded_sums + rounded_inputs);
}
