#include "ladder.h"

/* Up to a step of TILE_ROWS, rounding adds no row of tiles, and so no wave of them. */
enum { RUNGS_PER_DOUBLING = 32, TILE_ROWS = 64, MOST_RUNGS_PER_DOUBLING = 128 };

gt_ladder gt_ladder_of(const gt_problem *problem, const gt_caps *caps) {
    bool has_one = caps->is_cuda && problem->op->ladder && problem->flops > 0;
    return has_one ? problem->op->ladder(problem) : (gt_ladder){.field = -1};
}

/* From the rung below `size` to the next. */
static int64_t step_at(const gt_ladder *ladder, int64_t size) {
    int64_t doubling = 1;
    while (2 * doubling < size)
        doubling *= 2;
    int64_t least = doubling < ladder->step ? doubling : gt_max(1, ladder->step);
    int64_t most = gt_max(TILE_ROWS, doubling / MOST_RUNGS_PER_DOUBLING);
    return gt_max(least, gt_min(doubling / RUNGS_PER_DOUBLING, most));
}

int64_t gt_round_to_rung(const gt_ladder *ladder, int64_t size) {
    return gt_round_up(size, step_at(ladder, size));
}

int64_t gt_rung_below(const gt_ladder *ladder, int64_t size) {
    return gt_max(0, gt_round_to_rung(ladder, size) - step_at(ladder, size));
}

static gt_problem with_size(const gt_problem *problem, const gt_ladder *ladder, int64_t size) {
    gt_problem other = *problem;
    gt_problem_make_dense(&other);
    other.field[GT_FIELD_UNALIGNED] = problem->field[GT_FIELD_UNALIGNED];
    other.field[ladder->field] = size;
    return other;
}

bool gt_problem_at_rung(const gt_problem *problem, const gt_ladder *ladder, int64_t size,
                        gt_problem *rung) {
    *rung = with_size(problem, ladder, gt_round_to_rung(ladder, size));
    return gt_problem_resolve(rung) == GT_OK;
}

bool gt_rung_of(const gt_problem *problem, const gt_caps *caps, gt_problem *rung) {
    gt_ladder ladder = gt_ladder_of(problem, caps);
    return ladder.field >= 0 &&
           gt_problem_at_rung(problem, &ladder, problem->field[ladder.field], rung);
}

uint64_t gt_ladder_hash(const gt_problem *problem, const gt_ladder *ladder) {
    gt_problem foot = with_size(problem, ladder, 0);
    return gt_hash((uintptr_t)problem->op, foot.field, sizeof foot.field);
}
