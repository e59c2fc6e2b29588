#include "neighbours.h"

#include "cost.h"
#include "kernel.h"
#include "nearest.h"

#include <math.h>
#include <string.h>

/* Beyond this distance a problem says nothing of another. */
#define HORIZON 6.0

/* About the size from which more of it changes little. */
#define AMPLE 4096.0

/* A search begins with the guesses, which are worth knowing even if slow. Later trials count only
 * within a factor of the winner. */
enum { OPENING_TRIALS = 16 };
#define RUNNER_UP 1.4

/* To keep a choice quick, further neighbours give only their winners after so many trials. */
enum { ENOUGH_TRIALS = 250 };

static double squared_step(double a, double b) {
    if (a == b)
        return 0;
    a = fmax(1, a), b = fmax(1, b);
    double step = log2(a / b) - 0.8 * log2((a + AMPLE) / (b + AMPLE));
    return step * step;
}

/* The output's extents and the work for each element describe a problem whatever its options. The
 * fields, where they mean the same, can tell more. */
double gt_shape_distance(const gt_problem *a, const gt_problem *b) {
    const gt_operand *first = &a->operand[a->output];
    const gt_operand *second = &b->operand[b->output];
    double by_output = squared_step(a->flops / 2 / (double)gt_operand_elements(first),
                                    b->flops / 2 / (double)gt_operand_elements(second));
    for (int axis = 0; axis < 4; axis++)
        by_output += squared_step((double)first->extent[axis], (double)second->extent[axis]);
    double largest_step = gt_problem_distance(a, b);
    if (isinf(largest_step))
        return sqrt(by_output);
    double by_fields = 0;
    for (int i = 0; i < a->op->field_count; i++)
        if (a->op->fields[i].kind == GT_SIZE)
            by_fields += squared_step((double)a->field[i], (double)b->field[i]);
    double distance = sqrt(fmax(by_output, by_fields));
    return distance > 0 ? distance : largest_step; /* which tells one epilogue from another */
}

bool gt_is_same_kernel(const gt_config *a, const gt_config *b, unsigned launch_params) {
    if (a->variant != b->variant)
        return false;
    for (int i = 0; i < a->variant->param_count; i++)
        if (a->params[i] != b->params[i] && !(launch_params >> i & 1))
            return false;
    return true;
}

static bool is_guess(const gt_timed *timed, const gt_config *guess) {
    return guess && gt_is_same_kernel(&timed->config, guess, timed->launch_params);
}

/* The measurement that a new one competes with: its like, or else the slowest once the list is
 * full. NULL if there is a free place. */
static gt_timed *rival_of(gt_neighbour *neighbour, const gt_timed *timed, const gt_config *guess) {
    gt_timed *end = neighbour->timed + neighbour->count;
    for (gt_timed *other = neighbour->timed; other < end; other++)
        if (gt_is_same_kernel(&other->config, &timed->config, timed->launch_params))
            return other;
    gt_timed *slowest = NULL;
    for (gt_timed *other = neighbour->timed; other < end; other++) {
        if (is_guess(other, guess))
            continue;
        if (other->config.variant == timed->config.variant && other->tiles == timed->tiles &&
            !is_guess(timed, guess))
            return other;
        if (!slowest || other->time_us >= slowest->time_us)
            slowest = other;
    }
    return neighbour->count == GT_MOST_TIMED ? slowest : NULL;
}

void gt_neighbour_add(gt_neighbour *neighbour, const char *variant, const char *params,
                      double time_us, const gt_config *guess) {
    gt_timed timed = {.time_us = time_us};
    gt_recipe recipe;
    if (!(time_us > 0) || isinf(time_us) ||
        gt_config_parse(neighbour->problem.op, variant, params, &timed.config) != GT_OK ||
        gt_config_build(&timed.config, &neighbour->problem, &neighbour->caps, &recipe))
        return;
    timed.tiles = gt_tile_count(&recipe);
    timed.launch_params = gt_launch_params(&timed.config, &recipe);
    timed.aligned_operands = recipe.aligned_operands;
    /* The winner has raced the others, so a better time of theirs was luck. */
    if (neighbour->count > 0)
        timed.time_us = fmax(time_us, 1.01 * neighbour->timed[0].time_us);

    gt_timed *rival = rival_of(neighbour, &timed, guess);
    if (!rival)
        neighbour->timed[neighbour->count++] = timed;
    else if (timed.time_us < rival->time_us || is_guess(&timed, guess) > is_guess(rival, guess))
        *rival = timed;
}

typedef struct {
    gt_neighbour *neighbour;
    const gt_config *guess;
} trial_reader;

static bool read_trial(const gt_record *trial, void *closure) {
    trial_reader *reader = closure;
    if (reader->neighbour->trials_read++ < OPENING_TRIALS ||
        trial->time_us < RUNNER_UP * reader->neighbour->timed[0].time_us)
        gt_neighbour_add(reader->neighbour, trial->text[GT_VARIANT], trial->text[GT_PARAMS],
                         trial->time_us, reader->guess);
    return true;
}

bool gt_neighbour_read_trials(gt_neighbour *neighbour, gt_db *db, const gt_record *winner,
                              const gt_config *guess) {
    gt_record filter = *winner;
    filter.text[GT_VARIANT] = filter.text[GT_PARAMS] = NULL;
    filter.text[GT_SOURCE] = filter.text[GT_NOTE] = NULL;
    filter.text[GT_OUTCOME] = GT_OUTCOME_OK;
    trial_reader reader = {.neighbour = neighbour, .guess = guess};
    return neighbour->count == 0 || gt_db_visit(db, GT_TRIALS, &filter, read_trial, &reader);
}

bool gt_neighbours_have_room(const gt_neighbours *list, double distance) {
    return distance <= HORIZON &&
           (list->count < GT_MOST_NEIGHBOURS || distance < list->at[list->count - 1].distance);
}

void gt_neighbours_offer(gt_neighbours *list, const gt_neighbour *neighbour) {
    if (neighbour->count == 0 || !gt_neighbours_have_room(list, neighbour->distance))
        return;
    list->count = (int)gt_min(list->count + 1, GT_MOST_NEIGHBOURS);
    int place = list->count - 1;
    for (; place > 0 && neighbour->distance < list->at[place - 1].distance; place--)
        list->at[place] = list->at[place - 1];
    list->at[place] = *neighbour;
}

static bool read_neighbour(gt_neighbours *list, gt_db *db, const gt_record *filter,
                           gt_neighbour *neighbour) {
    const gt_kernel *kernel = list->problem->op->kernel;
    gt_records winners = {0};
    bool read = gt_db_find(db, GT_WINNERS, filter, &winners);
    if (read && winners.count > 0 &&
        (!kernel || gt_kernel_has_code(kernel, winners.at->text[GT_SOURCE]))) {
        const gt_record *winner = winners.at;
        gt_neighbour_add(neighbour, winner->text[GT_VARIANT], winner->text[GT_PARAMS],
                         winner->time_us, list->guess);
        /* Prediction compares times, so it would prefer a faster trial to a thriftier winner. */
        if (list->trials_read < ENOUGH_TRIALS && winner->objective == GT_TIME)
            read = gt_neighbour_read_trials(neighbour, db, winner, list->guess);
        list->trials_read += neighbour->trials_read;
        gt_neighbours_offer(list, neighbour);
    }
    gt_records_free(&winners);
    return read;
}

/* A user's kernel has no other source of guesses, so no size of it is beyond the horizon. The one
 * stored may be another T1 file's, so it is the problem itself that must accept its winner. */
static double distance_of_own_size(const gt_problem *problem, const char *key, gt_problem *stored) {
    if (gt_problem_from_key(stored, key) != GT_OK)
        return INFINITY;
    double distance = gt_problem_distance(problem, stored);
    *stored = *problem;
    return HORIZON - HORIZON / (1 + distance);
}

static double distance_of_key(const gt_problem *problem, const char *key, gt_problem *stored) {
    if (problem->op->kernel)
        return distance_of_own_size(problem, key, stored);
    if (gt_problem_from_key(stored, key) != GT_OK || gt_problem_resolve(stored) != GT_OK ||
        stored->flops <= 0)
        return INFINITY;
    return gt_shape_distance(problem, stored);
}

bool gt_neighbours_read(gt_neighbours *list, gt_db *db, const gt_record *filter) {
    gt_nearest nearest;
    gt_problem stored[GT_MOST_NEAREST];
    gt_record one = *filter;
    one.text[GT_VARIANT] = list->only ? list->only->name : NULL;
    if (!gt_find_nearest(db, &one, list->problem, &nearest))
        return false;
    double *distance = nearest.distance;
    for (int i = 0; i < nearest.count; i++)
        distance[i] = distance_of_key(list->problem, nearest.key[i], &stored[i]);
    for (int round = 0; round < nearest.count; round++) {
        int next = 0;
        for (int i = 1; i < nearest.count; i++)
            next = distance[i] < distance[next] ? i : next;
        if (!gt_neighbours_have_room(list, distance[next]))
            break;
        gt_neighbour neighbour = {
            .problem = stored[next], .caps = *list->caps, .distance = distance[next]};
        one.text[GT_PROBLEM] = nearest.key[next];
        if (!read_neighbour(list, db, &one, &neighbour))
            return false;
        distance[next] = INFINITY;
    }
    return true;
}
