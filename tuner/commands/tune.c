#include "commands.h"

#include "console.h"
#include "output_file.h"
#include "results.h"
#include "stored.h"
#include "tune_budget.h"
#include "tune_profile.h"
#include "tune_table.h"
#include "workload.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_SEARCH_SECONDS 1.0

typedef struct {
    const gt_arguments *arguments;
    gt_workload *workloads; /* one for each device */
    int workload_count;
    double start, budget, timeout;
    double each; /* from --each, or 0 */
    int strategy;
    int64_t seed;
    gt_db db;
    cJSON *report;
    const gt_session *session; /* the one under way */
    gt_status verdict;         /* the first failure that let the other problems go on */
    char verdict_text[GT_MESSAGE_SIZE];
    bool unsaved; /* some result is not in the database, which outweighs that failure */
} tuning;

static void show_progress(void *closure) {
    const tuning *run = closure;
    const gt_session *session = run->session;
    char key[GT_KEY_SIZE];
    char time[32] = "-";
    gt_problem_key(session->problem, key);
    if (isfinite(session->best_us))
        gt_time_text(session->best_us, time);
    gt_progress((gt_now() - run->start) / run->budget, "%d trials%s, best %s: %s",
                session->trials.count, session->save_failed ? " (cannot save)" : "", time, key);
}

static void note_failure(tuning *run, const gt_session *session) {
    run->unsaved |= session->save_failed;
    if (run->verdict != GT_OK || session->winner.count > 0)
        return;
    char key[GT_KEY_SIZE];
    gt_problem_key(session->problem, key);
    const gt_records *trials = &session->trials;
    run->verdict = GT_DEVICE_FAILED;
    gt_append(run->verdict_text, GT_MESSAGE_SIZE, "no winner for %s: %s", key,
              trials->count > 0 && *trials->at[0].text[GT_NOTE]
                  ? trials->at[0].text[GT_NOTE]
                  : "the budget ran out; raise --budget");
}

static gt_status run_session(tuning *run, gt_session *session, double seconds) {
    session->end = gt_now() + seconds;
    session->insist = true;
    run->session = session;
    GT_TRY(gt_session_explore(session));
    return gt_session_finals(session);
}

static void print_table(const tuning *run, const gt_session *session) {
    if (!gt_has_flag(run->arguments, "json"))
        gt_print_tune_table(session);
}

/* Each problem gets an equal share of what the earlier ones have left. */
static gt_status tune_evenly(tuning *run, gt_session *sessions, int count, double end) {
    for (int i = 0; i < count; i++) {
        double left = end - gt_now();
        gt_status status =
            left > 0 || i == 0 ? run_session(run, &sessions[i], left / (count - i)) : GT_OK;
        if (status == GT_OK || sessions[i].trials.count > 0)
            print_table(run, &sessions[i]);
        GT_TRY(status);
    }
    return GT_OK;
}

/* In the order given, until the budget ends. A later run passes over what has been done. */
static gt_status tune_in_order(tuning *run, gt_session *sessions, int count, double end) {
    for (int i = 0; i < count && gt_now() < end; i++) {
        gt_session *session = &sessions[i];
        if (gt_has_current_winner(&run->db, session->device, session->problem))
            continue;
        session->least_search = fmin(run->each, end - gt_now());
        gt_status status = run_session(run, session, session->least_search);
        if (status == GT_OK || session->trials.count > 0)
            print_table(run, session);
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
        claims[i] = (gt_claim){i, (double)task->count * guess_microseconds(&task->problem), 0};
    }
    gt_sort_claims(claims, count);
    for (int i = 0; i < count; i++) {
        gt_session *session = &sessions[claims[i].task];
        double start = gt_now();
        session->hasty = true;
        if (start < end || i == 0)
            GT_TRY(run_session(run, session, 0));
        double time = session->winner.count > 0 ? session->winner.at->time_us : 0;
        claims[i].weight = (double)workload->tasks[claims[i].task].count * time;
        claims[i].least = fmax(gt_now() - start, LEAST_SEARCH_SECONDS);
    }
    gt_sort_claims(claims, count);
    return GT_OK;
}

/* A second session takes up the first one's trials from the database, and then its place. */
static gt_status search_on(tuning *run, gt_session *first, const gt_session *blank,
                           double seconds) {
    gt_session second = *blank;
    second.problem = first->problem;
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

/* First a winner for every problem, and then searches, as long as the problems' count times time.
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
            print_table(run, session);
    }
    free(claims);
    return status;
}

static void report_session(tuning *run, const gt_session *session, const gt_task *task) {
    gt_entry subject;
    gt_entry_init(&subject, session->device, session->problem, NULL);
    gt_add_task_result(run->report,
                       (gt_report_result){.subject = &subject.record,
                                          .best = session->winner.at,
                                          .origin = "tuned",
                                          .trials = &session->trials,
                                          .reused = session->reused},
                       task);
    note_failure(run, session);
}

static gt_status tune_with_pool(tuning *run, const gt_workload *workload, gt_pool *pool,
                                double end) {
    int count = workload->task_count;
    gt_session *sessions = calloc(count + 1, sizeof *sessions);
    if (!sessions)
        return gt_out_of_memory();
    for (int i = 0; i < count; i++)
        sessions[i] = (gt_session){.problem = &workload->tasks[i].problem,
                                   .device = &workload->device,
                                   .paths = &workload->paths,
                                   .only = workload->variant,
                                   .pool = pool,
                                   .db = &run->db,
                                   .strategy = (gt_strategy)run->strategy,
                                   .seed = (uint64_t)run->seed,
                                   .timeout = run->timeout};
    gt_status status = run->each > 0                 ? tune_in_order(run, sessions, count, end)
                       : workload->file && count > 1 ? tune_by_weight(run, workload, sessions, end)
                                                     : tune_evenly(run, sessions, count, end);
    run->session = NULL;
    for (int i = 0; i < count; i++) {
        bool passed_over = run->each > 0 && sessions[i].end == 0;
        if ((status == GT_OK && !passed_over) || sessions[i].trials.count > 0)
            report_session(run, &sessions[i], &workload->tasks[i]);
        gt_session_free(&sessions[i]);
    }
    free(sessions);
    return status;
}

/* Devices too get equal shares of what is left. */
static gt_status tune_device(tuning *run, int index) {
    const gt_workload *workload = &run->workloads[index];
    double now = gt_now();
    double end = now + (run->start + run->budget - now) / (run->workload_count - index);
    gt_pool *pool;
    GT_TRY(gt_pool_start(&pool, &workload->device, &workload->paths));
    pool->tick = show_progress;
    pool->tick_closure = run;
    gt_status status = tune_with_pool(run, workload, pool, end);
    gt_pool_stop(pool);
    return status;
}

static gt_status tune_devices(tuning *run) {
    run->report = gt_report_create(gputune_version());
    gt_status status = GT_OK;
    for (int i = 0; i < run->workload_count && status == GT_OK; i++)
        status = tune_device(run, i);
    if (status != GT_OK) {
        run->verdict = status;
        snprintf(run->verdict_text, GT_MESSAGE_SIZE, "%s%s", gt_message(),
                 status == GT_INTERRUPTED ? "; finished trials are stored for the next run" : "");
    }
    status = gt_deliver_json(run->arguments, run->report, gt_flag_value(run->arguments, "report"));
    if (run->unsaved)
        return gt_fail(GT_IO_FAILED, "could not save the results: %s%s%s", run->db.error,
                       status ? "; " : "", status ? gt_message() : "");
    GT_TRY(status);
    return run->verdict ? gt_fail(run->verdict, "%s", run->verdict_text) : GT_OK;
}

static bool has_twin(const tuning *run, const gt_device_info *info) {
    for (int i = 0; i < run->workload_count; i++) {
        const gt_device_info *other = &run->workloads[i].device.info;
        if (other->caps.is_cuda == info->caps.is_cuda && !strcmp(other->name, info->name))
            return true;
    }
    return false;
}

/* Twins share their results, so --device all takes one of each model under each backend. */
static gt_status read_devices(tuning *run) {
    const char *name = gt_flag_value(run->arguments, "device");
    if (!name || strcmp(name, "all") != 0)
        return gt_read_device(run->arguments, &run->workloads[run->workload_count++].device);
    for (int index = 0; index < GT_MAX_DEVICES; index++) {
        char number[16];
        gt_device_info info;
        snprintf(number, sizeof number, "%d", index);
        gt_status status = gt_device_find(number, &info);
        if (status != GT_OK)
            return index > 0 ? GT_OK : status;
        if (!has_twin(run, &info))
            gt_device_init(&run->workloads[run->workload_count++].device, &info);
    }
    return GT_OK;
}

/* Also after a run that failed or was stopped, whose reason then stays the one to tell. */
static gt_status write_profile(tuning *run, gt_status so_far) {
    char reason[GT_MESSAGE_SIZE];
    snprintf(reason, sizeof reason, "%s", gt_message());
    gt_status status =
        gt_write_profile(&run->db, run->workloads, gt_flag_value(run->arguments, "profile"));
    return so_far == GT_OK ? status : gt_fail(so_far, "%s", reason);
}

static gt_status check_and_tune(tuning *run) {
    const gt_arguments *arguments = run->arguments;
    GT_TRY(gt_flag_number(arguments, "budget", 0.001, 1e7, &run->budget));
    GT_TRY(gt_flag_number(arguments, "timeout", 0.001, 1e7, &run->timeout));
    GT_TRY(gt_flag_number(arguments, "each", 0.001, 1e7, &run->each));
    GT_TRY(gt_flag_int(arguments, "seed", 0, INT64_MAX, &run->seed));
    GT_TRY(gt_flag_choice(arguments, "strategy", gt_strategy_names, &run->strategy));
    GT_TRY(read_devices(run));
    for (int i = 0; i < run->workload_count; i++) {
        GT_TRY(gt_read_workload(arguments, &run->workloads[i]));
        GT_TRY(gt_workload_check_measurable(&run->workloads[i]));
    }
    const gt_paths *paths = &run->workloads[0].paths;
    GT_TRY(gt_output_check(gt_flag_value(arguments, "report")));
    GT_TRY(gt_output_check(gt_flag_value(arguments, "profile")));
    if (gt_has_flag(arguments, "profile") && run->workload_count > 1)
        return gt_fail(GT_INVALID, "a profile is of one device, but --device all finds several");
    GT_TRY(gt_stored_open_to_write(&run->db, paths->db));
    gt_status status = tune_devices(run);
    if (gt_has_flag(arguments, "profile"))
        status = write_profile(run, status);
    gt_db_close(&run->db);
    return status;
}

static gt_status tune(const gt_arguments *arguments) {
    tuning run = {.arguments = arguments,
                  .workloads = calloc(GT_MAX_DEVICES, sizeof(gt_workload)),
                  .start = gt_start_time(),
                  .budget = 60};
    if (!run.workloads)
        return gt_out_of_memory();
    gt_status status = check_and_tune(&run);
    for (int i = 0; i < run.workload_count; i++)
        free(run.workloads[i].tasks);
    free(run.workloads);
    return status;
}

static const gt_flag flags[] = {
    {"budget", "SECONDS", "wall time for the whole command (default 60)"},
    {"timeout", "SECONDS", "give up on a candidate that compiles or runs longer"},
    {"each", "SECONDS", "search this long for each problem not yet tuned, in order"},
    {"profile", "FILE", "also write the winners as a profile for the library to ship"},
    GT_NO_SHIPPED_FLAG,
    GT_STRATEGY_FLAG,
    GT_SEED_FLAG,
    GT_WORKLOAD_FLAG,
    GT_SHARD_FLAG,
    GT_VARIANT_FLAG,
    GT_REPORT_FLAG,
    {0},
};

const gt_command gt_tune_command = {
    .name = "tune",
    .usage = "--op OP [--size SIZE]... [FLAGS]",
    .summary = "Search for the fastest kernel, verify it and store it (the default command).",
    .examples = "  gputune --device 0 --op matmul\n"
                "  gputune --op matmul --size 1000x500x2000 --dtype f64 --trans-b --budget 20\n"
                "  gputune --workload shapes.csv --device all --budget 600\n"
                "  gputune --op all --report tuned.json\n",
    .flags = flags,
    .takes_problem = true,
    .run = tune,
};
