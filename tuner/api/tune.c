/* gputune_tune. The tuner has a thread of its own, with a large stack and no signals. The caller's
 * thread only shows progress, so a slow callback delays no trial, and a long trial no callback. */
#include "call.h"

#include "stack.h"
#include "trials.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

/* The caller's thread looks this often whether the tuner is done, and calls back every few looks.
 */
#define LOOK_SECONDS 0.01
enum { LOOKS_PER_CALLBACK = 10 };

typedef struct {
    gt_tune_call call;
    double start;
    atomic_bool is_cancelled, is_done;

    pthread_mutex_t lock; /* over these two */
    gputune_progress progress;
    char key[GT_KEY_SIZE];

    /* The outcome, once it is done. */
    gt_status status;
    char message[GT_MESSAGE_SIZE];
    char *report;
} tuning;

static bool note_progress(const gt_session *session, double fraction, void *closure) {
    tuning *run = closure;
    pthread_mutex_lock(&run->lock);
    gt_problem_key(session->problem, run->key);
    run->progress.fraction = fmin(fraction, 1);
    run->progress.trials = session->trials.count;
    run->progress.best_us = isfinite(session->best_us) ? session->best_us : 0;
    pthread_mutex_unlock(&run->lock);
    return !run->is_cancelled;
}

static gt_status tune(tuning *run) {
    gt_tune_call *call = &run->call;
    gt_db db;
    GT_TRY(gt_read_tune_call(call));
    call->options.start = run->start;
    call->options.on_progress = note_progress;
    call->options.closure = run;
    GT_TRY(gt_stored_open_to_write(&db, call->workload.paths.db));
    cJSON *report = gt_report_create(gputune_version());
    gt_status status = gt_tune(&call->workload, 1, &call->options, &db, report);
    gt_db_close(&db);
    run->report = cJSON_Print(report);
    cJSON_Delete(report);
    return status == GT_OK && !run->report ? gt_out_of_memory() : status;
}

static void *tuner_thread(void *closure) {
    tuning *run = closure;
    run->status = tune(run);
    snprintf(run->message, sizeof run->message, "%s", gt_message());
    free(run->call.workload.tasks);
    run->is_done = true;
    return NULL;
}

static bool start_without_signals(pthread_t *thread, tuning *run) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = gt_start_thread(thread, tuner_thread, run);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static void call_back(tuning *run, gputune_progress_callback callback, void *user) {
    char key[GT_KEY_SIZE];
    pthread_mutex_lock(&run->lock);
    gputune_progress progress = run->progress;
    snprintf(key, sizeof key, "%s", run->key);
    pthread_mutex_unlock(&run->lock);
    progress.problem = key;
    run->is_cancelled = callback(&progress, user) != 0;
}

static gputune_status fail(gt_status status, const char *message) {
    gputune_set_last_error(message);
    /* The later statuses are a worker's, which could not make a problem's data on the device. */
    return status > GT_INTERRUPTED ? GPUTUNE_DEVICE_FAILED : (gputune_status)status;
}

static gputune_status watch(tuning *run, gputune_progress_callback callback, void *user) {
    pthread_t thread;
    if (!start_without_signals(&thread, run))
        return fail(GT_NO_MEMORY, "the tuner's thread could not be started");
    for (int looks = 0; !run->is_done; looks = (looks + 1) % LOOKS_PER_CALLBACK) {
        if (callback && looks == 0 && !run->is_cancelled)
            call_back(run, callback, user);
        gt_sleep(LOOK_SECONDS);
    }
    pthread_join(thread, NULL);
    gputune_refresh(run->call.context);
    return run->status == GT_OK ? GPUTUNE_OK : fail(run->status, run->message);
}

gputune_status gputune_tune(gputune_context *context, gputune_problem *const *problems,
                            const int64_t *counts, int count, const char *const *options,
                            gputune_progress_callback callback, void *user, char **report) {
    if (report)
        *report = NULL;
    if (count < 0 || (count > 0 && !problems))
        return fail(GT_INVALID, "gputune_tune: problems is NULL, or count is negative");
    /* This refuses a null context and a forked process. */
    gputune_status status = gputune_refresh(context);
    if (status != GPUTUNE_OK)
        return status;
    tuning *run = calloc(1, sizeof *run);
    if (!run)
        return fail(GT_NO_MEMORY, "out of host memory");
    run->call.context = context;
    run->call.problems = problems;
    run->call.counts = counts;
    run->call.count = count;
    run->call.option_texts = options;
    run->start = gt_now();
    pthread_mutex_init(&run->lock, NULL);

    /* The tuner's thread uses the caller's arguments, so the caller must outlast it. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    status = watch(run, callback, user);
    pthread_setcancelstate(cancel_state, &cancel_state);

    if (report)
        *report = run->report;
    else
        cJSON_free(run->report);
    pthread_mutex_destroy(&run->lock);
    free(run);
    return status;
}

void gputune_report_destroy(char *report) {
    cJSON_free(report);
}
