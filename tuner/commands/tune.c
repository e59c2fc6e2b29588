#include "commands.h"

#include "console.h"
#include "kernel.h"
#include "lifetime.h"
#include "output_file.h"
#include "results.h"
#include "tune_profile.h"
#include "tune_table.h"
#include "tuner.h"
#include "workload.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const gt_arguments *arguments;
    gt_workload *workloads; /* one for each device */
    int workload_count;
    gt_tune_options options;
    gt_db db;
} tuning;

static bool show_progress(const gt_session *session, double fraction, void *closure) {
    (void)closure;
    char key[GT_KEY_SIZE];
    char best[32] = "-";
    gt_problem_key(session->problem, key);
    if (isfinite(session->best_cost))
        (gt_session_is_for_energy(session) ? gt_energy_text : gt_time_text)(session->best_cost,
                                                                            best);
    gt_progress(fraction, "%d trials%s, best %s: %s", session->trials.count,
                session->save_failed ? " (cannot save)" : "", best, key);
    return !gt_stop_signal();
}

static void print_table(const gt_session *session, void *closure) {
    (void)closure;
    gt_print_tune_table(session);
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
    const gt_op *op = NULL;
    if (gt_has_flag(run->arguments, "kernel"))
        GT_TRY(gt_read_op(run->arguments, &op));
    for (int index = 0; index < GT_MAX_DEVICES; index++) {
        char number[16];
        gt_device_info info;
        snprintf(number, sizeof number, "%d", index);
        gt_status status = gt_device_find(number, &info);
        if (status != GT_OK && index > 0 && run->workload_count == 0)
            return gt_fail(GT_NO_DEVICE, "no device takes the kernel's Language");
        if (status != GT_OK)
            return index > 0 ? GT_OK : status;
        if (!has_twin(run, &info) && (!op || op->kernel->is_cuda == info.caps.is_cuda))
            gt_device_init(&run->workloads[run->workload_count++].device, &info);
    }
    return GT_OK;
}

static gt_status read_options(tuning *run) {
    const gt_arguments *arguments = run->arguments;
    gt_tune_options *options = &run->options;
    int strategy = GT_BY_MODEL;
    int64_t seed = 0;
    *options = (gt_tune_options){.start = gt_start_time(),
                                 .budget = GT_DEFAULT_BUDGET,
                                 .by_weight = gt_has_flag(arguments, "workload"),
                                 .worker = GT_OWN_PROGRAM,
                                 .on_progress = show_progress,
                                 .on_result = gt_has_flag(arguments, "json") ? NULL : print_table};
    GT_TRY(
        gt_flag_number(arguments, "budget", GT_LEAST_SECONDS, GT_MOST_SECONDS, &options->budget));
    GT_TRY(
        gt_flag_number(arguments, "timeout", GT_LEAST_SECONDS, GT_MOST_SECONDS, &options->timeout));
    GT_TRY(gt_flag_number(arguments, "each", GT_LEAST_SECONDS, GT_MOST_SECONDS, &options->each));
    GT_TRY(gt_flag_int(arguments, "seed", 0, INT64_MAX, &seed));
    GT_TRY(gt_flag_choice(arguments, "strategy", gt_strategy_names, &strategy));
    options->seed = (uint64_t)seed;
    options->strategy = (gt_strategy)strategy;
    return GT_OK;
}

/* The outputs are written after a failure or a signal too, and every reason is told. */
static gt_status tune_and_write(tuning *run) {
    const char *profile = gt_flag_value(run->arguments, "profile");
    char reasons[GT_MESSAGE_SIZE] = "";
    cJSON *report = gt_report_create(gputune_version());
    gt_catch_stop_signals();
    gt_status tuned = gt_tune(run->workloads, run->workload_count, &run->options, &run->db, report);
    if (tuned != GT_OK)
        gt_append(reasons, sizeof reasons, "%s", gt_message());
    gt_status written =
        gt_deliver_json(run->arguments, report, gt_flag_value(run->arguments, "report"));
    if (written != GT_OK)
        gt_append(reasons, sizeof reasons, "%s%s", tuned ? "; " : "", gt_message());
    gt_status profiled = profile ? gt_write_profile(&run->db, run->workloads, profile) : GT_OK;
    return *reasons ? gt_fail(written ? written : tuned, "%s", reasons) : profiled;
}

static gt_status check_and_tune(tuning *run) {
    const gt_arguments *arguments = run->arguments;
    GT_TRY(read_options(run));
    GT_TRY(read_devices(run));
    for (int i = 0; i < run->workload_count; i++) {
        GT_TRY(gt_read_workload(arguments, &run->workloads[i]));
        GT_TRY(gt_workload_check_objective(&run->workloads[i]));
        GT_TRY(gt_workload_check_measurable(&run->workloads[i]));
    }
    GT_TRY(gt_output_check(gt_flag_value(arguments, "report")));
    GT_TRY(gt_output_check(gt_flag_value(arguments, "profile")));
    if (gt_has_flag(arguments, "profile") && run->workload_count > 1)
        return gt_fail(GT_INVALID, "a profile is of one device, but --device all finds several");
    if (gt_has_flag(arguments, "profile") && run->workloads[0].paths.objective != GT_TIME)
        return gt_fail(GT_INVALID, "a profile holds winners by time, but the objective is energy");
    if (gt_has_flag(arguments, "profile") && gt_has_flag(arguments, "kernel"))
        return gt_fail(GT_INVALID, "a profile is of the built-in ops; for --kernel, use --report");
    GT_TRY(gt_stored_open_to_write(&run->db, run->workloads[0].paths.db));
    gt_status status = tune_and_write(run);
    gt_db_close(&run->db);
    return status;
}

static gt_status tune(const gt_arguments *arguments) {
    tuning run = {.arguments = arguments, .workloads = calloc(GT_MAX_DEVICES, sizeof(gt_workload))};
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
    GT_OBJECTIVE_FLAG,
    GT_NO_SHIPPED_FLAG,
    GT_STRATEGY_FLAG,
    GT_SEED_FLAG,
    GT_KERNEL_FLAG,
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
                "  gputune --kernel kernel.json\n"
                "  gputune --op all --report tuned.json\n",
    .flags = flags,
    .takes_problem = true,
    .run = tune,
};
