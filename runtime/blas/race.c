#include "race.h"

#include "util.h"

#include <math.h>
#include <stdatomic.h>

enum {
    LEAST_FLOPS_LOG2 = 22, /* a real product of 128 cubed, which takes about one round trip */
    WORK_CLASSES = 24,
    DIMENSION_CLASSES = 14,
    DEVICE_TRIALS = 3, /* the first may compile, and the second finds the clocks still low */
    SAMPLE_PARTS = 8,
    LEAST_SAMPLE_SLICES = 64
};

/* Opening a device and compiling take about this long, so less host time cannot pay for them. */
#define WORTHWHILE_SECONDS 0.5
#define LEAST_SAMPLED_FLOPS 4e9
#define LEAST_GAIN 1.2

/* Threads may overwrite each other's figures, which only loses a measurement. */
struct gt_race {
    _Atomic double host_seconds;           /* in all */
    _Atomic double host_rate, device_rate; /* the best, in flops per second; 0 until known */
    atomic_int device_trials;
};

gt_race *gt_race_of(const gt_gemm *call) {
    static gt_race races[2][GT_DTYPE_COUNT][WORK_CLASSES][DIMENSION_CLASSES];
    double flops = gt_gemm_flops(call);
    if (flops < 1 << LEAST_FLOPS_LOG2)
        return NULL;
    int work = ilogb(flops) - LEAST_FLOPS_LOG2;
    int smallest = ilogb((double)gt_min(call->m, gt_min(call->n, call->k)));
    return &races[call->is_syrk][call->dtype][gt_min(work, WORK_CLASSES - 1)]
                 [gt_min(smallest, DIMENSION_CLASSES - 1)];
}

int64_t gt_race_sample_slices(const gt_race *race, const gt_gemm *call) {
    int64_t slices = gt_race_slices(call) / SAMPLE_PARTS;
    bool is_long = gt_gemm_flops(call) >= LEAST_SAMPLED_FLOPS && slices >= LEAST_SAMPLE_SLICES;
    return is_long && race->host_rate == 0 ? slices : 0;
}

bool gt_race_picks_device(const gt_race *race, const gt_gemm *call) {
    double host_rate = race->host_rate;
    if (host_rate == 0 || race->host_seconds + gt_gemm_flops(call) / host_rate < WORTHWHILE_SECONDS)
        return false;
    return race->device_trials < DEVICE_TRIALS || race->device_rate > LEAST_GAIN * host_rate;
}

static double rate(const gt_gemm *call, double seconds) {
    return gt_gemm_flops(call) / fmax(seconds, 1e-9);
}

void gt_race_note_host(gt_race *race, const gt_gemm *call, double seconds) {
    race->host_seconds = race->host_seconds + seconds;
    race->host_rate = fmax(race->host_rate, rate(call, seconds));
}

static void count_trial(gt_race *race) {
    if (race->device_trials < DEVICE_TRIALS)
        race->device_trials++;
}

void gt_race_note_device(gt_race *race, const gt_gemm *call, double seconds) {
    race->device_rate = fmax(race->device_rate, rate(call, seconds));
    count_trial(race);
}

void gt_race_note_failure(gt_race *race) {
    count_trial(race);
}
