/* Running plans. Nothing here compiles, waits for the device or reads a file, and only a
 * recording's first sight of a problem allocates. */
#include "plan.h"

#include "buffers.h"
#include "stack.h"

static bool start_together(const gt_device *device, const gputune_buffer *a,
                           const gputune_buffer *b) {
    return (device->backend->handles_are_addresses || a->handle == b->handle) &&
           gt_buffer_position(device, a) == gt_buffer_position(device, b);
}

static bool is_misaligned(const gputune_plan *plan, const gputune_buffer *operands, int operand) {
    return plan->main.recipe.aligned_operands >> operand & 1 && operands[operand].handle &&
           gt_buffer_position(&plan->context->device, &operands[operand]) % GT_VECTOR_BYTES != 0;
}

bool gt_plan_is_aligned_for(const gputune_plan *plan, const gputune_buffer *operands) {
    for (int i = 0; i < plan->problem.operand_count; i++)
        if (is_misaligned(plan, operands, i))
            return false;
    return true;
}

/* Checks the operands and picks the route that their alignment allows. Views that only interleave
 * with the output are legal, as in the BLAS, so only an input at the output's own start is refused.
 */
static gt_status choose_route(const gputune_plan *plan, const gt_run *run, const gt_route **route) {
    const gt_problem *problem = &plan->problem;
    const gt_device *device = &plan->context->device;
    *route = &plan->main;
    for (int i = 0; i < problem->operand_count; i++) {
        const gputune_buffer *buffer = &run->operands[i];
        const char *name = problem->operand[i].name;
        if (!gt_operand_is_used(problem, i, run->scalars))
            continue;
        /* A user's kernel may load vectors, and has been checked on no other addresses. */
        int alignment =
            problem->op->kernel ? GT_VECTOR_BYTES : gt_dtype_bytes(problem->operand[i].dtype);
        GT_TRY(gt_buffer_check(device, buffer, name, gt_operand_bytes(problem, i), alignment));
        for (int other = 0; other < problem->operand_count; other++)
            if (other != i && gt_operand_is_written(&problem->operand[other]) &&
                start_together(device, buffer, &run->operands[other]))
                return gt_fail(GT_INVALID, "%s is the output too, and %s cannot work in place",
                               name, problem->op->name);
        if (is_misaligned(plan, run->operands, i))
            *route = plan->unaligned;
    }
    return *route ? GT_OK : gt_fail(GT_INVALID, "this plan takes only aligned operands");
}

static gt_status launch_in_shared_workspace(gputune_context *context, const gt_route *route,
                                            gt_run *run) {
    gt_device *device = &context->device;
    GT_TRY(gt_workspace_begin(&context->workspace, device, run->stream, &run->workspace));
    gt_status status = gt_route_launch(route, device, run);
    gt_status ended = gt_workspace_end(&context->workspace, device, run->stream);
    return status ? status : ended;
}

typedef struct {
    gputune_plan *plan;
    const gt_route *route;
    gt_run *run;
    bool shares_workspace;
} launching;

static gt_status launch(void *closure) {
    const launching *job = closure;
    gputune_context *context = job->plan->context;
    return job->shares_workspace ? launch_in_shared_workspace(context, job->route, job->run)
                                 : gt_route_launch(job->route, &context->device, job->run);
}

/* An OpenCL driver may finish compiling a kernel when it first sees its grid, on this thread. Which
 * launches a run makes depends on its route, and on whether alpha is 0. */
static gt_status launch_with_enough_stack(launching *job) {
    gputune_plan *plan = job->plan;
    bool has_alpha = plan->problem.op->scalar_count == 0 || job->run->scalars[0] != 0;
    bool *launched = &plan->launched[job->route != &plan->main][has_alpha];
    if (*launched || plan->context->device.info.caps.is_cuda)
        return launch(job);
    GT_TRY(gt_on_large_stack(launch, job));
    *launched = true;
    return GT_OK;
}

/* The plan may be older than the recording. */
static void count_run(gputune_plan *plan) {
    gputune_context *context = plan->context;
    if (plan->runs)
        atomic_fetch_add_explicit(plan->runs, 1, memory_order_relaxed);
    if (!context->is_recording)
        return;
    if (!plan->recorded_runs) {
        pthread_mutex_lock(&context->lock);
        plan->recorded_runs = gt_tally_counter(&context->recorded, &plan->problem);
        pthread_mutex_unlock(&context->lock);
    }
    if (plan->recorded_runs)
        atomic_fetch_add_explicit(plan->recorded_runs, 1, memory_order_relaxed);
}

gt_status gt_plan_run(gputune_plan *plan, const gputune_buffer *operands, const gt_number *scalars,
                      void *stream, const gputune_buffer *workspace, void **event) {
    gt_device *device = &plan->context->device;
    gt_run run = {.operands = operands,
                  .workspace = workspace ? *workspace : (gputune_buffer){0},
                  .dtype = gt_problem_dtype(&plan->problem),
                  .scalars = scalars,
                  .stream = stream ? stream : device->stream,
                  .described = plan->problem.op->scalars};
    const gt_route *route;
    GT_TRY(gt_check_not_forked());
    GT_TRY(choose_route(plan, &run, &route));
    if (event && device->info.caps.is_cuda)
        return gt_fail(GT_INVALID, "only OpenCL runs hand back an event; record one on the stream");

    bool shares = route->recipe.workspace_bytes > 0 && !workspace && plan->claim.bytes > 0;
    bool capturing = false;
    GT_TRY(device->backend->check_stream(device, run.stream, shares ? &capturing : NULL));
    if (capturing)
        return gt_fail(GT_UNSUPPORTED,
                       "to be captured, this plan needs a workspace of %" PRId64
                       " bytes from the caller",
                       plan->workspace_bytes);
    if (route->recipe.workspace_bytes > 0 && !shares)
        GT_TRY(gt_buffer_check(device, &run.workspace, "the workspace",
                               route->recipe.workspace_bytes, GT_VECTOR_BYTES));

    pthread_mutex_lock(&plan->lock);
    gt_status status = launch_with_enough_stack(&(launching){plan, route, &run, shares});
    if (status == GT_OK)
        count_run(plan);
    pthread_mutex_unlock(&plan->lock);
    if (status != GT_OK || !event)
        return status;
    *event = NULL;
    return device->backend->mark(device, run.stream, event);
}
