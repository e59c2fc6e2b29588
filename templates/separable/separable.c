/* The separable op. Its fields are some of conv2d's, whose rules it borrows. */
#include "separable.h"

#include <math.h>

extern const gt_op gt_conv2d;
extern const gt_variant gt_separable_fused, gt_separable_cpu, gt_separable_two_pass;

static const gt_variant *const variants[] = {&gt_separable_fused, &gt_separable_cpu,
                                             &gt_separable_two_pass};

static const char *const borders[] = {"zero", "edge", "reflect", "symmetric"};

/* conv2d's field, and this op's name, kind, default, least value and help. */
#define NUMBERS(ROW)                                                                               \
    ROW(CONV_HEIGHT, "height", GT_SIZE, GT_UNSET, 1, "rows of an image")                           \
    ROW(CONV_WIDTH, "width", GT_SIZE, GT_UNSET, 1, "columns of an image")                          \
    ROW(CONV_FILTER_HEIGHT, "filter_height", GT_OPTION, 3, 1, "taps of the vertical filter")       \
    ROW(CONV_FILTER_WIDTH, "filter_width", GT_OPTION, 3, 1, "taps of the horizontal filter")       \
    ROW(CONV_BATCH, "batch", GT_SIZE, 1, 0, "number of images")                                    \
    ROW(CONV_PAD_TOP, "pad_top", GT_OPTION, 0, 0, "rows added above")                              \
    ROW(CONV_PAD_LEFT, "pad_left", GT_OPTION, 0, 0, "columns added on the left")                   \
    ROW(CONV_PAD_BOTTOM, "pad_bottom", GT_OPTION, 0, 0, "rows added below")                        \
    ROW(CONV_PAD_RIGHT, "pad_right", GT_OPTION, 0, 0, "columns added on the right")                \
    ROW(CONV_X_PITCH, "x_pitch", GT_STRIDE, GT_UNSET, 1, "elements between rows of X")             \
    ROW(CONV_Y_PITCH, "y_pitch", GT_STRIDE, GT_UNSET, 1, "elements between rows of Y")             \
    ROW(CONV_OUT_HEIGHT, "out_height", GT_RESULT, GT_UNSET, 1, "rows of Y")                        \
    ROW(CONV_OUT_WIDTH, "out_width", GT_RESULT, GT_UNSET, 1, "columns of Y")
#define AS_FIELD(index, name, kind, initial, least, help)                                          \
    {name, kind, initial, least, GT_LARGEST_SIZE, NULL, help},
#define AS_INDEX(index, ...) index,

static const gt_field fields[] = {
    GT_COMMON_FIELDS_UP_TO(GT_F64),
    {"pad_same", GT_REQUEST, 0, 0, 1, NULL, "pad so that Y is as large as X"},
    {"border", GT_OPTION, CONV_ZERO, 0, 3, borders, "what the padding holds"},
    {"flip", GT_SWITCH, 0, 0, 1, NULL, "true convolution, not cross-correlation"},
    NUMBERS(AS_FIELD)};

static const int conv2d_fields[GT_COUNT(fields)] = {
    GT_FIELD_DTYPE, GT_FIELD_UNALIGNED, CONV_PAD_SAME, CONV_BORDER, CONV_FLIP, NUMBERS(AS_INDEX)};

static gt_problem as_conv2d(const gt_problem *problem) {
    gt_problem conv2d;
    gt_problem_init(&conv2d, &gt_conv2d);
    for (int i = 0; i < GT_COUNT(fields); i++)
        conv2d.field[conv2d_fields[i]] = problem->field[i];
    return conv2d;
}

static void take_fields(gt_problem *problem, const gt_problem *conv2d) {
    for (int i = 0; i < GT_COUNT(fields); i++)
        problem->field[i] = conv2d->field[conv2d_fields[i]];
}

bool gt_separable_from_conv2d(const gt_problem *conv2d, gt_problem *separable) {
    gt_problem_init(separable, &gt_separable);
    take_fields(separable, conv2d);
    gt_problem back = as_conv2d(separable);
    for (int i = 0; i < gt_conv2d.field_count; i++)
        if (back.field[i] != conv2d->field[i])
            return false;
    return gt_problem_dtype(conv2d) <= fields[GT_FIELD_DTYPE].most;
}

gt_layer gt_separable_layer(const gt_problem *problem) {
    gt_problem conv2d = as_conv2d(problem);
    return gt_conv2d_layer(&conv2d);
}

void gt_separable_add_arguments(gt_launch *launch, const gt_layer *layer, gt_argument_kind index) {
    for (int operand = SEPARABLE_X; operand <= SEPARABLE_Y; operand++)
        GT_ARGUMENTS(launch, gt_operand_arg(operand));
    const gt_conv_axis *axes[] = {&layer->rows, &layer->columns};
    for (int i = 0; i < 2; i++)
        GT_ARGUMENTS(launch, {index, axes[i]->size}, {index, axes[i]->out},
                     {index, axes[i]->before}, {index, axes[i]->filter});
    GT_ARGUMENTS(launch, {index, layer->x_pitch}, {index, layer->y_pitch}, gt_int(layer->border),
                 gt_int(layer->flip));
}

static gt_status set_as_conv2d(gt_problem *problem, const char *name, const char *text) {
    gt_problem conv2d = as_conv2d(problem);
    GT_TRY(gt_problem_set_text(&conv2d, name, text));
    take_fields(problem, &conv2d);
    return GT_OK;
}

static gt_status set_size(gt_problem *problem, const char *text) {
    return set_as_conv2d(problem, "size", text);
}

static gt_status set_filter(gt_problem *problem, const char *text) {
    return set_as_conv2d(problem, "filter", text);
}

static gt_status set_pad(gt_problem *problem, const char *text) {
    return set_as_conv2d(problem, "pad", text);
}

static const gt_shorthand shorthands[] = {
    {"size", set_size, "HxW of an image, or N for a square"},
    {"filter", set_filter, "RxS: the taps of the vertical and the horizontal filter (default 3x3)"},
    {"pad", set_pad, "N, HxW, T,B,L,R or same (default 0)"},
    {0},
};

static gt_operand taps(const gt_problem *problem, const char *name, int64_t count) {
    return (gt_operand){.name = name,
                        .dtype = gt_problem_dtype(problem),
                        .access = GT_READ,
                        .extent = {1, 1, 1, count}};
}

static gt_status resolve(gt_problem *problem) {
    gt_problem conv2d = as_conv2d(problem);
    GT_TRY(gt_conv2d.resolve(&conv2d));
    take_fields(problem, &conv2d);
    int64_t rows = conv2d.field[CONV_FILTER_HEIGHT], columns = conv2d.field[CONV_FILTER_WIDTH];
    problem->operand[SEPARABLE_X] = conv2d.operand[CONV_X];
    problem->operand[SEPARABLE_VERTICAL] = taps(problem, "vertical", rows);
    problem->operand[SEPARABLE_HORIZONTAL] = taps(problem, "horizontal", columns);
    problem->operand[SEPARABLE_Y] = conv2d.operand[CONV_Y];
    problem->operand_count = 4;
    problem->flops =
        2.0 * (double)gt_operand_elements(&conv2d.operand[CONV_Y]) * (double)(rows + columns);
    return GT_OK;
}

/* As for conv2d, a sum of k terms errs by under k epsilon. Each sum's error meets the other's
 * growth, which is like the root of its length. One misplaced term is 0.125 on average. */
static double tolerance(const gt_problem *problem) {
    gt_layer layer = gt_separable_layer(problem);
    double rows = (double)layer.rows.filter, columns = (double)layer.columns.filter;
    return 2 * gt_dtype_epsilon(gt_problem_dtype(problem)) *
           (rows * sqrt(columns) + columns * sqrt(rows));
}

static void default_size(gt_problem *problem, const gt_caps *caps, int step) {
    gt_problem conv2d = as_conv2d(problem);
    gt_conv2d.default_size(&conv2d, caps, step);
    take_fields(problem, &conv2d);
}

static bool shrink(gt_problem *problem, int factor) {
    gt_problem conv2d = as_conv2d(problem);
    bool shrank = gt_conv2d.shrink(&conv2d, factor);
    take_fields(problem, &conv2d);
    return shrank;
}

static void make_ragged(gt_problem *problem, uint64_t *random) {
    gt_problem conv2d = as_conv2d(problem);
    gt_conv2d.make_ragged(&conv2d, random);
    take_fields(problem, &conv2d);
}

static void randomize(gt_problem *problem, uint64_t *random) {
    static const int largest[2][3] = {{9, 70, 150}, {9, 300, 700}};
    gt_problem conv2d = as_conv2d(problem);
    int64_t *field = conv2d.field, step = gt_random(random) % 2 ? 4 : 1, padding = 0;
    for (int axis = 0; axis < 2; axis++) {
        int64_t filter = gt_random_between(random, 1, gt_random(random) % 2 ? 9 : 33);
        int64_t out =
            gt_random_between(random, 1, largest[axis][gt_min(2, gt_random_between(random, 0, 3))]);
        int64_t reach = gt_round_up(out, step) + filter - 1;
        int64_t before = gt_random_between(random, 0, gt_min(filter, reach - 1));
        int64_t after = gt_random_between(random, 0, gt_min(filter, reach - 1 - before));
        field[CONV_FILTER_HEIGHT + axis] = filter;
        field[CONV_PAD_TOP + axis] = before;
        field[CONV_PAD_BOTTOM + axis] = after;
        field[CONV_HEIGHT + axis] = reach - before - after;
        field[CONV_Y_PITCH] = reach - filter + 1 + step * gt_random_between(random, 0, 2);
        padding += before + after;
    }
    field[CONV_X_PITCH] = field[CONV_WIDTH] + step * gt_random_between(random, 0, 2);
    field[CONV_BATCH] = gt_random_between(random, 1, 3);
    field[CONV_BORDER] = padding ? gt_random_between(random, CONV_ZERO, CONV_SYMMETRIC) : CONV_ZERO;
    field[CONV_FLIP] = gt_random_between(random, 0, 1);
    take_fields(problem, &conv2d);
}

const gt_op gt_separable = {
    .name = "separable",
    .fields = fields,
    .field_count = GT_COUNT(fields),
    .shorthands = shorthands,
    .variants = variants,
    .variant_count = GT_COUNT(variants),
    .resolve = resolve,
    .tolerance = tolerance,
    .compute_on_host = gt_separable_on_host,
    .default_size = default_size,
    .shrink = shrink,
    .make_ragged = make_ragged,
    .randomize = randomize,
};
