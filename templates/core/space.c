/* Backtracking with conflict-directed backjumping: a dead end names the parameters that caused it,
 * and the walk goes straight back to the latest of those. Draws start again, in another order, when
 * they take long. */
#include "space.h"

#include "op.h"

#include <math.h>

enum { FIRST_ATTEMPT_EFFORT = 4096, MOST_LEANING = 32 };

typedef enum { DEAD_END, FOUND, REFUSED, GAVE_UP } outcome;

typedef struct {
    gt_space *space;
    int64_t stop_at; /* the effort left at which to give up */
    gt_conditions conditions;
    int order[GT_MAX_PARAMS];
    gt_config config;

    bool (*visit)(void *data, const gt_config *config); /* for a list; else one is enough */
    void *data;
    const gt_config *near; /* its values are tried first; or NULL */
    uint32_t kept;         /* the parameters that may have no other */
    int draws;             /* the next value is the least of so many draws; 0 to go in order */
} walk;

static uint32_t bit(int param) {
    return 1U << param;
}

static int random_below(gt_space *space, int limit) {
    return (int)(gt_random(&space->random) % (uint64_t)limit);
}

/* How much setting `param` next helps to find dead ends early: most if it ends a condition. */
static int urgency(const gt_conditions *conditions, int param, uint32_t known) {
    int sum = 0;
    for (int i = 0; i < conditions->count; i++) {
        uint32_t reads = conditions->reads[i];
        if (reads & bit(param) && reads & known)
            sum += (reads & ~known) == bit(param) ? 4 : 1;
    }
    return sum;
}

/* Kept parameters come first, and those in no condition last. A chain such as a < b < c is met far
 * sooner from its small end, so a leaning draw also tries the parameters' own order, both ways. */
static void choose_order(walk *w) {
    const gt_variant *variant = w->space->variant;
    uint32_t read = 0;
    for (int i = 0; i < w->conditions.count; i++)
        read |= w->conditions.reads[i];
    enum { LAST_FIRST, FIRST_FIRST, SHUFFLED };
    int ties = w->draws == 0 ? LAST_FIRST : w->draws == 1 ? SHUFFLED : random_below(w->space, 3);
    uint32_t known = 0;
    for (int depth = 0; depth < variant->param_count; depth++) {
        int64_t most = -1;
        for (int param = 0; param < variant->param_count; param++) {
            if (known & bit(param))
                continue;
            int64_t rank = w->kept & bit(param) ? INT32_MAX
                           : read & bit(param)  ? 1 + urgency(&w->conditions, param, known)
                                                : 0;
            rank = rank * 1024 + (ties == SHUFFLED     ? random_below(w->space, 1024)
                                  : ties == LAST_FIRST ? param
                                                       : GT_MAX_PARAMS - param);
            if (rank > most) {
                most = rank;
                w->order[depth] = param;
            }
        }
        known |= bit(w->order[depth]);
    }
    w->space->effort -= variant->param_count * (1 + w->conditions.count / 8);
}

/* By its distribution, which takes one random number. */
static int least_of_draws(walk *w, int limit) {
    float share = (float)(gt_random(&w->space->random) >> 40) / (1 << 24);
    float least = w->draws == 1 ? share : 1 - powf(share, 1 / (float)w->draws);
    return (int)gt_min((int)(least * (float)limit), limit - 1);
}

/* Takes the place of the next value to try out of the set `left`. */
static int next_place(walk *w, int param, uint64_t *left) {
    const gt_param *values = &w->space->variant->params[param];
    int place = w->near ? gt_param_position(values, w->near->params[param]) : -1;
    if (place < 0 || !(*left >> place & 1)) {
        int skip = w->draws ? least_of_draws(w, __builtin_popcountll(*left)) : 0;
        uint64_t rest = *left;
        while (skip-- > 0)
            rest &= rest - 1;
        place = __builtin_ctzll(rest);
    }
    *left &= w->kept & bit(param) ? 0 : ~(UINT64_C(1) << place);
    return place;
}

/* The known parameters of a condition that `param`, just set, has broken; 0 if it broke none. */
static uint32_t conflict(const walk *w, int param, uint32_t known) {
    gt_space *space = w->space;
    const gt_conditions *conditions = &w->conditions;
    for (int i = 0; i < conditions->count; i++) {
        if (!(conditions->reads[i] & bit(param)))
            continue;
        space->effort--;
        if (!conditions->may_hold(space->problem, space->caps, i, w->config.params, known))
            return conditions->reads[i] & known;
    }
    return 0;
}

/* Apart from `descend`, whose every level would else hold a recipe. */
__attribute__((noinline)) static outcome arrive(walk *w) {
    gt_recipe recipe;
    w->space->effort -= GT_BUILD_EFFORT;
    bool accepted = !gt_config_build(&w->config, w->space->problem, w->space->caps, &recipe);
    if (!w->visit)
        return accepted ? FOUND : REFUSED;
    return !accepted || w->visit(w->data, &w->config) ? DEAD_END : GAVE_UP;
}

/* Sets the parameters from `depth` on. At a dead end, `*blamed` has the known ones at fault. */
// NOLINTNEXTLINE(misc-no-recursion): one level for each parameter
static outcome descend(walk *w, int depth, uint32_t known, uint32_t *blamed) {
    const gt_variant *variant = w->space->variant;
    *blamed = known;
    if (depth == variant->param_count)
        return arrive(w);
    int param = w->order[depth];
    uint32_t causes = 0;
    for (uint64_t left = UINT64_MAX >> (64 - variant->params[param].count); left;) {
        if (w->space->effort <= w->stop_at)
            return GAVE_UP;
        w->config.params[param] = variant->params[param].values[next_place(w, param, &left)];
        *blamed = conflict(w, param, known | bit(param));
        if (!*blamed) {
            outcome below = descend(w, depth + 1, known | bit(param), blamed);
            if (below != DEAD_END || !(*blamed & bit(param)))
                return below;
        }
        causes |= *blamed;
    }
    *blamed = causes & known;
    return DEAD_END;
}

static outcome attempt(walk *w, int64_t effort) {
    const gt_problem *problem = w->space->problem;
    uint32_t blamed;
    w->config = (gt_config){.variant = w->space->variant};
    if (problem->op->conditions)
        w->conditions = problem->op->conditions(problem, w->space->variant);
    choose_order(w);
    w->stop_at = gt_max(0, w->space->effort - effort);
    return descend(w, 0, 0, &blamed);
}

bool gt_space_list(gt_space *space, bool (*visit)(void *data, const gt_config *config),
                   void *data) {
    walk w = {.space = space, .visit = visit, .data = data};
    return attempt(&w, space->effort) == DEAD_END;
}

/* A refusal by `build` names no parameter, and a condition on many may fail only at the last. But
 * limits are mostly on large values, so after some wasted effort the draws lean to small ones. */
static bool draw(gt_space *space, bool may_lean, gt_config *config) {
    walk w = {.space = space};
    int64_t start = space->effort;
    for (int64_t effort = FIRST_ATTEMPT_EFFORT; space->effort > 0;) {
        bool is_even = !may_lean || start - space->effort < FIRST_ATTEMPT_EFFORT ||
                       random_below(space, 4) == 0;
        w.draws = is_even ? 1 : 1 + random_below(space, MOST_LEANING);
        outcome end = attempt(&w, effort);
        if (end == FOUND)
            *config = w.config;
        if (end == FOUND || end == DEAD_END)
            return end == FOUND;
        effort += end == GAVE_UP ? effort / 8 : 0;
    }
    return false;
}

bool gt_space_draw(gt_space *space, gt_config *config) {
    return draw(space, true, config);
}

bool gt_space_draw_evenly(gt_space *space, gt_config *config) {
    return draw(space, false, config);
}

bool gt_space_mend(gt_space *space, gt_config *config, uint32_t kept) {
    walk w = {.space = space, .near = config, .kept = kept, .draws = 1};
    if (attempt(&w, FIRST_ATTEMPT_EFFORT) != FOUND)
        return false;
    *config = w.config;
    return true;
}
