/* Whether a failure is the candidate's or the device's. After one, a control runs in a new worker:
 * a kernel that is known to be good. If that fails too, nothing is recorded, and tuning ends. */
#include "session.h"

#include <math.h>

enum { MOST_CONTROLS = 3 };

/* For work that is expected to end, on a machine that may be busy. */
#define LONG_TIMEOUT 120.0

static gt_status test_patiently(gt_pool *pool, const gt_job *job, gt_reply *reply) {
    double usual = pool->timeout;
    pool->timeout = fmax(LONG_TIMEOUT, 4 * usual);
    gt_status status = gt_pool_test(pool, job, reply);
    pool->timeout = usual;
    return status;
}

/* The fastest verified configuration but the suspect. False if there is none. */
static bool find_verified(const gt_session *session, const gt_config *suspect, gt_config *found) {
    double fastest = INFINITY;
    for (int i = 0; i < session->trials.count; i++) {
        const gt_record *trial = &session->trials.at[i];
        gt_config config;
        if (gt_record_is(trial, GT_OUTCOME_OK) && trial->time_us < fastest &&
            gt_session_config(session, trial, &config) && !gt_config_equal(&config, suspect)) {
            fastest = trial->time_us;
            *found = config;
        }
    }
    return isfinite(fastest);
}

/* A verified configuration, and then the op's plainest kernel on a small problem. They are timed
 * like any candidate, so that they ask as much of the driver. Returns how many. */
static int list_controls(const gt_session *session, const gt_config *suspect,
                         gt_job controls[static MOST_CONTROLS]) {
    int count = 0;
    gt_config configs[MOST_CONTROLS];
    if (find_verified(session, suspect, &configs[0]))
        controls[count++] = gt_session_job(session, &configs[0]);

    gt_problem small;
    uint64_t random = session->seed;
    if (session->problem->op->kernel) /* any of its configurations may be at fault */
        gt_problem_from_settings(&small, "matmul", (gt_setting[]){{"m", 8}, {"n", 8}, {"k", 8}}, 3);
    else if (!gt_problem_make_ragged(session->problem, &random, &small))
        small = *session->problem;
    int guesses = gt_config_suggest(&small, &session->device->info.caps, gt_op_baseline(small.op),
                                    configs, MOST_CONTROLS - count);
    for (int i = 0; i < guesses; i++) {
        controls[count] = gt_session_job(session, &configs[i]);
        controls[count++].of = gt_plain_case(&small);
    }
    return count;
}

static gt_status check_device(gt_session *session, const gt_config *suspect,
                              const gt_reply *failure) {
    gt_job controls[MOST_CONTROLS];
    int count = list_controls(session, suspect, controls);
    gt_reply reply = *failure;
    for (int i = 0; i < count; i++) {
        GT_TRY(test_patiently(session->pool, &controls[i], &reply));
        if (reply.status == GT_OK)
            return GT_OK;
        if (reply.status == GT_TIMED_OUT)
            break;
    }
    return gt_fail(GT_DEVICE_FAILED,
                   "%s fails even with known good kernels, so no candidate is blamed: %s",
                   session->device->info.name, failure->message);
}

/* These are no faults, and the next run tries again. */
static bool is_refusal(gt_status status) {
    return status == GT_UNSUPPORTED || status == GT_NO_MEMORY || status == GT_COMPILE_FAILED;
}

gt_status gt_session_test(gt_session *session, const gt_job *job, bool is_finalist,
                          gt_reply *reply) {
    GT_TRY(gt_pool_test(session->pool, job, reply));
    for (int failures = 1; reply->status != GT_OK && !is_refusal(reply->status); failures++) {
        GT_TRY(check_device(session, &job->config, reply));
        /* A kernel that is wrong only at times is the worst kind, so it gets no second chance. */
        if (failures == 2 || reply->status == GT_WRONG_RESULT ||
            (reply->status == GT_TIMED_OUT && !is_finalist))
            break;
        GT_TRY((is_finalist ? test_patiently : gt_pool_test)(session->pool, job, reply));
    }
    return GT_OK;
}
