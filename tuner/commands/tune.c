#include "commands.h"

#include "console.h"
#include "results.h"
#include "stored.h"
#include "tune_table.h"
#include "workload.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    const gt_arguments *arguments;
    const gt_workload *workload;
    double start, budget, timeout;
    int64_t seed;
    gt_db db;
    gt_crew *crew;
    cJSON *report;
    const gt_session *session; /* the one under way */
    gt_status verdict;         /* the first failure that let the other problems go on */
    char verdict_text[GT_MESSAGE_SIZE];
} tuning;

static void show_progress(void *closure) {
    const tuning *run = closure;
    const gt_session *session = run->session;
    char key[GT_KEY_SIZE];
    char time[32] = "-";
    gt_problem_key(session->problem, key);
    if (isfinite(session->best_us))
        gt_time_text(session->best_us, time);
    gt_progress((gt_now() - run->start) / run->budget, "%d trials, best %s: %s",
                session->trials.count, time, key);
}

static void note_failure(tuning *run, const gt_session *session) {
    if (run->verdict != GT_OK || (session->winner.count > 0 && !session->save_failed))
        return;
    char key[GT_KEY_SIZE];
    gt_problem_key(session->problem, key);
    const gt_records *trials = &session->trials;
    run->verdict = GT_DEVICE_FAILED;
    if (session->save_failed)
        gt_append(run->verdict_text, GT_MESSAGE_SIZE, "could not save the results: %s",
                  run->db.error);
    else
        gt_append(run->verdict_text, GT_MESSAGE_SIZE, "no winner for %s: %s", key,
                  trials->count > 0 && *trials->at[0].text[GT_NOTE]
                      ? trials->at[0].text[GT_NOTE]
                      : "the budget ran out; raise --budget");
}

/* Each problem gets an equal share of what the earlier ones have left. */
static gt_status tune_problem(tuning *run, int index) {
    const gt_workload *workload = run->workload;
    double now = gt_now();
    double left = run->start + run->budget - now;
    gt_session session = {.problem = &workload->problems[index],
                          .device = &workload->device,
                          .paths = &workload->paths,
                          .only = workload->variant,
                          .crew = run->crew,
                          .db = &run->db,
                          .seed = (uint64_t)run->seed,
                          .end = now + left / (workload->problem_count - index),
                          .timeout = run->timeout,
                          .insist = left > 0 || index == 0};
    run->session = &session;
    gt_status status = session.insist ? gt_session_explore(&session) : GT_OK;
    if (status == GT_OK && session.insist)
        status = gt_session_finals(&session);

    if (status == GT_OK || session.trials.count > 0) {
        gt_entry subject;
        gt_entry_init(&subject, session.device, session.problem, NULL);
        gt_add_result(run->report,
                      (gt_result){.subject = &subject.record,
                                  .best = session.winner.at,
                                  .origin = "tuned",
                                  .trials = &session.trials,
                                  .reused = session.reused},
                      session.problem);
        if (!gt_has_flag(run->arguments, "json"))
            gt_print_tune_table(&session);
        note_failure(run, &session);
    }
    gt_session_free(&session);
    run->session = NULL;
    return status;
}

static gt_status tune_problems(tuning *run) {
    const gt_workload *workload = run->workload;
    GT_TRY(gt_crew_start(&run->crew, &workload->device, &workload->paths));
    run->crew->tick = show_progress;
    run->crew->tick_closure = run;
    run->report = gt_report_create(gputune_version());
    gt_status status = GT_OK;
    for (int i = 0; i < workload->problem_count && status == GT_OK; i++)
        status = tune_problem(run, i);
    gt_crew_stop(run->crew);
    if (status != GT_OK) {
        run->verdict = status;
        snprintf(run->verdict_text, GT_MESSAGE_SIZE, "%s%s", gt_message(),
                 status == GT_INTERRUPTED ? "; finished trials are stored for the next run" : "");
    }
    GT_TRY(gt_deliver_json(run->arguments, run->report, gt_flag_value(run->arguments, "report")));
    return run->verdict ? gt_fail(run->verdict, "%s", run->verdict_text) : GT_OK;
}

static gt_status tune_workload(const gt_arguments *arguments, const gt_workload *workload) {
    tuning run = {
        .arguments = arguments, .workload = workload, .start = gt_start_time(), .budget = 60};
    GT_TRY(gt_flag_number(arguments, "budget", 0.001, 1e7, &run.budget));
    GT_TRY(gt_flag_number(arguments, "timeout", 0.001, 1e7, &run.timeout));
    GT_TRY(gt_flag_int(arguments, "seed", 0, INT64_MAX, &run.seed));
    GT_TRY(gt_workload_check_measurable(workload));
    GT_TRY(gt_check_report_path(gt_flag_value(arguments, "report"), &workload->paths));
    GT_TRY(gt_stored_open_to_write(&run.db, workload->paths.db));
    gt_status status = tune_problems(&run);
    gt_db_close(&run.db);
    return status;
}

static gt_status tune(const gt_arguments *arguments) {
    return gt_with_workload(arguments, tune_workload);
}

static const gt_flag flags[] = {
    {"budget", "SECONDS", "wall time for the whole command (default 60)"},
    {"timeout", "SECONDS", "give up on a candidate that compiles or runs longer"},
    {"seed", "N", "for the search's random choices (default 0)"},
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
                "  gputune --op all --report tuned.json\n",
    .flags = flags,
    .takes_problem = true,
    .run = tune,
};
