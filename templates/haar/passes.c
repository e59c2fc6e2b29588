/* The parts of a recipe that all Haar variants share. */
#include "haar.h"

/* The signal, or the averages after some levels of it. */
typedef struct {
    gt_argument memory;
    int64_t pitch, stride, step;
} plane;

int gt_haar_add_program(gt_recipe *recipe, const gt_problem *problem, const char *const *sources) {
    int program = gt_add_program(recipe, problem, sources);
    gt_define(recipe, "DIMS", problem->field[HAAR_DIMS]);
    gt_define(recipe, "INVERSE", problem->field[HAAR_INVERSE]);
    gt_define(recipe, "INTERLEAVED", problem->field[HAAR_LAYOUT] == HAAR_INTERLEAVED);
    return program;
}

static plane among_coefficients(const gt_problem *problem, int level) {
    const int64_t *field = problem->field;
    int64_t step = gt_haar_bands_at(problem, level).step;
    int64_t pitch = field[HAAR_DIMS] == 2 ? step * field[HAAR_COEFFICIENT_PITCH] : 0;
    return (plane){gt_operand_arg(field[HAAR_INVERSE] ? HAAR_INPUT : HAAR_OUTPUT), pitch,
                   field[HAAR_COEFFICIENT_STRIDE], step};
}

static plane place_averages(gt_recipe *recipe, const gt_problem *problem, int level) {
    const int64_t *field = problem->field;
    if (level == 0)
        return (plane){gt_operand_arg(field[HAAR_INVERSE] ? HAAR_OUTPUT : HAAR_INPUT),
                       field[HAAR_SIGNAL_PITCH], field[HAAR_SIGNAL_STRIDE], 1};
    if (level == field[HAAR_LEVELS])
        return among_coefficients(problem, level);
    int64_t pitch = gt_round_up(gt_haar_side_at(field[HAAR_WIDTH], level), 4);
    int64_t stride = pitch * gt_haar_side_at(field[HAAR_HEIGHT], level);
    int64_t bytes = field[HAAR_BATCH] * stride * gt_element_bytes(problem);
    return (plane){gt_workspace_arg(gt_add_workspace(recipe, bytes)), pitch, stride, 1};
}

static gt_argument index_of(const gt_haar_tiling *tiling, int64_t value) {
    return tiling->narrow ? gt_int(value) : gt_long(value);
}

/* The pass between the planes at levels `first` and `last`. */
static void add_pass(gt_recipe *recipe, const gt_problem *problem, const gt_haar_tiling *tiling,
                     const plane *planes, int first, int last) {
    gt_haar_bands whole = gt_haar_bands_at(problem, first);
    int64_t across = gt_ceil_div(whole.width, tiling->tile_width);
    int64_t down = gt_ceil_div(whole.height, tiling->tile_height);
    gt_launch *launch = gt_add_launch(recipe, tiling->program, tiling->entry,
                                      problem->field[HAAR_BATCH] * down * across, tiling->items);
    launch->shared_bytes = tiling->shared_bytes;
    launch->is_dependent = tiling->is_dependent;
    GT_ARGUMENTS(launch, index_of(tiling, whole.height), index_of(tiling, whole.width),
                 index_of(tiling, whole.down), index_of(tiling, whole.across), gt_int(down),
                 gt_int(across), gt_int(last - first),
                 gt_int(problem->field[HAAR_NORM] == HAAR_ORTHO), gt_int(first),
                 gt_int(problem->field[HAAR_LEVELS]));
    const plane used[] = {planes[first], among_coefficients(problem, first), planes[last]};
    for (int i = 0; i < GT_COUNT(used); i++)
        GT_ARGUMENTS(launch, used[i].memory, index_of(tiling, used[i].pitch),
                     index_of(tiling, used[i].stride), index_of(tiling, used[i].step));
}

void gt_haar_add_passes(gt_recipe *recipe, const gt_problem *problem, const gt_haar_tiling *tiling,
                        const gt_haar_tiling *finisher) {
    int levels = (int)problem->field[HAAR_LEVELS];
    plane planes[HAAR_MOST_LEVELS + 1] = {place_averages(recipe, problem, 0)};
    int stops[HAAR_MOST_LEVELS + 1] = {0};
    int count = 0;
    int handover = finisher ? levels - finisher->most_levels : levels;
    while (stops[count] < handover) {
        int stop = stops[count] + tiling->most_levels;
        stops[++count] =
            stop >= handover ? handover : (int)gt_min(stop, handover - tiling->least_levels);
    }
    if (finisher)
        stops[++count] = levels;
    for (int i = 1; i <= count; i++)
        planes[stops[i]] = place_averages(recipe, problem, stops[i]);
    for (int i = 0; i < count; i++) {
        int pass = problem->field[HAAR_INVERSE] ? count - 1 - i : i;
        add_pass(recipe, problem, finisher && pass == count - 1 ? finisher : tiling, planes,
                 stops[pass], stops[pass + 1]);
    }
}
