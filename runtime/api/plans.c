#include "api.h"

#include "config.h"
#include "stack.h"

gputune_status gputune_plan_create(gputune_plan **plan, gputune_context *context,
                                   const gputune_problem *problem, const char *const *options) {
    API_REQUIRE(plan);
    *plan = NULL;
    API_REQUIRE(context);
    API_REQUIRE(problem);
    gt_problem resolved;
    gt_plan_options parsed;
    gt_config exact;
    API_TRY(gt_api_resolve(problem, &resolved));
    API_TRY(gt_api_plan_options(resolved.op, options, &parsed, &exact));
    return gt_api_status(gt_plan_create(plan, context, &resolved, &parsed));
}

gputune_status gputune_plan_run(gputune_plan *plan, const gputune_buffer *operands, int count,
                                const void *scalars, void *stream) {
    return gputune_plan_run_with(plan, operands, count, scalars, stream, NULL, NULL);
}

gputune_status gputune_plan_run_with(gputune_plan *plan, const gputune_buffer *operands, int count,
                                     const void *scalars, void *stream,
                                     const gputune_buffer *workspace, void **event) {
    API_REQUIRE(plan);
    API_REQUIRE(operands);
    gt_number values[GT_MAX_SCALARS];
    API_TRY(gt_api_read_run(&plan->problem, count, scalars, values));
    return gt_api_status(gt_plan_run(plan, operands, values, stream, workspace, event));
}

gputune_status gputune_plan_workspace_bytes(const gputune_plan *plan, int64_t *bytes) {
    API_REQUIRE(plan);
    API_REQUIRE(bytes);
    *bytes = plan->workspace_bytes;
    return GPUTUNE_OK;
}

static gt_status describe(void *closure) {
    gputune_plan *plan = closure;
    return gt_config_describe(&plan->description, &plan->choice, &plan->problem,
                              &plan->context->device.info.caps);
}

gputune_status gputune_plan_config(const gputune_plan *plan, const gputune_config **config) {
    API_REQUIRE(plan);
    API_REQUIRE(config);
    API_TRY(gt_check_not_forked());
    gputune_plan *shared = (gputune_plan *)plan; /* described on first use, under its lock */
    gt_status status = GT_OK;
    pthread_mutex_lock(&shared->lock);
    if (!plan->description)
        status = gt_on_large_stack(describe, shared);
    *config = plan->description;
    pthread_mutex_unlock(&shared->lock);
    return gt_api_status(status);
}

void gputune_plan_destroy(gputune_plan *plan) {
    gt_plan_release(plan);
}
