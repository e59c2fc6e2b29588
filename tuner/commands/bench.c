#include "commands.h"

#include "console.h"
#include "lifetime.h"
#include "output_file.h"
#include "results.h"
#include "workload.h"

#include <math.h>
#include <stdio.h>

#define EFFORT_SECONDS 0.3

/* Like a plan, it skips choices that do not compile or fit. A wrong one is an error. */
static gt_status measure(gt_pool *pool, const gt_workload *workload, const gt_problem *problem,
                         gt_choice *choice, gt_reply *reply) {
    gt_choice choices[GT_MAX_CHOICES];
    int count;
    GT_TRY(gt_plan_choices(&workload->device, &workload->paths, problem,
                           &(gt_plan_options){.variant = workload->variant}, choices, &count));
    gt_job job = {.of = gt_plain_case(problem), .effort = EFFORT_SECONDS, .hopeless = INFINITY};
    job.of.timed = true;
    job.with_energy = workload->paths.objective == GT_ENERGY;
    GT_TRY(gt_pool_settle_reference(pool, problem, 0, INFINITY));
    pool->timeout = 120 + problem->flops / 1e8;
    for (int i = 0; i < count; i++) {
        *choice = choices[i];
        job.config = choice->config;
        GT_TRY(gt_pool_test(pool, &job, reply));
        if (reply->status != GT_UNSUPPORTED && reply->status != GT_COMPILE_FAILED)
            break;
    }
    if (reply->status != GT_OK)
        return gt_fail(GT_DEVICE_FAILED, "%s failed: %s", job.config.variant->name, reply->message);
    return GT_OK;
}

static gt_status bench_problem(const gt_arguments *arguments, gt_pool *pool,
                               const gt_workload *workload, const gt_task *task, cJSON *report) {
    const gt_problem resolved = gt_task_problem(task);
    const gt_problem *problem = &resolved;
    gt_choice choice = {0};
    gt_reply reply = {0};
    GT_TRY(measure(pool, workload, problem, &choice, &reply));
    gt_entry entry;
    gt_entry_init(&entry, &workload->device, problem, &choice.config);
    gt_record *record = &entry.record;
    record->time_us = round(reply.seconds * 1e9) / 1e3;
    record->energy_uj = round(reply.joules * 1e9) / 1e3;
    record->objective = workload->paths.objective;
    const char *origin = gt_origin_name(choice.origin);
    cJSON *result = gt_add_task_result(
        report, (gt_report_result){.subject = record, .best = record, .origin = origin}, task);
    gt_add_verification(result, &pool->reference);
    if (!gt_has_flag(arguments, "json"))
        gt_print_choice(record, origin, problem);
    return GT_OK;
}

static gt_status bench_workload(const gt_arguments *arguments, const gt_workload *workload) {
    const char *path = gt_flag_value(arguments, "report");
    gt_pool *pool;
    GT_TRY(gt_workload_check_objective(workload));
    GT_TRY(gt_workload_check_measurable(workload));
    GT_TRY(gt_output_check(path));
    GT_TRY(gt_start_command_pool(&pool, &workload->device, &workload->paths));
    cJSON *report = gt_report_create(gputune_version());
    gt_status status = GT_OK;
    for (int i = 0; i < workload->task_count && status == GT_OK; i++)
        status = bench_problem(arguments, pool, workload, &workload->tasks[i], report);
    gt_pool_stop(pool);
    if (status == GT_OK)
        return gt_deliver_json(arguments, report, path);
    cJSON_Delete(report);
    return status;
}

static gt_status bench(const gt_arguments *arguments) {
    return gt_with_workload(arguments, bench_workload);
}

static const gt_flag flags[] = {
    GT_KERNEL_FLAG,    GT_WORKLOAD_FLAG,   GT_SHARD_FLAG,  GT_VARIANT_FLAG,
    GT_OBJECTIVE_FLAG, GT_NO_SHIPPED_FLAG, GT_REPORT_FLAG, {0}};

const gt_command gt_bench_command = {
    .name = "bench",
    .usage = "--op OP [--size SIZE]... [FLAGS]",
    .summary = "Verify and time what the library would pick now. Stores nothing.",
    .examples = "  gputune bench --op matmul --size 1024\n"
                "  gputune bench --op matmul --size 512 --variant per-row\n",
    .flags = flags,
    .takes_problem = true,
    .run = bench,
};
