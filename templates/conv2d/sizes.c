/* The conv2d problems that the tuner and the self-test make up. */
#include "conv2d.h"

#include "product.h"

/* The smallest image, along one axis, that the filter and the padding both fit in. */
static int64_t least_size(const gt_conv_axis *axis) {
    return gt_max(gt_conv_span(axis, 1, axis->filter), gt_max(axis->before, axis->after) + 1);
}

void gt_conv2d_default_size(gt_problem *problem, const gt_caps *caps, int step) {
    static const int cpu[] = {256, 1024, 2048};
    static const int gpu[] = {256, 1024, 4096};
    gt_layer layer = gt_conv2d_layer(problem);
    int64_t planes = gt_mul(layer.batch, gt_max(layer.in_channels, layer.out_channels));
    int64_t side = (caps->is_cpu ? cpu : gpu)[step];
    for (; planes > 4 && side > 8; planes /= 4)
        side /= 2;
    problem->field[CONV_HEIGHT] = gt_max(side, least_size(&layer.rows));
    problem->field[CONV_WIDTH] = gt_max(side, least_size(&layer.columns));
}

bool gt_conv2d_shrink(gt_problem *problem, int factor) {
    gt_layer layer = gt_conv2d_layer(problem);
    int64_t by_batch = gt_max(1, gt_min(layer.batch, factor));
    int64_t rows = layer.rows.out * by_batch / factor;
    if (rows < gt_min(8, layer.rows.out))
        return false;
    problem->field[CONV_BATCH] /= by_batch;
    problem->field[CONV_HEIGHT] =
        gt_max(1, layer.rows.size - (layer.rows.out - rows) * layer.rows.stride);
    return true;
}

/* Leaves gaps between rows, in multiples of `step` elements. */
static void spread(gt_problem *problem, uint64_t *random, int step) {
    gt_problem dense = *problem;
    if (gt_problem_resolve(&dense) != GT_OK)
        return;
    for (int i = CONV_X_PITCH; i <= CONV_Y_PITCH; i++)
        problem->field[i] = dense.field[i] + step * gt_random_between(random, 0, 3);
}

/* A size from about `wanted` up that leaves the remainders of X and Y by the vector width alone. */
static int64_t ragged_size(const gt_conv_axis *axis, int64_t wanted, uint64_t *random) {
    int64_t step = 8 * axis->stride;
    int64_t size = least_size(axis) + wanted + step * gt_random_between(random, 0, 6);
    return axis->size <= size ? axis->size : size + (axis->size - size) % step;
}

void gt_conv2d_make_ragged(gt_problem *problem, uint64_t *random) {
    gt_layer layer = gt_conv2d_layer(problem);
    problem->field[CONV_HEIGHT] = ragged_size(&layer.rows, 130, random);
    problem->field[CONV_WIDTH] = ragged_size(&layer.columns, 520, random);
    problem->field[CONV_BATCH] = gt_min(layer.batch, 3);
    spread(problem, random, 8);
}

static bool one_in(uint64_t *random, int chances) {
    return gt_random(random) % chances == 0;
}

static void randomize_channels(int64_t *field, uint64_t *random) {
    bool depthwise = !one_in(random, 3);
    int64_t groups = one_in(random, 2) ? 1 : gt_random_between(random, 2, 4);
    field[CONV_GROUPS] = depthwise && one_in(random, 4) ? 4 * groups : groups;
    for (int i = CONV_IN_CHANNELS; i <= CONV_OUT_CHANNELS; i++)
        field[i] = field[CONV_GROUPS] * (depthwise ? 1 : gt_random_between(random, 1, 5));
}

static void randomize_axis(int64_t *field, int axis, bool padded, uint64_t *random) {
    static const int largest[] = {4, 40, 70, 300};
    field[CONV_HEIGHT + axis] = gt_random_between(random, 1, largest[gt_random(random) % 4]);
    field[CONV_FILTER_HEIGHT + axis] = gt_random_between(random, 1, one_in(random, 4) ? 13 : 5);
    field[CONV_STRIDE_HEIGHT + axis] = one_in(random, 4) ? gt_random_between(random, 2, 3) : 1;
    field[CONV_DILATION_HEIGHT + axis] = one_in(random, 4) ? gt_random_between(random, 2, 3) : 1;
    field[CONV_PAD_TOP + axis] = padded ? gt_random_between(random, 0, 9) : 0;
    field[CONV_PAD_BOTTOM + axis] = padded ? gt_random_between(random, 0, 9) : 0;
}

/* A network's layer: many channels, often whole vectors of them, over a small image. */
static void make_dense_layer(int64_t *field, uint64_t *random) {
    int step = one_in(random, 3) ? 1 : 8;
    bool pointwise = one_in(random, 4);
    field[CONV_GROUPS] = one_in(random, 4) ? 2 : 1;
    for (int i = CONV_IN_CHANNELS; i <= CONV_OUT_CHANNELS; i++) {
        int64_t channels = gt_random_between(random, 1, one_in(random, 3) ? 150 : 24);
        field[i] = field[CONV_GROUPS] * gt_round_up(channels, step);
    }
    for (int axis = 0; axis < 2; axis++) {
        field[CONV_HEIGHT + axis] = gt_min(field[CONV_HEIGHT + axis], 12 + 4 * axis);
        if (!pointwise)
            continue;
        field[CONV_FILTER_HEIGHT + axis] = field[CONV_STRIDE_HEIGHT + axis] = 1;
        field[CONV_PAD_TOP + axis] = field[CONV_PAD_BOTTOM + axis] = 0;
    }
}

/* Narrow groups, or the few channels of a network's first layers. */
static void make_narrow_layer(int64_t *field, uint64_t *random) {
    bool is_first = one_in(random, 3);
    bool is_dense = is_first || one_in(random, 3);
    int64_t groups = is_dense ? 1 : 2 * gt_random_between(random, 1, 10);
    field[CONV_GROUPS] = groups;
    field[CONV_IN_CHANNELS] = groups * gt_random_between(random, 1, 4) *
                              (is_first   ? 1
                               : is_dense ? 16
                                          : 4);
    field[CONV_OUT_CHANNELS] =
        is_dense ? 8 * gt_random_between(random, 1, 12) : groups * (4 << gt_random(random) % 4);
    for (int axis = 0; axis < 2; axis++) {
        field[CONV_HEIGHT + axis] = gt_random_between(random, 1, 40);
        field[CONV_FILTER_HEIGHT + axis] = gt_random_between(random, 1, is_first ? 7 : 3);
    }
}

/* A network's depthwise layer, over a small image. */
static void make_depthwise_layer(int64_t *field, uint64_t *random) {
    int step = one_in(random, 3) ? 1 : 8;
    field[CONV_GROUPS] = gt_round_up(gt_random_between(random, 2, 200), step);
    field[CONV_IN_CHANNELS] = field[CONV_OUT_CHANNELS] = field[CONV_GROUPS];
    for (int axis = 0; axis < 2; axis++) {
        field[CONV_HEIGHT + axis] = gt_random_between(random, 1, 24);
        field[CONV_FILTER_HEIGHT + axis] = gt_random_between(random, 2, 7);
        field[CONV_STRIDE_HEIGHT + axis] = gt_random_between(random, 1, 2);
        field[CONV_DILATION_HEIGHT + axis] = 1;
    }
}

static void randomize_epilogue(gt_problem *problem, uint64_t *random) {
    bool rounds = gt_problem_dtype(problem) == GT_F32 && one_in(random, 2);
    problem->field[CONV_MATH] = rounds ? gt_random_between(random, GT_TF32, GT_SPLIT) : GT_STRICT;
    problem->field[CONV_HAS_BIAS] = one_in(random, 3);
    problem->field[CONV_HAS_RESIDUAL] = one_in(random, 4);
    problem->field[CONV_ACTIVATION] = one_in(random, 4)
                                          ? gt_pick_activation(gt_problem_dtype(problem), *random)
                                          : GT_NO_ACTIVATION;
}

void gt_conv2d_randomize(gt_problem *problem, uint64_t *random) {
    int64_t *field = problem->field;
    int step = one_in(random, 3) ? 1 : 4;
    bool dense = one_in(random, 2);
    bool depthwise = !dense && one_in(random, 4);
    bool narrow = dense && one_in(random, 5);
    gt_problem resolved;
    randomize_epilogue(problem, random);
    do {
        bool padded = one_in(random, 3);
        for (int axis = 0; axis < 2; axis++)
            randomize_axis(field, axis, padded, random);
        randomize_channels(field, random);
        if (narrow)
            make_narrow_layer(field, random);
        else if (dense)
            make_dense_layer(field, random);
        if (depthwise)
            make_depthwise_layer(field, random);
        field[CONV_WIDTH] = gt_round_up(field[CONV_WIDTH], step);
        field[CONV_BATCH] = gt_random_between(random, 1, 3);
        field[CONV_PAD_SAME] = !padded && one_in(random, 2);
        bool has_border = (padded || field[CONV_PAD_SAME]) && !one_in(random, 4);
        field[CONV_BORDER] = has_border ? gt_random_between(random, 0, 3) : CONV_ZERO;
        field[CONV_LAYOUT] = one_in(random, dense || depthwise ? 2 : 3) ? CONV_NHWC : CONV_NCHW;
        field[CONV_FLIP] = one_in(random, 2);
        resolved = *problem;
    } while (gt_problem_resolve(&resolved) != GT_OK);
    if (!dense || one_in(random, 2))
        spread(problem, random, dense ? 2 * step : step);
}
