#include "timing.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 5, MOST_SAMPLES = 41, MOST_REPETITIONS = 256 };

/* No launch is quicker, whatever a coarse timer reads. */
#define SHORTEST_RUN 1e-8

/* A run of up to this many seconds may only have waited for another program's time slice. */
#define LONGEST_PAUSE 0.03

typedef struct {
    const gt_fixture *fixture;
    gputune_plan *plan;
} work;

static gt_status enqueue(void *closure, int number, void *stream) {
    const work *timed = closure;
    return gt_fixture_run(timed->fixture, timed->plan, number + 1, stream);
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double gt_quantile(double *values, int count, double share) {
    qsort(values, count, sizeof *values, compare_doubles);
    return values[(int)(share * (count - 1))];
}

double gt_typical_time(double *times, int count, const gt_caps *caps) {
    return gt_quantile(times, count, caps->is_cpu ? 0.25 : 0.5);
}

/* A single run's time includes the wait for it, so a short one says little. */
static bool one_run_settles(double once, double effort, double hopeless) {
    return once > hopeless + 1e-4 || once > effort;
}

gt_status gt_time_plan(const gt_fixture *fixture, gputune_plan *plan, double effort,
                       double hopeless, double *seconds) {
    gt_device *device = &fixture->context->device;
    work timed = {fixture, plan};
    double times[MOST_SAMPLES];
    GT_TRY(device->backend->time(device, enqueue, &timed, 1, times, 1));
    double once = *seconds = fmax(times[0], SHORTEST_RUN);
    if (one_run_settles(once, effort, hopeless) && once <= LONGEST_PAUSE) {
        GT_TRY(device->backend->time(device, enqueue, &timed, 1, times, 1));
        if (times[0] < once / 2)
            once = *seconds = fmax(times[0], SHORTEST_RUN);
    }
    if (one_run_settles(once, effort, hopeless))
        return GT_OK;

    int repetitions = (int)fmax(1, fmin(MOST_REPETITIONS, effort / SAMPLES / once));
    int samples = (int)fmax(2, fmin(MOST_SAMPLES, effort / (repetitions * once)));
    GT_TRY(device->backend->time(device, enqueue, &timed, repetitions, times, samples));
    *seconds =
        fmax(gt_typical_time(times, samples, &device->info.caps) / repetitions, SHORTEST_RUN);
    return GT_OK;
}

typedef struct {
    work runs;
    double seconds; /* of one */
} load;

/* In one call to the backend, since the device would idle between two. */
static gt_status run_load(void *closure) {
    enum { LEAST_BATCHES = 10, MOST_BATCHES = 4096 };
    load *steady = closure;
    gt_device *device = &steady->runs.fixture->context->device;
    double times[MOST_BATCHES];
    double runs = GT_LOAD_SECONDS / steady->seconds;
    int repetitions = (int)fmax(1, fmin(MOST_REPETITIONS, runs / LEAST_BATCHES));
    int batches = (int)fmin(MOST_BATCHES, ceil(runs / repetitions));
    GT_TRY(device->backend->time(device, enqueue, &steady->runs, repetitions, times, batches));
    steady->seconds = fmax(gt_quantile(times, batches, 0.5) / repetitions, SHORTEST_RUN);
    return GT_OK;
}

gt_status gt_measure_energy(const gt_fixture *fixture, gputune_plan *plan,
                            const gt_energy_meter *meter, double *seconds, double *joules) {
    load steady = {{fixture, plan}, *seconds};
    double watts;
    GT_TRY(gt_measure_power(meter, run_load, &steady, &watts));
    *seconds = steady.seconds;
    *joules = watts * steady.seconds;
    return GT_OK;
}
