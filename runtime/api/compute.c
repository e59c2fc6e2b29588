/* The one-call forms for any op. */
#include "api.h"

#include "buffers.h"
#include "host.h"
#include "plan_cache.h"

/* The plan of the best kernels whatever they need, and only if that is too much, another. So
 * workspaces of many sizes share one plan. */
static gt_status get_plan(gputune_context *context, const gt_problem *problem,
                          const gputune_buffer *workspace, gputune_plan **plan) {
    if (!workspace)
        return gt_plan_cache_get(context, problem, GT_SHARED_WORKSPACE, plan);
    int64_t room = 0;
    if (workspace->handle) {
        GT_TRY(gt_buffer_check(&context->device, workspace, "the workspace", 0, GT_VECTOR_BYTES));
        int64_t size = gt_buffer_size(&context->device, workspace);
        if (size == 0)
            return gt_fail(GT_INVALID, "the workspace needs its size_bytes");
        room = size - workspace->offset_bytes;
    }
    GT_TRY(gt_plan_cache_get(context, problem, INT64_MAX, plan));
    if ((*plan)->workspace_bytes <= room)
        return GT_OK;
    gt_plan_release(*plan);
    return gt_plan_cache_get(context, problem, room, plan);
}

static gt_status compute(gputune_context *context, const gt_problem *problem,
                         const gputune_buffer *operands, const gt_number *scalars, void *stream,
                         const gputune_buffer *workspace) {
    gputune_plan *plan;
    GT_TRY(get_plan(context, problem, workspace, &plan));
    if (!gt_plan_is_aligned_for(plan, operands)) {
        gt_plan_release(plan);
        gt_problem unaligned = *problem;
        unaligned.field[GT_FIELD_UNALIGNED] = 1;
        GT_TRY(get_plan(context, &unaligned, workspace, &plan));
    }
    gt_status status = gt_plan_run(plan, operands, scalars, stream, workspace, NULL);
    gt_plan_release(plan);
    return status;
}

gt_status gt_api_compute(gputune_context *context, const gt_problem *problem,
                         const gputune_buffer *operands, const gt_number *scalars, void *stream) {
    gt_device *device = &context->device;
    bool capturing;
    GT_TRY(gt_check_not_forked());
    GT_TRY(device->backend->check_stream(device, stream ? stream : device->stream, &capturing));
    if (capturing)
        return gt_fail(GT_UNSUPPORTED,
                       "the stream is being captured: call gputune_compute_with, or "
                       "make a plan of your own");
    return compute(context, problem, operands, scalars, stream, NULL);
}

gt_status gt_api_compute_host(gputune_context *context, const gt_problem *problem,
                              const gt_host_data *data, const gt_plan_options *options) {
    for (int i = 0; i < problem->operand_count; i++) {
        const char *name = problem->operand[i].name;
        if (!gt_operand_is_used(problem, i, data->scalar))
            continue;
        if (!data->operand[i])
            return gt_fail(GT_INVALID, "%s is NULL", name);
        for (int other = 0; other < problem->operand_count; other++)
            if (other != i && gt_operand_is_written(&problem->operand[other]) &&
                data->operand[i] == data->operand[other])
                return gt_fail(GT_INVALID, "%s is the output too, and %s cannot work in place",
                               name, problem->op->name);
    }
    /* Options are about plans, so they ask for the device. */
    if (!options && gt_stays_on_host(context, problem)) {
        gt_log("%s runs on the host", problem->op->name);
        return gt_compute_on_host(problem, data);
    }
    return gt_compute_on_device(context, problem, data, options);
}

gputune_status gputune_compute(gputune_context *context, const gputune_problem *problem,
                               const gputune_buffer *operands, int count, const void *scalars,
                               void *stream) {
    API_REQUIRE(context);
    API_REQUIRE(problem);
    API_REQUIRE(operands);
    gt_problem resolved;
    gt_number values[GT_MAX_SCALARS];
    API_TRY(gt_api_resolve(problem, &resolved));
    API_TRY(gt_api_read_run(&resolved, count, scalars, values));
    return gt_api_status(gt_api_compute(context, &resolved, operands, values, stream));
}

gputune_status gputune_compute_with(gputune_context *context, const gputune_problem *problem,
                                    const gputune_buffer *operands, int count, const void *scalars,
                                    void *stream, const gputune_buffer *workspace) {
    API_REQUIRE(context);
    API_REQUIRE(problem);
    API_REQUIRE(operands);
    gt_problem resolved;
    gt_number values[GT_MAX_SCALARS];
    API_TRY(gt_check_not_forked());
    API_TRY(gt_api_resolve(problem, &resolved));
    API_TRY(gt_api_read_run(&resolved, count, scalars, values));
    return gt_api_status(compute(context, &resolved, operands, values, stream, workspace));
}

gputune_status gputune_compute_workspace_bytes(gputune_context *context,
                                               const gputune_problem *problem, int64_t *bytes) {
    API_REQUIRE(context);
    API_REQUIRE(problem);
    API_REQUIRE(bytes);
    gt_problem resolved;
    gputune_plan *plan;
    API_TRY(gt_api_resolve(problem, &resolved));
    API_TRY(gt_plan_cache_get(context, &resolved, INT64_MAX, &plan));
    *bytes = plan->workspace_bytes;
    gt_plan_release(plan);
    return GPUTUNE_OK;
}

gputune_status gputune_compute_host(gputune_context *context, const gputune_problem *problem,
                                    void *const *operands, int count, const void *scalars,
                                    const char *const *plan_options) {
    API_REQUIRE(context);
    API_REQUIRE(problem);
    API_REQUIRE(operands);
    gt_problem resolved;
    gt_host_data data = {0};
    API_TRY(gt_api_resolve(problem, &resolved));
    API_TRY(gt_api_read_run(&resolved, count, scalars, data.scalar));
    for (int i = 0; i < count; i++)
        data.operand[i] = operands[i];
    gt_plan_options parsed;
    gt_config exact;
    API_TRY(gt_api_plan_options(resolved.op, plan_options, &parsed, &exact));
    return gt_api_status(gt_api_compute_host(context, &resolved, &data,
                                             plan_options && *plan_options ? &parsed : NULL));
}
