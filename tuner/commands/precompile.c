#include "commands.h"

#include "console.h"
#include "plan.h"
#include "results.h"
#include "workload.h"

#include <stdio.h>

/* A plan shrugs off a cache that it cannot write; here that is the whole point. */
static gt_status check_cached(gputune_context *context, const gt_route *route) {
    for (int i = 0; route && i < route->recipe.program_count; i++)
        GT_TRY(gt_precompile(&context->device, context->paths.cache, &route->recipe.programs[i]));
    return GT_OK;
}

static gt_status precompile_problem(gputune_context *context, const gt_problem *problem) {
    gputune_plan *plan;
    GT_TRY(gt_plan_create(&plan, context, problem, &(gt_plan_options){0}));
    gt_status status = check_cached(context, &plan->main);
    if (status == GT_OK)
        status = check_cached(context, plan->unaligned);
    gt_plan_release(plan);
    return status;
}

static gt_status precompile_workload(const gt_arguments *arguments, const gt_workload *workload) {
    const char *cache = workload->paths.cache;
    int count = workload->task_count;
    if (!*cache)
        return gt_fail(GT_INVALID, "HOME is not set, so name a cache folder with GPUTUNE_CACHE");
    gputune_context *context;
    GT_TRY(gt_context_open(&context, &workload->device.info, &workload->paths));
    gt_status status = GT_OK;
    for (int i = 0; i < count && status == GT_OK; i++) {
        gt_progress((double)i / count, "compiling for problem %d of %d", i + 1, count);
        gt_problem problem = gt_task_problem(&workload->tasks[i]);
        status = precompile_problem(context, &problem);
    }
    gt_context_release(context);
    GT_TRY(status);

    gt_progress_end();
    if (!gt_has_flag(arguments, "json"))
        printf("The kernels for %d problem%s are in %s\n", count, count == 1 ? "" : "s", cache);
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "cache", cache);
    cJSON_AddNumberToObject(document, "problems", count);
    return gt_deliver_json(arguments, document, NULL);
}

static gt_status precompile(const gt_arguments *arguments) {
    return gt_with_workload(arguments, precompile_workload);
}

static const gt_flag flags[] = {
    GT_KERNEL_FLAG, GT_WORKLOAD_FLAG, GT_SHARD_FLAG, GT_OBJECTIVE_FLAG, {0}};

const gt_command gt_precompile_command = {
    .name = "precompile",
    .usage = "--op OP [--size SIZE]... [FLAGS]",
    .summary = "Fill the binary cache with what the library would pick.",
    .examples = "  GPUTUNE_CACHE=/opt/app/kernels gputune precompile --op matmul --size 1024\n",
    .flags = flags,
    .takes_problem = true,
    .run = precompile,
};
