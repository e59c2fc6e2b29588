/* The denoise op: its fields, their rules, and its table of variants. */
#include "denoise.h"

#include <string.h>

/* The local method gains nothing from deeper levels. The others leave the deepest alone, as
 * scikit-image does. */
enum { LOCAL_LEVELS = 5, SPARED_LEVELS = 3, MOST_SHIFTS = 64 };

/* Kernels count past the end of a side by up to a few tiles. */
enum { LONGEST_SIDE = DENOISE_MOST_SAMPLES - 1023 };

/* For each sample at each level: the details, their energies and gains, and the inverse. */
#define LEVEL_FLOPS 100

extern const gt_variant gt_denoise_tiled;

static const gt_variant *const variants[] = {&gt_denoise_tiled};

static const char *const colours[] = {"opponent", "rgb"};
static const char *const methods[] = {"local", "bayes", "visu"};

static const gt_field fields[] = {
    GT_COMMON_FIELDS_UP_TO(GT_F64),
    [DENOISE_HEIGHT] = {"height", GT_SIZE, 1, 1, LONGEST_SIDE, NULL, "rows of the picture"},
    [DENOISE_WIDTH] = {"width", GT_SIZE, GT_UNSET, 1, LONGEST_SIDE, NULL, "pixels in a row"},
    [DENOISE_CHANNELS] = {"channels", GT_OPTION, 1, 1, 4, NULL,
                          "samples in a pixel; the last of 2 or 4 is alpha"},
    [DENOISE_LEVELS] = {"levels", GT_SIZE, DENOISE_USUAL_LEVELS, DENOISE_ALL_LEVELS,
                        DENOISE_MOST_LEVELS, NULL, "levels to threshold"},
    [DENOISE_SHIFTS] = {"shifts", GT_OPTION, 1 << LOCAL_LEVELS, 1, MOST_SHIFTS, NULL,
                        "shifts to average along each axis: a power of 2"},
    [DENOISE_COLOUR] = {"colour", GT_OPTION, DENOISE_OPPONENT, 0, 1, colours,
                        "luminance and two differences, or each channel alone"},
    [DENOISE_METHOD] = {"method", GT_OPTION, DENOISE_LOCAL, 0, 2, methods,
                        "thresholds by the neighbours, by the band, or one for all"},
    [DENOISE_KNOWN_SIGMA] = {"known_sigma", GT_SWITCH, 0, 0, 1, NULL,
                             "the noise is given, not estimated"},
    [DENOISE_STRETCH] = {"stretch", GT_EPILOGUE, 0, 0, 1, NULL, "stretch the result's contrast"},
    [DENOISE_INPUT_PITCH] = {"input_pitch", GT_STRIDE, GT_UNSET, 1, GT_LARGEST_SIZE, NULL,
                             "elements between rows of the input"},
    [DENOISE_OUTPUT_PITCH] = {"output_pitch", GT_STRIDE, GT_UNSET, 1, GT_LARGEST_SIZE, NULL,
                              "elements between rows of the output"},
};

static const gt_scalar scalars[] = {
    [DENOISE_WHITE] = {.name = "white"},
    [DENOISE_SLOPE] = {.name = "slope", .initial = 1},
    [DENOISE_CONTRAST] = {.name = "contrast"},
    [DENOISE_STRETCH_WHITE] = {.name = "stretch_white"},
};

static gt_status set_size(gt_problem *problem, const char *text) {
    int64_t sides[3] = {0};
    int count = gt_parse_ints(text, 'x', sides, 3);
    if (count == 0)
        return gt_fail(GT_INVALID,
                       "size is '%s', but denoise takes HxWxC, HxW or N in whole numbers", text);
    if (gt_problem_set(problem, DENOISE_HEIGHT, count > 1 ? sides[0] : 1) != GT_OK ||
        gt_problem_set(problem, DENOISE_WIDTH, sides[count > 1]) != GT_OK ||
        (count == 3 && gt_problem_set(problem, DENOISE_CHANNELS, sides[2]) != GT_OK))
        return gt_fail(GT_INVALID, "size %s: %s", text, gt_message());
    return GT_OK;
}

static gt_status set_levels(gt_problem *problem, const char *text) {
    int64_t *levels = &problem->field[DENOISE_LEVELS], asked = DENOISE_ALL_LEVELS;
    bool is_number = gt_parse_int(text, &asked) && asked >= 1 && asked <= DENOISE_MOST_LEVELS;
    if (!is_number && strcmp(text, "all") != 0)
        return gt_fail(GT_INVALID, "levels is '%s', but must be all, or from 1 to %d", text,
                       DENOISE_MOST_LEVELS);
    *levels = is_number ? asked : DENOISE_ALL_LEVELS;
    return GT_OK;
}

static const gt_shorthand shorthands[] = {
    {"size", set_size, "HxWxC, HxW for a grey picture, or N for a signal"},
    {"levels", set_levels, "a number, or all (default: 5 for local, or else 3 fewer than all)"},
    {0},
};

static gt_denoise_axis split(int64_t size, bool is_shifted) {
    return is_shifted ? (gt_denoise_axis){size, size / 2 + 1, 2}
                      : (gt_denoise_axis){size, gt_ceil_div(size, 2), 1};
}

gt_denoise_level gt_denoise_level_at(const gt_problem *problem, int level) {
    int64_t height = problem->field[DENOISE_HEIGHT], width = problem->field[DENOISE_WIDTH];
    gt_denoise_level at = {{0, height, 1}, {0, width, 1}, 1};
    for (int i = 0; i < level; i++) {
        bool is_shifted = problem->field[DENOISE_SHIFTS] >> i > 1;
        at = (gt_denoise_level){split(at.rows.half, is_shifted && height > 1),
                                split(at.columns.half, is_shifted && width > 1),
                                at.images * at.rows.phases * at.columns.phases};
    }
    return at;
}

/* floor(log2) of the shorter side, or of a signal's length, and at least 1. */
static int most_levels(const gt_problem *problem) {
    int64_t height = problem->field[DENOISE_HEIGHT], width = problem->field[DENOISE_WIDTH];
    int64_t side = gt_denoise_dims(problem) == 1 ? height * width : gt_min(height, width);
    return (int)gt_max(1, 63 - __builtin_clzll((unsigned long long)side));
}

static gt_status resolve_levels(gt_problem *problem) {
    int64_t *field = problem->field;
    int most = most_levels(problem);
    if (field[DENOISE_LEVELS] == DENOISE_ALL_LEVELS)
        field[DENOISE_LEVELS] = most;
    if (field[DENOISE_LEVELS] == DENOISE_USUAL_LEVELS)
        field[DENOISE_LEVELS] = field[DENOISE_METHOD] == DENOISE_LOCAL
                                    ? gt_min(most, LOCAL_LEVELS)
                                    : gt_max(1, most - SPARED_LEVELS);
    if (field[DENOISE_LEVELS] > most)
        return gt_fail(GT_INVALID,
                       "levels is %" PRId64 ", but a size of %" PRId64 "x%" PRId64
                       " allows at most %d",
                       field[DENOISE_LEVELS], field[DENOISE_HEIGHT], field[DENOISE_WIDTH], most);
    return GT_OK;
}

static gt_status describe_picture(gt_problem *problem, int operand) {
    int64_t *field = problem->field;
    int64_t *pitch = &field[DENOISE_INPUT_PITCH + operand];
    int64_t length = field[DENOISE_WIDTH] * field[DENOISE_CHANNELS];
    bool is_input = operand == DENOISE_INPUT;
    if (*pitch == GT_UNSET)
        *pitch = length;
    if (*pitch < length)
        return gt_fail(GT_INVALID, "%s is %" PRId64 ", but a row has %" PRId64 " samples",
                       fields[DENOISE_INPUT_PITCH + operand].name, *pitch, length);
    problem->operand[operand] = (gt_operand){.name = is_input ? "input" : "output",
                                             .dtype = gt_problem_dtype(problem),
                                             .access = is_input ? GT_READ : GT_WRITE,
                                             .extent = {1, 1, field[DENOISE_HEIGHT], length},
                                             .stride = {0, 0, *pitch},
                                             .fill = {.has_spikes = true}};
    return GT_OK;
}

static gt_status resolve(gt_problem *problem) {
    int64_t *field = problem->field;
    int64_t samples = gt_mul(field[DENOISE_HEIGHT] * field[DENOISE_WIDTH], field[DENOISE_CHANNELS]);
    if (samples > DENOISE_MOST_SAMPLES)
        return gt_fail(GT_INVALID,
                       "the size is too large: %" PRId64 "x%" PRId64 "x%" PRId64
                       ", but denoise takes at most %d samples",
                       field[DENOISE_HEIGHT], field[DENOISE_WIDTH], field[DENOISE_CHANNELS],
                       DENOISE_MOST_SAMPLES);
    if (field[DENOISE_SHIFTS] & (field[DENOISE_SHIFTS] - 1))
        return gt_fail(GT_INVALID, "shifts is %" PRId64 ", but must be a power of 2",
                       field[DENOISE_SHIFTS]);
    GT_TRY(resolve_levels(problem));
    GT_TRY(describe_picture(problem, DENOISE_INPUT));
    GT_TRY(describe_picture(problem, DENOISE_OUTPUT));
    /* Tests give a noise near that between the input's spikes. */
    problem->operand[DENOISE_SIGMA] =
        (gt_operand){.name = "sigma",
                     .dtype = gt_problem_dtype(problem),
                     .access = field[DENOISE_KNOWN_SIGMA] ? GT_READ : GT_WRITE,
                     .extent = {1, 1, 1, gt_denoise_colours(problem)},
                     .fill = {.has_range = true, .least = 0.02F, .most = 0.06F}};
    problem->operand_count = DENOISE_OPERAND_COUNT;

    problem->flops = 0;
    for (int level = 1; level <= field[DENOISE_LEVELS]; level++) {
        gt_denoise_level at = gt_denoise_level_at(problem, level);
        problem->flops += (double)(at.images * at.rows.size * at.columns.size) * LEVEL_FLOPS *
                          gt_denoise_colours(problem);
    }
    return GT_OK;
}

/* Every step is continuous, so rounding never decides much. Values are at most 1, and a band's
 * threshold is up to some 30 times less exact than its mean square. */
static double tolerance(const gt_problem *problem) {
    return 128 * gt_dtype_epsilon(gt_problem_dtype(problem));
}

static void default_size(gt_problem *problem, const gt_caps *caps, int step) {
    static const int heights[][3] = {{128, 512, 1000}, {256, 2000, 4000}};
    problem->field[DENOISE_HEIGHT] = heights[!caps->is_cpu][step];
    problem->field[DENOISE_WIDTH] = problem->field[DENOISE_HEIGHT] * 3 / 2;
}

static void fit_levels(gt_problem *problem) {
    problem->field[DENOISE_LEVELS] = gt_min(problem->field[DENOISE_LEVELS], most_levels(problem));
}

static bool shrink(gt_problem *problem, int factor) {
    int64_t *side = &problem->field[DENOISE_HEIGHT];
    side += side[1] > side[0];
    if (*side / factor < 64)
        return false;
    *side /= factor;
    fit_levels(problem);
    return true;
}

static void leave_gaps(gt_problem *problem, uint64_t *random) {
    int64_t *field = problem->field;
    for (int pitch = DENOISE_INPUT_PITCH; pitch <= DENOISE_OUTPUT_PITCH; pitch++)
        field[pitch] =
            field[DENOISE_WIDTH] * field[DENOISE_CHANNELS] + gt_random_between(random, 0, 5);
}

/* Past the largest tile, so that whole tiles and cut ones both occur. */
static void make_ragged(gt_problem *problem, uint64_t *random) {
    int64_t *field = problem->field;
    if (field[DENOISE_HEIGHT] > 100)
        field[DENOISE_HEIGHT] = gt_random_between(random, 70, 100);
    if (field[DENOISE_WIDTH] > 330)
        field[DENOISE_WIDTH] = gt_random_between(random, 270, 330);
    fit_levels(problem);
    leave_gaps(problem, random);
}

static void randomize(gt_problem *problem, uint64_t *random) {
    static const int largest[] = {1, 9, 40, 40, 100, 100, 200, 200};
    int64_t *field = problem->field;
    for (int side = DENOISE_HEIGHT; side <= DENOISE_WIDTH; side++)
        field[side] = gt_random_between(random, 1, largest[gt_random(random) % 8]);
    field[DENOISE_CHANNELS] = gt_random_between(random, 1, 4);
    field[DENOISE_LEVELS] = gt_random_between(random, 1, 6);
    field[DENOISE_SHIFTS] = 1 << gt_random_between(random, 0, 5);
    field[DENOISE_COLOUR] = gt_random(random) % 3 == 0;
    field[DENOISE_METHOD] = gt_max(0, gt_random_between(random, -1, 2));
    field[DENOISE_KNOWN_SIGMA] = gt_random(random) % 3 == 0;
    field[DENOISE_STRETCH] = gt_random(random) % 4 == 0;
    fit_levels(problem);
    leave_gaps(problem, random);
}

/* There is no `reference`: an element depends on thousands of others, and through the noise on all.
 * The host code is the definition, in f64, and shares no step with the kernels. */
const gt_op gt_denoise = {
    .name = "denoise",
    .fields = fields,
    .field_count = DENOISE_FIELD_COUNT,
    .scalars = scalars,
    .scalar_count = GT_COUNT(scalars),
    .shorthands = shorthands,
    .variants = variants,
    .variant_count = GT_COUNT(variants),
    .resolve = resolve,
    .tolerance = tolerance,
    .compute_on_host = gt_denoise_on_host,
    .finish_on_host = gt_denoise_stretch_on_host,
    .compute_in_tiles = gt_denoise_in_tiles,
    .default_size = default_size,
    .shrink = shrink,
    .make_ragged = make_ragged,
    .randomize = randomize,
};
