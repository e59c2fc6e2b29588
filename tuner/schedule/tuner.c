#include "tuner.h"

#include "budget.h"
#include "task_report.h"
#include "trials.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* In a workload, a shorter share goes to the heavier problems. */
#define LEAST_SEARCH_SECONDS 1.0

/* A share this long is meant for a search, so slow compiles do not leave it at a first guess. */
#define SHORTEST_SEARCH_SECONDS 0.25

typedef struct {
    const gt_tune_options *options;
    gt_db *db;
    cJSON *report;
    const gt_session *session;       /* the one under way */
    char no_winner[GT_MESSAGE_SIZE]; /* about the first problem that was left without */
    bool unsaved;                    /* some result is not in the database */
} tuning;

static bool goes_on(void *closure) {
    const tuning *run = closure;
    const gt_tune_options *options = run->options;
    return options->on_progress(run->session, (gt_now() - options->start) / options->budget,
                                options->closure);
}

static void announce(const tuning *run, const gt_session *session) {
    if (run->options->on_result)
        run->options->on_result(session, run->options->closure);
}

static gt_status run_session(tuning *run, gt_session *session, double seconds) {
    session->end = gt_now() + seconds;
    session->best_cost = session->best_us = INFINITY;
    run->session = session;
    GT_TRY(gt_pool_poll_cancel(session->pool));
    GT_TRY(gt_pool_settle_reference(session->pool, session->problem, session->timeout,
                                    session->end - seconds / 2));
    gt_status status = gt_session_explore(session);
    if (status == GT_OK)
        status = gt_session_finals(session);
    session->reference = session->pool->reference;
    return status;
}

/* Each problem gets an equal share of what the earlier ones have left. */
static gt_status tune_evenly(tuning *run, gt_session *sessions, int count, double end) {
    for (int i = 0; i < count; i++) {
        double left = end - gt_now();
        if (left / (count - i) >= SHORTEST_SEARCH_SECONDS)
            sessions[i].least_trials = GT_LEAST_SEARCH_TRIALS;
        gt_status status =
            left > 0 || i == 0 ? run_session(run, &sessions[i], left / (count - i)) : GT_OK;
        if (status == GT_OK || sessions[i].trials.count > 0)
            announce(run, &sessions[i]);
        GT_TRY(status);
    }
    return GT_OK;
}

/* Whether a search with today's kernels, driver and compiler has given the problem its winner. */
static bool is_tuned(const gt_session *session) {
    char key[GT_KEY_SIZE];
    gt_record filter = gt_session_subject(session, key);
    gt_records winners = {0};
    gt_config config;
    bool tuned = gt_db_find(session->db, GT_WINNERS, &filter, &winners) && winners.count > 0 &&
                 gt_record_is_current(winners.at, session->device) &&
                 gt_winner_is_searched(winners.at) &&
                 gt_session_config(session, winners.at, &config);
    gt_records_free(&winners);
    return tuned;
}

/* In the order given, until the budget ends. A later run skips what has been done. */
static gt_status tune_in_order(tuning *run, gt_session *sessions, int count, double end) {
    for (int i = 0; i < count && gt_now() < end; i++) {
        gt_session *session = &sessions[i];
        if (is_tuned(session))
            continue;
        session->least_search = fmin(run->options->each, end - gt_now());
        session->least_trials = GT_LEAST_SEARCH_TRIALS;
        gt_status status = run_session(run, session, session->least_search);
        if (status == GT_OK || session->trials.count > 0)
            announce(run, session);
        GT_TRY(status);
    }
    return GT_OK;
}

/* Until it has been timed, a problem weighs what it would on a typical GPU. */
static double guess_microseconds(const gt_problem *problem) {
    return 5 + fmax(problem->flops / 1e7, problem->bytes / 1e6);
}

static gt_status find_first_winners(tuning *run, const gt_workload *workload, gt_session *sessions,
                                    gt_claim *claims, double end) {
    int count = workload->task_count;
    for (int i = 0; i < count; i++) {
        const gt_task *task = &workload->tasks[i];
        claims[i] = (gt_claim){
            .task = i, .weight = (double)task->count * guess_microseconds(sessions[i].problem)};
    }
    gt_sort_claims(claims, count);
    for (int i = 0; i < count; i++) {
        gt_session *session = &sessions[claims[i].task];
        double start = gt_now();
        session->first_valid = true;
        if (start < end || i == 0)
            GT_TRY(run_session(run, session, 0));
        double cost = session->winner.count > 0 ? gt_record_cost(session->winner.at) : 0;
        claims[i].weight = (double)workload->tasks[claims[i].task].count * cost;
        claims[i].least = fmax(gt_now() - start, LEAST_SEARCH_SECONDS);
        claims[i].is_overdue = session->stored.variant && !session->searched;
    }
    gt_sort_claims(claims, count);
    return GT_OK;
}

/* A second session takes up the first one's trials from the database, and then its place. */
static gt_status search_on(tuning *run, gt_session *first, const gt_session *blank,
                           double seconds) {
    gt_session second = *blank;
    second.problem = first->problem;
    second.least_trials = GT_LEAST_SEARCH_TRIALS;
    gt_status status = run_session(run, &second, seconds);
    run->session = NULL;
    if (status == GT_OK) {
        second.reused = first->reused;
        gt_session_free(first);
        *first = second;
    } else {
        first->save_failed |= second.save_failed;
        gt_session_free(&second);
    }
    return status;
}

/* First a winner for every problem, and then searches, as long as the problems' count times cost.
 */
static gt_status tune_by_weight(tuning *run, const gt_workload *workload, gt_session *sessions,
                                double end) {
    int count = workload->task_count;
    gt_session blank = sessions[0];
    gt_claim *claims = calloc(count, sizeof *claims);
    if (!claims)
        return gt_out_of_memory();
    gt_status status = find_first_winners(run, workload, sessions, claims, end);
    for (int i = 0; i < count && status == GT_OK; i++) {
        gt_session *session = &sessions[claims[i].task];
        double share = gt_first_share(claims + i, count - i, end - gt_now());
        if (share > 0 && !session->save_failed)
            status = search_on(run, session, &blank, share);
        if (status == GT_OK)
            announce(run, session);
    }
    free(claims);
    return status;
}

static void report_session(tuning *run, const gt_session *session, const gt_task *task) {
    const gt_record *winner = session->winner.count > 0 ? session->winner.at : NULL;
    const gt_records *trials = &session->trials;
    gt_entry subject;
    gt_entry_init(&subject, session->device, session->problem, NULL);
    subject.record.objective = session->paths->objective;
    cJSON *result =
        gt_add_task_result(run->report,
                           (gt_report_result){.subject = &subject.record,
                                              .best = winner,
                                              .origin = winner ? gt_winner_origin(winner) : NULL,
                                              .trials = trials,
                                              .log = run->options->reports_log ? trials : NULL,
                                              .reused = session->reused},
                           task);
    gt_add_verification(result, &session->reference);
    run->unsaved |= session->save_failed;
    if (!winner && !*run->no_winner)
        snprintf(run->no_winner, sizeof run->no_winner, "no winner for %s: %s", subject.key,
                 trials->count > 0 && *trials->at[0].text[GT_NOTE]
                     ? trials->at[0].text[GT_NOTE]
                     : "the budget ran out; raise the budget");
}

static gt_status tune_workload(tuning *run, const gt_workload *workload, gt_pool *pool,
                               double end) {
    const gt_tune_options *options = run->options;
    int count = workload->task_count;
    gt_session *sessions = calloc(count + 1, sizeof *sessions);
    gt_problem *problems = calloc(count + 1, sizeof *problems);
    if (!sessions || !problems) {
        free(sessions);
        free(problems);
        return gt_out_of_memory();
    }
    for (int i = 0; i < count; i++) {
        problems[i] = gt_task_problem(&workload->tasks[i]);
        sessions[i] = (gt_session){.problem = &problems[i],
                                   .device = &workload->device,
                                   .paths = &workload->paths,
                                   .only = workload->variant,
                                   .pool = pool,
                                   .db = run->db,
                                   .strategy = options->strategy,
                                   .seed = options->seed,
                                   .timeout = options->timeout};
    }
    gt_status status = options->each > 0 ? tune_in_order(run, sessions, count, end)
                       : options->by_weight && count > 1
                           ? tune_by_weight(run, workload, sessions, end)
                           : tune_evenly(run, sessions, count, end);
    run->session = NULL;
    for (int i = 0; i < count; i++) {
        bool skipped = options->each > 0 && sessions[i].end == 0;
        if ((status == GT_OK && !skipped) || sessions[i].trials.count > 0)
            report_session(run, &sessions[i], &workload->tasks[i]);
        gt_session_free(&sessions[i]);
    }
    free(sessions);
    free(problems);
    return status;
}

static gt_status tune_device(tuning *run, const gt_workload *workload, double end) {
    gt_pool *pool;
    GT_TRY(gt_pool_start(&pool, &workload->device, &workload->paths, run->options->worker));
    pool->goes_on = goes_on;
    pool->closure = run;
    gt_status status = tune_workload(run, workload, pool, end);
    gt_pool_stop(pool);
    return status;
}

gt_status gt_tune(const gt_workload *workloads, int count, const gt_tune_options *options,
                  gt_db *db, cJSON *report) {
    tuning run = {.options = options, .db = db, .report = report};
    gt_status status = GT_OK;
    /* Devices too get equal shares of what is left. */
    for (int i = 0; i < count && status == GT_OK; i++) {
        double now = gt_now();
        double share = (options->start + options->budget - now) / (count - i);
        status = tune_device(&run, &workloads[i], now + share);
    }
    if (run.unsaved)
        return gt_fail(GT_IO_FAILED, "could not save the results: %s", db->error);
    if (status == GT_INTERRUPTED)
        return gt_fail(status, "%s; finished trials are stored for the next run", gt_message());
    GT_TRY(status);
    return *run.no_winner ? gt_fail(GT_DEVICE_FAILED, "%s", run.no_winner) : GT_OK;
}
