#include "dispatch.h"

#include "compute.h"
#include "os.h"
#include "race.h"
#include "system_blas.h"
#include "util.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

typedef enum { AUTO, ANY, ALWAYS, NEVER } blas_mode;

static blas_mode mode;
static bool is_logging;

static void read_settings(void) {
    static const char *const names[] = {"auto", "any", "always", "never"};
    is_logging = gt_is_logging();
    const char *given = gt_getenv("GPUTUNE_BLAS");
    for (int i = 0; given && i < GT_COUNT(names); i++)
        if (!strcmp(given, names[i]))
            mode = (blas_mode)i;
    if (given && strcmp(given, names[mode]) != 0)
        gt_log("GPUTUNE_BLAS is '%s', not auto, any, always or never; taking auto", given);
}

#define LOG_CALL(call, format, ...)                                                                \
    do {                                                                                           \
        if (is_logging)                                                                            \
            gt_log("%s %c%c %" PRId64 "x%" PRId64 "x%" PRId64 ": " format, (call)->name,           \
                   (call)->trans_a, (call)->trans_b, (call)->m, (call)->n, (call)->k,              \
                   __VA_ARGS__);                                                                   \
    } while (0)

static void forward(const gt_gemm *call, gt_race *race, const char *why) {
    double start = race ? gt_now() : 0;
    if (call->system_routine)
        gt_gemm_forward(call);
    else
        gt_gemm_on_host(call);
    if (race)
        gt_race_note_host(race, call, gt_now() - start);
    if (call->system_routine)
        LOG_CALL(call, "system BLAS %s (%s)", gt_file_of(call->system_routine), why);
    else
        LOG_CALL(call, "host code (%s)", why);
}

static void try_device(const gt_gemm *call, gt_race *race) {
    double start = gt_now();
    gt_gemm rest = *call;
    if (gt_gemm_on_device(&rest, mode != AUTO) == GT_OK) {
        if (race)
            gt_race_note_device(race, call, gt_now() - start);
        LOG_CALL(call, "%s", "device");
        return;
    }
    if (race)
        gt_race_note_failure(race);
    forward(&rest, race, gt_message());
}

static gt_gemm part_of(const gt_gemm *call, gt_range slices) {
    return call->is_syrk ? gt_gemm_terms(call, slices)
                         : gt_gemm_block(call, (gt_range){0, call->m}, slices);
}

static void run_where_faster(const gt_gemm *call, gt_race *race) {
    int64_t sampled = gt_race_sample_slices(race, call);
    if (sampled) {
        gt_gemm sample = part_of(call, (gt_range){0, sampled});
        forward(&sample, race, "a part, to time it");
    }
    gt_gemm rest = part_of(call, (gt_range){sampled, gt_race_slices(call) - sampled});
    if (gt_race_picks_device(race, &rest))
        try_device(&rest, race);
    else
        forward(&rest, race, "no gain measured");
}

void gt_gemm_dispatch(const gt_gemm *call) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    bool is_empty = call->m == 0 || call->n == 0;
    bool has_terms = !is_empty && call->k > 0 && gt_load_number(call->dtype, call->alpha, 0) != 0;
    gt_race *race = has_terms ? gt_race_of(call) : NULL;
    if (is_empty || (!has_terms && gt_load_number(call->dtype, call->beta, 0) == 1))
        LOG_CALL(call, "%s", "nothing to do");
    else if (mode == ALWAYS)
        try_device(call, NULL);
    else if (mode == NEVER)
        forward(call, NULL, "GPUTUNE_BLAS=never");
    else if (!race)
        forward(call, NULL, "small");
    else
        run_where_faster(call, race);
}
