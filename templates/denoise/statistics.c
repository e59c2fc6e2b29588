/* The launches of statistics.cl. */
#include "denoise.h"

#include "sources.h"

/* SEARCH_BYTES is room for one of select.cl's searches. */
enum { DIGIT_BITS = 8, SEARCH_BYTES = 2048, STRETCH_SEARCHES = 4, MEDIAN_SEARCHES = 2 };

static gt_launch *add(const gt_denoise_statistics *s, const char *entry, int64_t groups) {
    return gt_add_launch(s->recipe, s->program, entry, groups, s->items);
}

static gt_argument reserve(const gt_denoise_statistics *s, int64_t bytes) {
    return gt_workspace_arg(gt_add_workspace(s->recipe, bytes));
}

int gt_denoise_add_program(gt_recipe *recipe, const gt_problem *problem,
                           const char *const *sources) {
    int program = gt_add_program(recipe, problem, sources);
    gt_define(recipe, "CHANNELS", problem->field[DENOISE_CHANNELS]);
    gt_define(recipe, "COLOURS", gt_denoise_colours(problem));
    gt_define(recipe, "OPPONENT", gt_denoise_is_opponent(problem));
    return program;
}

gt_denoise_statistics gt_denoise_begin_statistics(gt_recipe *recipe, const gt_problem *problem,
                                                  const gt_caps *caps, gt_argument scratch) {
    gt_denoise_statistics made = {.recipe = recipe,
                                  .problem = problem,
                                  .scratch = scratch,
                                  .items = caps->is_cpu || caps->group_items < 128 ? 1 : 128,
                                  .parts = caps->is_cpu               ? 32
                                           : caps->compute_units < 40 ? 64
                                                                      : 512};
    if (problem->field[DENOISE_KNOWN_SIGMA] && !problem->field[DENOISE_STRETCH])
        return made;
    made.program = gt_denoise_add_program(recipe, problem, gt_source_denoise_statistics);
    gt_define(recipe, "ITEMS", made.items);
    gt_define(recipe, "PARTS", made.parts);
    gt_define(recipe, "DIGIT_BITS", DIGIT_BITS);
    gt_define(recipe, "HAS_F64", caps->has_f64);
    return made;
}

/* Runs `each` searches, already begun, in each of `lists` runs of `length` values of the scratch.
 */
static void add_searches(const gt_denoise_statistics *s, gt_argument searches, int64_t lists,
                         int each, int64_t length) {
    for (int shift = 8 * gt_element_bytes(s->problem); (shift -= DIGIT_BITS) >= 0;) {
        gt_launch *count = add(s, "select_count", lists * each * s->parts);
        gt_denoise_share(count, sizeof(uint32_t) << DIGIT_BITS);
        GT_ARGUMENTS(count, searches, gt_int(shift), s->scratch, gt_int(length), gt_int(each));
        GT_ARGUMENTS(add(s, "select_digit", lists * each), searches, gt_int(shift));
    }
}

void gt_denoise_add_noise(const gt_denoise_statistics *s) {
    const int64_t *field = s->problem->field;
    int colours = gt_denoise_colours(s->problem);
    int64_t length = gt_ceil_div(field[DENOISE_HEIGHT], 2) * gt_ceil_div(field[DENOISE_WIDTH], 2);
    gt_argument zeros = reserve(s, (int64_t)sizeof(uint32_t) * colours * s->parts * s->items);
    gt_argument searches = reserve(s, colours * MEDIAN_SEARCHES * SEARCH_BYTES);
    GT_ARGUMENTS(add(s, "noise_magnitudes", colours * s->parts), gt_operand_arg(DENOISE_INPUT),
                 gt_int(field[DENOISE_HEIGHT]), gt_int(field[DENOISE_WIDTH]),
                 gt_long(field[DENOISE_INPUT_PITCH]), gt_scalar_arg(DENOISE_WHITE), s->scratch,
                 zeros);
    gt_launch *launch = add(s, "noise_begin", colours);
    gt_denoise_share(launch, sizeof(uint32_t));
    GT_ARGUMENTS(launch, zeros, gt_int(length), searches);
    add_searches(s, searches, colours, MEDIAN_SEARCHES, length);
    GT_ARGUMENTS(add(s, "noise_sigma", colours), searches, gt_operand_arg(DENOISE_SIGMA));
}

static void add_over_output(const gt_denoise_statistics *s, const char *entry, int64_t count,
                            int scalar, gt_argument searches) {
    const int64_t *field = s->problem->field;
    GT_ARGUMENTS(add(s, entry, s->parts), gt_operand_arg(DENOISE_OUTPUT), gt_int(count),
                 gt_int(field[DENOISE_WIDTH]), gt_long(field[DENOISE_OUTPUT_PITCH]),
                 gt_scalar_arg(scalar), s->scratch, searches);
}

void gt_denoise_add_stretch(const gt_denoise_statistics *s) {
    const int64_t *field = s->problem->field;
    int64_t count = field[DENOISE_HEIGHT] * field[DENOISE_WIDTH] * gt_denoise_colours(s->problem);
    gt_argument searches = reserve(s, STRETCH_SEARCHES * SEARCH_BYTES);
    add_over_output(s, "stretch_begin", count, DENOISE_CONTRAST, searches);
    add_searches(s, searches, 1, STRETCH_SEARCHES, count);
    add_over_output(s, "stretch", count, DENOISE_STRETCH_WHITE, searches);
}
