/* Between the search and the finals, on a CPU. Whatever shares its cores can make a reading up to
 * twice too slow, for seconds on end. So the trials that could still be the best are timed again,
 * and each keeps its least reading. */
#include "session.h"

#include "trials.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_LOOKS = 3 };

/* The most that they get of the time for the whole problem. */
#define SHARE 0.1

/* Seconds of timing. */
#define LOOK 0.04

/* The least that a trial may turn out to take, after so many readings. */
static double hope(double time, int readings) {
    return time / (1 + 1.0 / readings);
}

/* With the check of the result, and the runs that size the timing. */
static double look_seconds(const gt_session *session) {
    return LOOK + 6e-6 * session->best_us;
}

double gt_session_second_looks_seconds(const gt_session *session, double all_seconds) {
    if (!session->device->info.caps.is_cpu || gt_session_is_for_energy(session) ||
        session->first_valid)
        return 0;
    int looks = 0;
    for (int i = 0; i < session->trials.count; i++) {
        const gt_record *trial = &session->trials.at[i];
        for (int readings = 1; readings <= MOST_LOOKS && gt_record_is(trial, GT_OUTCOME_OK);
             readings++)
            looks += hope(trial->time_us, readings) < session->best_us;
    }
    return looks > 0 ? fmin(SHARE * all_seconds, looks * look_seconds(session)) : 0;
}

/* The place of the most hopeful trial that could beat the best, or -1. `looks` has a count for each
 * of the first `count`. */
static int most_hopeful(const gt_session *session, const int *looks, int count) {
    int place = -1;
    double least = session->best_us;
    for (int i = 0; i < count; i++) {
        const gt_record *trial = &session->trials.at[i];
        double hoped = hope(trial->time_us, 1 + looks[i]);
        if (gt_record_is(trial, GT_OUTCOME_OK) && looks[i] < MOST_LOOKS && hoped < least) {
            place = i;
            least = hoped;
        }
    }
    return place;
}

static gt_status look_again(gt_session *session, const gt_record *trial) {
    gt_config config;
    if (!gt_session_config(session, trial, &config))
        return GT_OK;
    gt_job job = gt_session_job(session, &config);
    gt_reply reply;
    job.effort = LOOK;
    job.hopeless = INFINITY;
    GT_TRY(gt_session_test(session, &job, true, &reply));
    if (reply.status == GT_OK && 1e6 * reply.seconds >= trial->time_us)
        return GT_OK;
    if (reply.status == GT_OK)
        session->best_cost = session->best_us = fmin(session->best_us, 1e6 * reply.seconds);
    return gt_session_record(session, &config, &reply, NULL, trial->compile_ms / 1e3);
}

gt_status gt_session_second_looks(gt_session *session, double end) {
    int count = session->trials.count;
    int *looks = calloc(count + 1, sizeof *looks);
    gt_status status = looks ? GT_OK : gt_out_of_memory();
    for (int place; status == GT_OK && gt_now() + look_seconds(session) < end &&
                    (place = most_hopeful(session, looks, count)) >= 0;
         looks[place]++)
        status = look_again(session, &session->trials.at[place]);
    free(looks);
    return status;
}
