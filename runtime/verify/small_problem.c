/* Which sizes a variant compiles in is its own business, so each change is tried, and kept only if
 * the kernels stay the same. */
#include "small_problem.h"

#include "verdict.h"

#include <math.h>

#define SMALL_FLOPS 1e8
#define SMALL_BYTES 4e6

/* Sizes keep their remainder by this, on which the width of vectors depends. */
enum { STEP = 8, RAGGED_ATTEMPTS = 4 };

typedef struct {
    const gt_config *config;
    const gt_caps *caps;
    uint64_t kernels;
    gt_problem best;
} search;

double gt_relative_size(const gt_problem *problem) {
    double bytes = 0;
    for (int i = 0; i < problem->operand_count; i++)
        bytes += (double)gt_operand_bytes(problem, i);
    return fmax(problem->flops / SMALL_FLOPS, bytes / SMALL_BYTES);
}

/* 0 if the configuration refuses the problem. */
static uint64_t kernels_for(const search *state, const gt_problem *problem) {
    gt_recipe recipe;
    return gt_config_build(state->config, problem, state->caps, &recipe)
               ? 0
               : gt_kernels_hash(&recipe, NULL);
}

static bool try_problem(search *state, gt_problem *candidate) {
    if (gt_problem_resolve(candidate) != GT_OK || kernels_for(state, candidate) != state->kernels)
        return false;
    state->best = *candidate;
    return true;
}

static gt_problem without_gaps(const gt_problem *problem) {
    gt_problem dense = *problem;
    gt_problem_make_dense(&dense);
    dense.field[GT_FIELD_UNALIGNED] = problem->field[GT_FIELD_UNALIGNED];
    return dense;
}

static bool try_size(search *state, int field, int64_t size) {
    gt_problem with_gaps = state->best;
    with_gaps.field[field] = size;
    gt_problem dense = without_gaps(&with_gaps);
    return try_problem(state, &dense) || try_problem(state, &with_gaps);
}

/* The verdict will serve larger problems too, so a tiny one must not earn it. */
static void grow(search *state) {
    const gt_op *op = state->best.op;
    if (!op->default_size)
        return;
    gt_problem usual = without_gaps(&state->best);
    op->default_size(&usual, state->caps, 0);
    for (int i = 0; i < op->field_count; i++) {
        int64_t size = state->best.field[i];
        if (op->fields[i].kind == GT_SIZE && size < usual.field[i] &&
            !try_size(state, i, gt_round_up(usual.field[i], STEP) + 3 * STEP + size % STEP))
            try_size(state, i, usual.field[i]);
    }
}

static bool halve(search *state, int field) {
    int64_t size = state->best.field[field];
    int64_t half = size / 2 / STEP * STEP + size % STEP;
    return (half > 0 && half < size && try_size(state, field, half)) ||
           try_size(state, field, (size + 1) / 2);
}

/* Halves the largest size that allows it. */
static bool cut_a_size(search *state) {
    const gt_op *op = state->best.op;
    bool tried[GT_MAX_FIELDS] = {0};
    for (;;) {
        int largest = -1;
        for (int i = 0; i < op->field_count; i++)
            if (op->fields[i].kind == GT_SIZE && !tried[i] &&
                state->best.field[i] > (largest < 0 ? 1 : state->best.field[largest]))
                largest = i;
        if (largest < 0 || halve(state, largest))
            return largest >= 0;
        tried[largest] = true;
    }
}

/* The op knows which other fields must change with a size. */
static bool shrink(search *state) {
    gt_problem smaller;
    return gt_problem_shrink(&state->best, 2, &smaller) &&
           gt_relative_size(&smaller) < gt_relative_size(&state->best) &&
           try_problem(state, &smaller);
}

static void make_ragged(search *state) {
    uint64_t random = 0;
    gt_problem ragged;
    for (int i = 0; i < RAGGED_ATTEMPTS; i++)
        if (gt_problem_make_ragged(&state->best, &random, &ragged) && try_problem(state, &ragged))
            return;
}

gt_problem gt_small_problem(const gt_problem *problem, const gt_config *config,
                            const gt_caps *caps) {
    search state = {config, caps, .best = *problem};
    state.kernels = kernels_for(&state, problem);
    gt_problem dense = without_gaps(problem);
    try_problem(&state, &dense);
    grow(&state);
    make_ragged(&state); /* this cuts what matters least, such as the batch */
    while (gt_relative_size(&state.best) > 1 && (cut_a_size(&state) || shrink(&state))) {
    }
    make_ragged(&state);
    return state.best;
}
