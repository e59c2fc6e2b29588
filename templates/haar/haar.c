/* The haar op: its fields, their rules, and its table of variants. */
#include "haar.h"

#include <string.h>

extern const gt_variant gt_haar_fused, gt_haar_cpu, gt_haar_per_level;

static const gt_variant *const variants[] = {&gt_haar_fused, &gt_haar_cpu, &gt_haar_per_level};

static const char *const norms[] = {"ortho", "average"};
static const char *const layouts[] = {"packed", "interleaved"};

#define NUMBER(name, kind, initial, least, help)                                                   \
    { name, kind, initial, least, GT_LARGEST_SIZE, NULL, help }

static const gt_field fields[] = {
    GT_COMMON_FIELDS_UP_TO(GT_F64),
    [HAAR_HEIGHT] = NUMBER("height", GT_SIZE, 1, 0, "rows of the signal"),
    [HAAR_WIDTH] = NUMBER("width", GT_SIZE, GT_UNSET, 0, "samples in a row of the signal"),
    [HAAR_BATCH] = NUMBER("batch", GT_SIZE, 1, 0, "number of signals"),
    [HAAR_DIMS] = {"dims", GT_OPTION, 2, 1, 2, NULL, "axes to transform"},
    [HAAR_LEVELS] = {"levels", GT_SIZE, 1, HAAR_ALL_LEVELS, HAAR_MOST_LEVELS, NULL,
                     "how often to halve the signal"},
    [HAAR_INVERSE] = {"inverse", GT_SWITCH, 0, 0, 1, NULL, "from coefficients to the signal"},
    [HAAR_NORM] = {"norm", GT_OPTION, HAAR_ORTHO, 0, 1, norms, "divide pairs by sqrt(2), or by 2"},
    [HAAR_LAYOUT] = {"layout", GT_OPTION, HAAR_PACKED, 0, 1, layouts, "order of the coefficients"},
    [HAAR_SIGNAL_PITCH] =
        NUMBER("signal_pitch", GT_STRIDE, GT_UNSET, 1, "elements from one row to the next"),
    [HAAR_SIGNAL_STRIDE] =
        NUMBER("signal_stride", GT_STRIDE, GT_UNSET, 1, "elements from one signal to the next"),
    [HAAR_COEFFICIENT_PITCH] =
        NUMBER("coefficient_pitch", GT_STRIDE, GT_UNSET, 1, "elements from one row to the next"),
    [HAAR_COEFFICIENT_STRIDE] =
        NUMBER("coefficient_stride", GT_STRIDE, GT_UNSET, 1, "elements from one array to the next"),
    [HAAR_COEFFICIENT_HEIGHT] =
        NUMBER("coefficient_height", GT_RESULT, GT_UNSET, 0, "rows of coefficients"),
    [HAAR_COEFFICIENT_WIDTH] =
        NUMBER("coefficient_width", GT_RESULT, GT_UNSET, 0, "coefficients in a row"),
};

static gt_status set_size(gt_problem *problem, const char *text) {
    int64_t sides[2];
    int dims = gt_parse_ints(text, 'x', sides, 2);
    if (dims == 0)
        return gt_fail(GT_INVALID, "size is '%s', but haar takes HxW or N in whole numbers", text);
    /* An earlier size may be replaced, but dims that were asked for may not. */
    if (dims > problem->field[HAAR_DIMS] && problem->field[HAAR_WIDTH] == GT_UNSET)
        return gt_fail(GT_INVALID, "size is %s, but dims is 1: give the length alone", text);
    if (gt_problem_set(problem, HAAR_HEIGHT, dims == 2 ? sides[0] : 1) != GT_OK ||
        gt_problem_set(problem, HAAR_WIDTH, sides[dims - 1]) != GT_OK)
        return gt_fail(GT_INVALID, "size %s: %s", text, gt_message());
    return gt_problem_set(problem, HAAR_DIMS, dims);
}

static gt_status set_levels(gt_problem *problem, const char *text) {
    int64_t levels = HAAR_ALL_LEVELS;
    if (strcmp(text, "all") != 0 &&
        (!gt_parse_int(text, &levels) || levels < 1 || levels > HAAR_MOST_LEVELS))
        return gt_fail(GT_INVALID, "levels is '%s', but must be from 1 to %d, or all", text,
                       HAAR_MOST_LEVELS);
    return gt_problem_set(problem, HAAR_LEVELS, levels);
}

static const gt_shorthand shorthands[] = {
    {"size", set_size, "HxW, or N for 1-D; of the signal, also with --inverse"},
    {"levels", set_levels, "a number, or all"},
    {0},
};

static gt_status check_levels(gt_problem *problem) {
    int64_t *field = problem->field;
    int most = gt_haar_most_levels(problem);
    char size[48] = "";
    if (field[HAAR_DIMS] == 2)
        gt_append(size, sizeof size, "%" PRId64 "x", field[HAAR_HEIGHT]);
    gt_append(size, sizeof size, "%" PRId64, field[HAAR_WIDTH]);

    if (field[HAAR_LEVELS] == HAAR_ALL_LEVELS)
        field[HAAR_LEVELS] = gt_max(1, most);
    if (field[HAAR_LEVELS] == 0)
        return gt_fail(GT_INVALID, "levels is 0, but must be at least 1");
    if (field[HAAR_HEIGHT] == 0 || field[HAAR_WIDTH] == 0)
        return GT_OK;
    if (field[HAAR_LEVELS] > most)
        return gt_fail(GT_INVALID, "levels is %" PRId64 ", but a size of %s allows at most %d",
                       field[HAAR_LEVELS], size, most);
    int64_t block = INT64_C(1) << field[HAAR_LEVELS];
    bool divides = field[HAAR_WIDTH] % block == 0 &&
                   (field[HAAR_DIMS] == 1 || field[HAAR_HEIGHT] % block == 0);
    if (field[HAAR_LAYOUT] == HAAR_INTERLEAVED && !divides)
        return gt_fail(GT_INVALID,
                       "the interleaved layout needs a size that divides by 2^levels = %" PRId64
                       ", and %s does not",
                       block, size);
    return GT_OK;
}

/* `pitch_field` is followed by the field of the stride. */
static gt_status describe_operand(gt_problem *problem, int operand, int pitch_field, int64_t height,
                                  int64_t width) {
    int64_t *pitch = &problem->field[pitch_field];
    int64_t *stride = pitch + 1;
    int64_t batch = problem->field[HAAR_BATCH];
    if (*pitch == GT_UNSET)
        *pitch = gt_max(1, width);
    if (*pitch < width)
        return gt_fail(GT_INVALID, "%s is %" PRId64 ", but must be at least %" PRId64,
                       fields[pitch_field].name, *pitch, width);
    if (*stride == GT_UNSET)
        *stride = gt_max(1, gt_mul(height, *pitch));
    int64_t span = height > 0 ? gt_add(gt_mul(height - 1, *pitch), width) : 0;
    if (operand == HAAR_OUTPUT && batch > 1 && *stride < span)
        return gt_fail(GT_INVALID, "%s is %" PRId64 ", so outputs of %" PRId64 " would overlap",
                       fields[pitch_field + 1].name, *stride, span);
    problem->operand[operand] = (gt_operand){.name = operand == HAAR_INPUT ? "input" : "output",
                                             .dtype = gt_problem_dtype(problem),
                                             .access = operand == HAAR_INPUT ? GT_READ : GT_WRITE,
                                             .extent = {1, batch, height, width},
                                             .stride = {0, *stride, *pitch}};
    return GT_OK;
}

static gt_status resolve(gt_problem *problem) {
    int64_t *field = problem->field;
    if (field[HAAR_DIMS] == 1 && field[HAAR_HEIGHT] != 1)
        return gt_fail(GT_INVALID, "height is %" PRId64 ", but dims is 1: rows count as the batch",
                       field[HAAR_HEIGHT]);
    GT_TRY(check_levels(problem));
    gt_haar_bands whole = gt_haar_bands_at(problem, 0);
    field[HAAR_COEFFICIENT_HEIGHT] = whole.down;
    field[HAAR_COEFFICIENT_WIDTH] = whole.across;
    int signal = field[HAAR_INVERSE] ? HAAR_OUTPUT : HAAR_INPUT;
    GT_TRY(describe_operand(problem, signal, HAAR_SIGNAL_PITCH, whole.height, whole.width));
    GT_TRY(describe_operand(problem, !signal, HAAR_COEFFICIENT_PITCH, whole.down, whole.across));
    problem->operand_count = 2;

    /* A level costs each of its samples an addition for each axis, and one multiplication. */
    problem->flops = 0;
    for (int level = 0; level < field[HAAR_LEVELS]; level++)
        problem->flops += (double)(field[HAAR_DIMS] + 1) * (double)field[HAAR_BATCH] *
                          (double)gt_haar_side_at(whole.height, level) *
                          (double)gt_haar_side_at(whole.width, level);
    return GT_OK;
}

static void default_size(gt_problem *problem, const gt_caps *caps, int step) {
    static const int halvings[][3] = {{8, 10, 11}, {9, 11, 12}, {9, 12, 13}};
    int64_t *field = problem->field;
    int bits = halvings[caps->is_cpu ? 0 : caps->compute_units < 40 ? 1 : 2][step];
    bool flat = field[HAAR_DIMS] == 1;
    field[HAAR_WIDTH] = INT64_C(1) << gt_max(flat ? 2 * bits : bits, field[HAAR_LEVELS]);
    field[HAAR_HEIGHT] = flat ? 1 : field[HAAR_WIDTH];
}

/* After the size has changed: no more levels than it allows, and sides that suit the layout. */
static void fit_levels(gt_problem *problem) {
    int64_t *field = problem->field;
    field[HAAR_LEVELS] = gt_min(field[HAAR_LEVELS], gt_haar_most_levels(problem));
    if (field[HAAR_LAYOUT] != HAAR_INTERLEAVED)
        return;
    for (int side = field[HAAR_DIMS] == 2 ? HAAR_HEIGHT : HAAR_WIDTH; side <= HAAR_WIDTH; side++)
        field[side] = field[side] >> field[HAAR_LEVELS] << field[HAAR_LEVELS];
}

static bool shrink(gt_problem *problem, int factor) {
    int64_t *field = problem->field;
    int longest = field[HAAR_HEIGHT] > field[HAAR_WIDTH] ? HAAR_HEIGHT : HAAR_WIDTH;
    if (field[HAAR_BATCH] >= factor)
        field[HAAR_BATCH] /= factor;
    else if (field[longest] / factor >= 64)
        field[longest] /= factor;
    else
        return false;
    fit_levels(problem);
    return true;
}

/* Leaves gaps between rows and between signals, in multiples of `step` elements. */
static void spread(gt_problem *problem, uint64_t *random, int step) {
    gt_haar_bands whole = gt_haar_bands_at(problem, 0);
    const int64_t shapes[][2] = {{whole.height, whole.width}, {whole.down, whole.across}};
    for (int i = 0; i < 2; i++) {
        int64_t *pitch = &problem->field[i ? HAAR_COEFFICIENT_PITCH : HAAR_SIGNAL_PITCH];
        pitch[0] = gt_round_up(shapes[i][1], step) + step * gt_random_between(random, 0, 3);
        pitch[1] = shapes[i][0] * pitch[0] + step * gt_random_between(random, 0, 3);
    }
}

static void make_ragged(gt_problem *problem, uint64_t *random) {
    /* Past the largest tile, so that whole tiles and cut ones both occur. */
    int64_t *field = problem->field;
    int64_t widest = field[HAAR_DIMS] == 1 ? 40000 : 1100;
    if (field[HAAR_HEIGHT] > 256)
        field[HAAR_HEIGHT] = gt_random_between(random, 257, 330);
    if (field[HAAR_WIDTH] > widest)
        field[HAAR_WIDTH] = widest + gt_random_between(random, 0, 200);
    field[HAAR_BATCH] = gt_min(field[HAAR_BATCH], 3);
    fit_levels(problem);
    spread(problem, random, 4);
}

static void randomize(gt_problem *problem, uint64_t *random) {
    static const int largest[][4] = {{9, 300, 5000, 70000}, {9, 70, 300, 600}};
    int64_t *field = problem->field;
    int step = gt_random(random) % 2 ? 4 : 1;
    field[HAAR_DIMS] = gt_random(random) % 3 ? 2 : 1;
    for (int side = HAAR_HEIGHT; side <= HAAR_WIDTH; side++) {
        int most = largest[field[HAAR_DIMS] - 1][gt_min(3, gt_random_between(random, 0, 4))];
        field[side] = gt_round_up(gt_random_between(random, 2, most), step);
    }
    if (field[HAAR_DIMS] == 1)
        field[HAAR_HEIGHT] = 1;
    field[HAAR_BATCH] = gt_random(random) % 3 ? 1 : gt_random_between(random, 2, 3);
    field[HAAR_LEVELS] = gt_random_between(random, 1, gt_haar_most_levels(problem) + 3);
    field[HAAR_INVERSE] = gt_random_between(random, 0, 1);
    field[HAAR_NORM] = gt_random_between(random, 0, 1);
    field[HAAR_LAYOUT] = gt_random(random) % 4 ? HAAR_PACKED : HAAR_INTERLEAVED;
    fit_levels(problem);
    spread(problem, random, step);
}

const gt_op gt_haar = {
    .name = "haar",
    .fields = fields,
    .field_count = HAAR_FIELD_COUNT,
    .shorthands = shorthands,
    .variants = variants,
    .variant_count = GT_COUNT(variants),
    .resolve = resolve,
    .reference = gt_haar_reference,
    .tolerance = gt_haar_tolerance,
    .compute_on_host = gt_haar_on_host,
    .finish_on_host = gt_haar_finish_on_host,
    .default_size = default_size,
    .shrink = shrink,
    .make_ragged = make_ragged,
    .randomize = randomize,
};
