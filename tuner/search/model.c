/* A Gaussian process over speeds, with expected improvement. With K the covariance of the modelled
 * points and K = L L', it keeps V = inverse(L) * covariance(modelled, all), which grows by a row
 * for each point. Then the variance is 1 - |column of V|^2, and the mean is V' inverse(L) y. */
#include "model.h"

#include "util.h"

#include <math.h>
#include <stdlib.h>

/* Past this many points the model stops growing, and guides moves from the best one. */
enum { MOST_MODELLED = 400, RANDOM_STARTS = 3 };

#define NOISE 0.02F

struct gt_model {
    const uint8_t *positions;
    int count, axes;
    float likeness[GT_MODEL_AXES][GT_MODEL_LEVELS]; /* of two values, by axis and distance */
    uint64_t random;
    int picks;

    double *time; /* 0 until told */
    bool *taken;
    int best; /* -1 until a point has worked */

    int modelled;
    int point[MOST_MODELLED];
    float diagonal[MOST_MODELLED]; /* of L; the rest of its row i is column point[i] of V */
    float *rows[MOST_MODELLED];
    float *variance, *mean;
};

static void set_likeness(gt_model *model) {
    int highest[GT_MODEL_AXES] = {0};
    int lowest[GT_MODEL_AXES] = {0};
    int varying = 0;
    for (int axis = 0; axis < model->axes; axis++) {
        lowest[axis] = GT_MODEL_LEVELS;
        for (int i = 0; i < model->count; i++) {
            int position = model->positions[(size_t)i * model->axes + axis];
            highest[axis] = (int)gt_max(highest[axis], position);
            lowest[axis] = (int)gt_min(lowest[axis], position);
        }
        varying += highest[axis] > lowest[axis];
    }
    /* Any change costs something, and a change across the whole axis costs nearly three times it.
     */
    for (int axis = 0; axis < model->axes; axis++) {
        int span = highest[axis] - lowest[axis];
        model->likeness[axis][0] = 1;
        for (int distance = 1; distance <= span; distance++)
            model->likeness[axis][distance] = (float)exp(-(1.0 + 1.8 * distance / span) / varying);
    }
}

gt_model *gt_model_create(const uint8_t *positions, int count, int axes, uint64_t seed) {
    gt_model *model = calloc(1, sizeof *model);
    if (!model)
        return NULL;
    *model = (gt_model){.positions = positions,
                        .count = count,
                        .axes = axes,
                        .random = seed,
                        .best = -1,
                        .time = calloc(count + 1, sizeof(double)),
                        .taken = calloc(count + 1, sizeof(bool)),
                        .variance = calloc(count + 1, sizeof(float)),
                        .mean = calloc(count + 1, sizeof(float))};
    if (!model->time || !model->taken || !model->variance || !model->mean) {
        gt_model_free(model);
        return NULL;
    }
    for (int i = 0; i < count; i++)
        model->variance[i] = 1;
    set_likeness(model);
    return model;
}

void gt_model_free(gt_model *model) {
    if (!model)
        return;
    for (int i = 0; i < model->modelled; i++)
        free(model->rows[i]);
    free(model->time);
    free(model->taken);
    free(model->variance);
    free(model->mean);
    free(model);
}

static const uint8_t *position(const gt_model *model, int point) {
    return model->positions + (size_t)point * model->axes;
}

static float covariance(const gt_model *model, int a, int b) {
    float product = 1;
    for (int axis = 0; axis < model->axes; axis++)
        product *= model->likeness[axis][abs(position(model, a)[axis] - position(model, b)[axis])];
    return product;
}

static int changes_between(const gt_model *model, int a, int b) {
    int changes = 0;
    for (int axis = 0; axis < model->axes; axis++)
        changes += position(model, a)[axis] != position(model, b)[axis];
    return changes;
}

GT_WIDEST_VECTORS static void add_scaled(float *restrict to, const float *from, float scale,
                                         int count) {
    for (int i = 0; i < count; i++)
        to[i] += scale * from[i];
}

void gt_model_take(gt_model *model, int point) {
    model->taken[point] = true;
    float *row = model->modelled < MOST_MODELLED ? malloc(model->count * sizeof *row) : NULL;
    if (!row)
        return;
    for (int i = 0; i < model->count; i++)
        row[i] = covariance(model, point, i);
    for (int earlier = 0; earlier < model->modelled; earlier++)
        add_scaled(row, model->rows[earlier], -model->rows[earlier][point], model->count);
    float diagonal = sqrtf(fmaxf(model->variance[point], 0) + NOISE);
    for (int i = 0; i < model->count; i++) {
        row[i] /= diagonal;
        model->variance[i] -= row[i] * row[i];
    }
    model->point[model->modelled] = point;
    model->diagonal[model->modelled] = diagonal;
    model->rows[model->modelled++] = row;
}

bool gt_model_is_taken(const gt_model *model, int point) {
    return model->taken[point];
}

void gt_model_tell(gt_model *model, int point, double time) {
    model->time[point] = time;
    if (isfinite(time) && (model->best < 0 || time < model->time[model->best]))
        model->best = point;
}

/* Fills in the mean, with speeds scaled to average 0 and deviation 1, and returns the best speed on
 * that scale. A point still being measured is taken to be as predicted. */
static double predict(gt_model *model) {
    double fastest = model->time[model->best];
    double sum = 0;
    double squares = 0;
    int told = 0;
    for (int i = 0; i < model->modelled; i++)
        if (model->time[model->point[i]] > 0) {
            double speed = fastest / model->time[model->point[i]];
            sum += speed;
            squares += speed * speed;
            told++;
        }
    double average = told ? sum / told : 1;
    double deviation = sqrt(fmax(told ? squares / told - average * average : 0, 1e-4));

    for (int i = 0; i < model->count; i++)
        model->mean[i] = 0;
    for (int i = 0; i < model->modelled; i++) {
        int point = model->point[i];
        if (model->time[point] == 0)
            continue;
        double surprise = (fastest / model->time[point] - average) / deviation - model->mean[point];
        add_scaled(model->mean, model->rows[i], (float)(surprise / model->diagonal[i]),
                   model->count);
    }
    return (1 - average) / deviation;
}

static double expected_improvement(const gt_model *model, int point, double best) {
    double deviation = sqrt(fmax(model->variance[point], 1e-6));
    double z = (model->mean[point] - best) / deviation;
    return deviation * (z * erfc(-z * M_SQRT1_2) / 2 + exp(-z * z / 2) / sqrt(2 * M_PI));
}

static int pick_at_random(gt_model *model) {
    int start = (int)(gt_random(&model->random) % (uint64_t)(model->count + 1));
    for (int i = 0; i < model->count; i++)
        if (!model->taken[(start + i) % model->count])
            return (start + i) % model->count;
    return -1;
}

int gt_model_next(gt_model *model) {
    if (model->best < 0 || model->modelled < RANDOM_STARTS)
        return pick_at_random(model);
    double best = predict(model);
    /* Two picks in three change the best point as little as is still possible. */
    bool stay_near = model->picks++ % 3 != 0;
    int pick = -1;
    int fewest = GT_MODEL_AXES + 1;
    double most = -INFINITY;
    for (int i = 0; i < model->count; i++) {
        int changes = stay_near ? changes_between(model, i, model->best) : 0;
        if (model->taken[i] || changes > fewest)
            continue;
        double gain = expected_improvement(model, i, best);
        if (changes < fewest || gain > most) {
            pick = i;
            fewest = changes;
            most = gain;
        }
    }
    return pick;
}
