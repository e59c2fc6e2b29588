/* A Gaussian process over squared speeds, which picks the point that could be the fastest. With K
 * the covariance of the modelled points and K = L L', it keeps V = inverse(L) *
 * covariance(modelled, all), which grows by a row for each point. Then the variance falls by
 * |column of V|^2, and the mean moves by V' inverse(L) y. */
#include "model.h"

#include "util.h"

#include <math.h>
#include <stdlib.h>

/* Past this many points the model stops growing, and guides moves from the best ones. */
enum { MOST_MODELLED = 400, RANDOM_STARTS = 4, DRAWS_FOR_A_START = 8, LANES = 8 };

/* In place of a point to stay near. */
enum { ANYWHERE = -1 };

/* Larger values mostly mean more reuse of data. So points start out this many deviations of speed
 * faster for each deviation of their values, until measurements say otherwise. */
#define LEANING 0.6

/* The covariance is a product over the axes, for effects that depend on each other, plus ALONE
 * times their mean, for those that do not. Across all axes, the product's logarithm falls by
 * ANY_CHANGE for the least changes, and by WHOLE_SPAN more for the largest. */
#define ALONE 0.4F
#define ANY_CHANGE 0.5
#define WHOLE_SPAN 4.5
#define NOISE 0.001F

/* A point promises its mean and this many deviations. */
#define OPTIMISM 3

const char *const gt_strategy_names[] = {"model", "random", "exhaustive", NULL};

struct gt_model {
    const uint8_t *positions;
    int count, axes;
    int padded; /* the count in whole vectors, and the length of the arrays */
    gt_strategy strategy;
    uint64_t random;
    int picks;
    bool seeded; /* the caller took a point before asking for any */

    double *time; /* 0 until told */
    bool *taken;
    bool *surrounded; /* all its neighbours are known to be taken */
    int untaken;
    int best; /* -1 until a point has worked */

    int span[GT_MODEL_AXES];
    float factor[GT_MODEL_AXES][GT_MODEL_LEVELS],
        term[GT_MODEL_AXES][GT_MODEL_LEVELS]; /* by distance */
    int modelled, rows_ready;
    int point[MOST_MODELLED];
    float diagonal[MOST_MODELLED]; /* of L; the rest of its row i is column point[i] of V */
    float *rows[MOST_MODELLED];
    float *prior, *explained, *mean; /* the second is what the rows take off the variance */
};

static const uint8_t *position(const gt_model *model, int point) {
    return model->positions + (size_t)point * model->axes;
}

static void set_covariance(gt_model *model) {
    int varying = 0;
    for (int axis = 0; axis < model->axes; axis++) {
        int64_t highest = 0;
        int64_t lowest = GT_MODEL_LEVELS;
        for (int i = 0; i < model->count; i++) {
            highest = gt_max(highest, position(model, i)[axis]);
            lowest = gt_min(lowest, position(model, i)[axis]);
        }
        model->span[axis] = (int)gt_max(0, highest - lowest);
        varying += highest > lowest;
    }
    for (int axis = 0; axis < model->axes; axis++) {
        int span = model->span[axis];
        model->factor[axis][0] = 1;
        model->term[axis][0] = span ? ALONE / (float)varying : 0;
        for (int distance = 1; distance <= span; distance++) {
            double share = (double)distance / span;
            model->factor[axis][distance] =
                (float)exp(-(ANY_CHANGE + WHOLE_SPAN * share) / varying);
            model->term[axis][distance] = (float)(ALONE * (1 - 2 * share) / varying);
        }
    }
}

static float covariance(const gt_model *model, int a, int b) {
    float product = 1;
    float sum = 0;
    for (int axis = 0; axis < model->axes; axis++) {
        int distance = abs(position(model, a)[axis] - position(model, b)[axis]);
        product *= model->factor[axis][distance];
        sum += model->term[axis][distance];
    }
    return product + sum;
}

static void set_prior(gt_model *model) {
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < model->count; i++) {
        for (int axis = 0; axis < model->axes; axis++)
            model->prior[i] +=
                (float)position(model, i)[axis] / (float)gt_max(1, model->span[axis]);
        sum += model->prior[i];
        squares += model->prior[i] * model->prior[i];
    }
    for (int i = 0; i < model->count; i++)
        model->prior[i] *=
            (float)(LEANING * model->count / sqrt(fmax(squares * model->count - sum * sum, 1e-4)));
}

gt_model *gt_model_create(const uint8_t *positions, int count, int axes, gt_strategy strategy,
                          uint64_t seed) {
    gt_model *model = calloc(1, sizeof *model);
    if (!model)
        return NULL;
    int padded = (int)gt_round_up(count + 1, LANES);
    *model = (gt_model){.positions = positions,
                        .count = count,
                        .axes = axes,
                        .padded = padded,
                        .strategy = strategy,
                        .random = seed,
                        .untaken = count,
                        .best = -1,
                        .time = calloc(padded, sizeof(double)),
                        .taken = calloc(padded, sizeof(bool)),
                        .surrounded = calloc(padded, sizeof(bool)),
                        .prior = calloc(padded, sizeof(float)),
                        .explained = calloc(padded, sizeof(float)),
                        .mean = calloc(padded, sizeof(float))};
    if (!model->time || !model->taken || !model->surrounded || !model->prior || !model->explained ||
        !model->mean) {
        gt_model_free(model);
        return NULL;
    }
    set_covariance(model);
    set_prior(model);
    return model;
}

void gt_model_free(gt_model *model) {
    if (!model)
        return;
    for (int i = 0; i < model->modelled; i++)
        free(model->rows[i]);
    free(model->time);
    free(model->taken);
    free(model->surrounded);
    free(model->prior);
    free(model->explained);
    free(model->mean);
    free(model);
}

void gt_model_take(gt_model *model, int point) {
    model->taken[point] = true;
    model->untaken--;
    model->seeded |= model->picks == 0;
    if (model->strategy == GT_BY_MODEL && model->modelled < MOST_MODELLED &&
        (model->rows[model->modelled] = calloc(model->padded, sizeof(float))))
        model->point[model->modelled++] = point;
}

bool gt_model_is_taken(const gt_model *model, int point) {
    return model->taken[point];
}

void gt_model_tell(gt_model *model, int point, double time) {
    model->time[point] = time;
    if (isfinite(time) && (model->best < 0 || time < model->time[model->best]))
        model->best = point;
}

GT_WIDEST_VECTORS static void add_scaled(float *restrict to, const float *restrict from,
                                         float scale, int padded) {
    for (; padded > 0; padded -= LANES, to += LANES, from += LANES)
        for (int lane = 0; lane < LANES; lane++)
            to[lane] += scale * from[lane];
}

static void add_row(gt_model *model) {
    int index = model->rows_ready++;
    int point = model->point[index];
    float *row = model->rows[index];
    for (int i = 0; i < model->count; i++)
        row[i] = covariance(model, point, i);
    for (int earlier = 0; earlier < index; earlier++)
        add_scaled(row, model->rows[earlier], -model->rows[earlier][point], model->padded);
    model->diagonal[index] = sqrtf(fmaxf((1 + ALONE) - model->explained[point], 0) + NOISE);
    float scale = 1 / model->diagonal[index];
    for (int i = 0; i < model->count; i++) {
        row[i] *= scale;
        model->explained[i] += row[i] * row[i];
    }
}

/* Scores the results so that they average 0 and deviate by 1. Returns how many there are. */
static int score_results(const gt_model *model, int *indices, double *scores) {
    double sum = 0;
    double squares = 0;
    int told = 0;
    for (int i = 0; i < model->modelled; i++) {
        double time = model->time[model->point[i]];
        if (time == 0)
            continue;
        double score = pow(model->time[model->best] / time, 2);
        sum += score;
        squares += score * score;
        indices[told] = i;
        scores[told++] = score;
    }
    for (int i = 0; i < told; i++)
        scores[i] =
            (scores[i] - sum / told) / sqrt(fmax(squares / told - pow(sum / told, 2), 1e-4));
    return told;
}

/* Fills in the mean. A point still being measured is taken to be as predicted. */
static void predict(gt_model *model) {
    int indices[MOST_MODELLED];
    double scores[MOST_MODELLED];
    int told = score_results(model, indices, scores);
    while (model->rows_ready < model->modelled)
        add_row(model);

    float level = 0;
    for (int i = 0; i < told; i++)
        level += model->prior[model->point[indices[i]]] / (float)told;
    for (int i = 0; i < model->count; i++)
        model->mean[i] = model->prior[i] - level;
    for (int i = 0; i < told; i++) {
        int index = indices[i];
        float surprise = (float)scores[i] - model->mean[model->point[index]];
        add_scaled(model->mean, model->rows[index], surprise / model->diagonal[index],
                   model->padded);
    }
}

static int nth_untaken(const gt_model *model, int n) {
    int point = 0;
    while (model->taken[point] || n-- > 0)
        point++;
    return point;
}

/* The one with the largest values among a number of draws. */
static int pick_at_random(gt_model *model, int draws) {
    int pick = -1;
    while (draws-- > 0) {
        int point = nth_untaken(model, (int)(gt_random(&model->random) % (uint64_t)model->untaken));
        if (pick < 0 || model->prior[point] > model->prior[pick])
            pick = point;
    }
    return pick;
}

static int changes_between(const gt_model *model, int a, int b) {
    int changes = 0;
    for (int axis = 0; axis < model->axes; axis++)
        changes += position(model, a)[axis] != position(model, b)[axis];
    return changes;
}

/* A neighbour differs along one axis. */
static bool has_untaken_neighbour(const gt_model *model, int point) {
    for (int i = 0; i < model->count; i++)
        if (!model->taken[i] && changes_between(model, i, point) == 1)
            return true;
    return false;
}

/* The fastest point that has a neighbour left to try, or ANYWHERE. */
static int frontier(gt_model *model) {
    for (;;) {
        int fastest = ANYWHERE;
        double least = INFINITY;
        for (int i = 0; i < model->count; i++)
            if (model->time[i] > 0 && model->time[i] < least && !model->surrounded[i]) {
                fastest = i;
                least = model->time[i];
            }
        if (fastest == ANYWHERE || has_untaken_neighbour(model, fastest))
            return fastest;
        model->surrounded[fastest] = true;
    }
}

/* Of the points that differ from `centre` as little as is still possible. */
static int most_promising(const gt_model *model, int centre) {
    int pick = -1;
    int fewest = GT_MODEL_AXES + 1;
    float most = -INFINITY;
    for (int i = 0; i < model->count; i++) {
        int changes = centre == ANYWHERE ? 0 : changes_between(model, i, centre);
        if (model->taken[i] || changes > fewest)
            continue;
        float promise =
            model->mean[i] + OPTIMISM * sqrtf(fmaxf((1 + ALONE) - model->explained[i], 0));
        if (changes < fewest || promise > most) {
            pick = i;
            fewest = changes;
            most = promise;
        }
    }
    return pick;
}

int gt_model_next(gt_model *model) {
    if (model->untaken == 0)
        return -1;
    model->picks++;
    if (model->strategy != GT_BY_MODEL)
        return model->strategy == GT_IN_ORDER ? nth_untaken(model, 0) : pick_at_random(model, 1);
    /* Large values are also what fails, so a run of failures ends the leaning. */
    if (model->best < 0 || (!model->seeded && model->modelled < RANDOM_STARTS))
        return pick_at_random(model, model->modelled < RANDOM_STARTS ? DRAWS_FOR_A_START : 1);
    predict(model);
    /* A seed is a good guess, so then two picks in three stay near good points. One widens the ring
     * around the best. The other moves on to the next best, and so can leave a local optimum. */
    bool local = model->seeded || model->modelled == MOST_MODELLED;
    if (!local || model->picks % 3 == 0)
        return most_promising(model, ANYWHERE);
    return most_promising(model, model->picks % 3 == 1 ? model->best : frontier(model));
}
