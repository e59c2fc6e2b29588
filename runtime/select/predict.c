/* Each measurement is extrapolated to the new problem by the model in cost.c, with the launch
 * parameters that suit it best there. The heuristic's guess gets a time the same way, and the
 * others must beat it by a margin that grows with the distance that they came from. */
#include "predict.h"

#include "activation.h"
#include "cost.h"

#include <math.h>

/* What the model must promise before a launch parameter leaves its measured value. */
#define REFIT_GAIN 1.02

/* A guess that a neighbour did not measure is taken to be this much slower than the best of its
 * variant there, or than the winner if its variant lost without leaving a time. */
#define GUESS_BEHIND 1.04
#define VARIANT_BEHIND 1.25

/* Added to the distance where only one of the two problems lets the kernel move whole vectors, or
 * has a smooth activation. Either may call for other tiles. */
#define OTHER_KIND 2.0

/* How far to extrapolate a variant not made for the device: it may be very slow on other sizes. */
#define ODD_VARIANT_DISTANCE 0.5

/* Up to here, a measurement counts for more than what the op knows of its guess. */
#define SAME_SIZE_DISTANCE 0.1

/* How far a measurement of the guess itself counts as its origin. */
#define CONFIRMING_DISTANCE 2.0

/* A weighted geometric mean of times. */
typedef struct {
    double log_sum, weight;
} estimate;

typedef struct {
    gt_prediction prediction;
    estimate time;
    double distance; /* of its nearest measurement */
    double score;
} candidate;

typedef struct {
    const gt_neighbours *list;
    gt_speeds speeds;
    int count;
    candidate candidates[GT_MOST_PREDICTIONS];
} forecast;

/* One measurement on its way from a neighbour to the problem. */
typedef struct {
    const gt_neighbour *from;
    const gt_timed *timed;
    gt_cost own;
    double own_padding, padding;
} extrapolation;

static void add_time(estimate *mean, double time_us, double distance, double trust) {
    double weight = trust / pow(0.05 + distance, 3);
    mean->log_sum += weight * log(time_us);
    mean->weight += weight;
}

static bool start_extrapolation(extrapolation *step, const gt_neighbour *from,
                                const gt_timed *timed) {
    *step = (extrapolation){.from = from, .timed = timed};
    step->own_padding =
        gt_padding(&timed->config, timed->launch_params, &from->problem, &from->caps);
    return gt_cost_of(&timed->config, &from->problem, &from->caps, step->own_padding, &step->own);
}

/* Whatever the model thinks, `config` did not beat the winner on the neighbour's own problem. */
static double least_time(const forecast *state, const gt_neighbour *from, const gt_config *config,
                         double own_padding, const gt_cost *cost) {
    gt_cost own;
    if (!gt_cost_of(config, &from->problem, &from->caps, own_padding, &own))
        return 0;
    return gt_extrapolate_time(&own, from->timed[0].time_us, cost, &state->speeds);
}

/* The time of the measured kernel with the launch parameters of `config`. It is infinite if they
 * are refused, and only a lower bound if it is `to_beat` or more. */
static double extrapolate(const forecast *state, const extrapolation *step, const gt_config *config,
                          double to_beat) {
    gt_cost cost;
    if (!gt_cost_of(config, state->list->problem, state->list->caps, step->padding, &cost))
        return INFINITY;
    double time = gt_extrapolate_time(&step->own, step->timed->time_us, &cost, &state->speeds);
    if (gt_config_equal(config, &step->timed->config))
        return time;
    if (REFIT_GAIN * time < to_beat)
        time = fmax(time, least_time(state, step->from, config, step->own_padding, &cost));
    return REFIT_GAIN * time;
}

static double refit(const forecast *state, const extrapolation *step, gt_config *best) {
    *best = step->timed->config;
    double least = extrapolate(state, step, best, INFINITY);
    for (int i = 0; i < best->variant->param_count; i++) {
        const gt_param *param = &best->variant->params[i];
        gt_config config = *best;
        for (int v = 0; (step->timed->launch_params >> i & 1) && v < param->count; v++) {
            config.params[i] = param->values[v];
            double time = extrapolate(state, step, &config, least);
            if (time < least) {
                least = time;
                *best = config;
            }
        }
    }
    return least;
}

/* A kernel that finds its alignment while it runs leaves no trace of it in its recipe. */
static bool has_aligned_output(const gt_problem *problem) {
    return gt_operand_is_aligned(problem, problem->output);
}

static bool has_smooth_activation(const gt_problem *problem) {
    return gt_activation_is_smooth(gt_problem_field(problem, "activation"));
}

static bool is_overruled(const gt_neighbours *list, const gt_neighbour *from,
                         const gt_config *config) {
    const gt_op *op = list->problem->op;
    return from->distance > SAME_SIZE_DISTANCE && list->guess && op->trusts_guess &&
           !gt_config_equal(list->guess, config) &&
           op->trusts_guess(list->problem, list->guess->variant, config->variant);
}

static void add_candidate(forecast *state, const gt_neighbour *from, const gt_timed *timed) {
    const gt_neighbours *list = state->list;
    const gt_variant *variant = timed->config.variant;
    extrapolation step;
    if (is_overruled(list, from, &timed->config) ||
        (list->only ? variant != list->only
                    : !gt_variant_suits(variant, list->caps) &&
                          (timed != from->timed || from->distance > ODD_VARIANT_DISTANCE)) ||
        !start_extrapolation(&step, from, timed))
        return;
    step.padding = gt_padding(&timed->config, timed->launch_params, list->problem, list->caps);
    gt_config config;
    gt_recipe recipe;
    double time = refit(state, &step, &config);
    if (!isfinite(time) || gt_config_build(&config, list->problem, list->caps, &recipe))
        return;
    bool is_alike = has_smooth_activation(list->problem) == has_smooth_activation(&from->problem) &&
                    recipe.aligned_operands == timed->aligned_operands &&
                    (recipe.aligned_operands ||
                     has_aligned_output(list->problem) == has_aligned_output(&from->problem));
    double distance = from->distance + (is_alike ? 0 : OTHER_KIND);

    candidate *entry = state->candidates;
    candidate *end = entry + state->count;
    while (entry < end && !gt_config_equal(&entry->prediction.config, &config))
        entry++;
    if (entry == end)
        state->candidates[state->count++] =
            (candidate){.prediction.config = config, .distance = INFINITY};
    if (distance < entry->distance) {
        entry->distance = distance;
        entry->prediction.shipped = from->shipped;
    }
    add_time(&entry->time, time, distance, 1);
}

static double extrapolate_to(const forecast *state, const gt_neighbour *from, const gt_timed *timed,
                             const gt_cost *cost) {
    extrapolation step;
    return start_extrapolation(&step, from, timed)
               ? gt_extrapolate_time(&step.own, timed->time_us, cost, &state->speeds)
               : INFINITY;
}

/* The guess's time at the speed of its own kernel, else at the best speed of its variant, else at
 * the winner's. On a small problem the best speed is often not the fastest trial's, whose time is
 * mostly latency. `behind` receives how much slower the guess is taken to be. */
static double time_guess(const forecast *state, const gt_neighbour *from, const gt_cost *cost,
                         double *behind) {
    const gt_config *guess = state->list->guess;
    const gt_timed *end = from->timed + from->count;
    *behind = 1;
    for (const gt_timed *timed = from->timed; timed < end; timed++)
        if (gt_is_same_kernel(&timed->config, guess, timed->launch_params))
            return extrapolate_to(state, from, timed, cost);
    double best = INFINITY;
    for (const gt_timed *timed = from->timed; timed < end; timed++)
        if (timed->config.variant == guess->variant)
            best = fmin(best, extrapolate_to(state, from, timed, cost));
    *behind = isfinite(best) ? GUESS_BEHIND : VARIANT_BEHIND;
    return isfinite(best) ? best : extrapolate_to(state, from, from->timed, cost);
}

/* The logarithm of the guess's time; infinite without a guess. */
static double score_guess(const forecast *state) {
    const gt_neighbours *list = state->list;
    const gt_config *guess = list->guess;
    gt_recipe recipe;
    gt_cost cost;
    if (!guess || gt_config_build(guess, list->problem, list->caps, &recipe))
        return INFINITY;
    unsigned launch_params = gt_launch_params(guess, &recipe);
    double padding = gt_padding(guess, launch_params, list->problem, list->caps);
    if (!gt_cost_of(guess, list->problem, list->caps, padding, &cost))
        return INFINITY;

    estimate mean = {0};
    for (const gt_neighbour *from = list->at; from < list->at + list->count; from++) {
        double behind;
        double time = time_guess(state, from, &cost, &behind);
        if (!isfinite(time))
            continue;
        double own_padding = gt_padding(guess, launch_params, &from->problem, &from->caps);
        time = fmax(time, least_time(state, from, guess, own_padding, &cost));
        add_time(&mean, behind * time, from->distance, behind == 1 ? 1 : 0.3);
    }
    return mean.weight > 0 ? mean.log_sum / mean.weight : INFINITY;
}

/* A margin in the logarithm of time: 3% at one doubling and 16% at three, and a little more for
 * coming from further than the nearest neighbour. */
static double margin(double distance, double nearest) {
    return 0.02 * distance + 0.01 * distance * distance +
           0.02 * log((distance + 0.01) / (nearest + 0.01));
}

/* A device has at least the bandwidth that its measurements show. */
static gt_speeds estimate_speeds(const gt_neighbours *list) {
    gt_speeds speeds = gt_typical_speeds(list->caps);
    for (const gt_neighbour *from = list->at; from < list->at + list->count; from++)
        speeds.bytes_per_us =
            fmax(speeds.bytes_per_us, 1.1 * from->problem.bytes / from->timed[0].time_us);
    return speeds;
}

static void judge(const forecast *state, candidate *entry, double guess_score) {
    const gt_neighbours *list = state->list;
    entry->score =
        entry->time.log_sum / entry->time.weight + margin(entry->distance, list->at[0].distance);
    bool is_guess = list->guess && gt_config_equal(&entry->prediction.config, list->guess);
    if (is_guess)
        entry->score = fmin(entry->score, guess_score);
    entry->prediction.beats_guess =
        is_guess ? entry->distance <= CONFIRMING_DISTANCE : entry->score < guess_score;
}

/* The model knows nothing of a user's kernel, which gets the nearest size's winner. */
static int take_nearest(const gt_neighbours *neighbours, gt_prediction *predictions) {
    for (int n = 0; n < neighbours->count; n++)
        predictions[n] =
            (gt_prediction){.config = neighbours->at[n].timed[0].config, .beats_guess = true};
    return neighbours->count;
}

int gt_predict(const gt_neighbours *neighbours,
               gt_prediction predictions[static GT_MOST_PREDICTIONS]) {
    if (neighbours->problem->op->kernel)
        return take_nearest(neighbours, predictions);
    forecast state = {.list = neighbours, .speeds = estimate_speeds(neighbours)};
    for (int n = 0; n < neighbours->count; n++)
        for (int i = 0; i < neighbours->at[n].count; i++)
            add_candidate(&state, &neighbours->at[n], &neighbours->at[n].timed[i]);
    if (state.count == 0)
        return 0;

    double guess_score = score_guess(&state);
    candidate *sorted = state.candidates;
    for (int i = 0; i < state.count; i++) {
        candidate entry = sorted[i];
        judge(&state, &entry, guess_score);
        int place = i;
        for (; place > 0 && entry.score < sorted[place - 1].score; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = entry;
    }
    for (int i = 0; i < state.count; i++)
        predictions[i] = sorted[i].prediction;
    return state.count;
}
