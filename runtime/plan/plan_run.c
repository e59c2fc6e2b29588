/* Running plans. Nothing here compiles, allocates, waits for the device or reads a file. */
#include "plan.h"

#include "stack.h"

/* What decides a buffer's alignment. */
static uintptr_t position(const gt_device *device, const gputune_buffer *buffer) {
    return device->backend->buffer_address(buffer->handle) + (uintptr_t)buffer->offset_bytes;
}

static gt_status check_buffer(const gt_device *device, const gputune_buffer *buffer,
                              const char *name, int64_t bytes, int alignment) {
    if (!buffer->handle)
        return gt_fail(GT_INVALID, "%s is a null buffer", name);
    if (buffer->offset_bytes < 0 || buffer->size_bytes < 0)
        return gt_fail(GT_INVALID,
                       "%s has offset %" PRId64 " and size %" PRId64 ", which must not be negative",
                       name, buffer->offset_bytes, buffer->size_bytes);
    if (position(device, buffer) % alignment != 0)
        return gt_fail(GT_INVALID, "%s at offset %" PRId64 " is not aligned to %d bytes", name,
                       buffer->offset_bytes, alignment);
    int64_t size = device->backend->buffer_size(buffer->handle);
    if (size == 0 || (buffer->size_bytes > 0 && buffer->size_bytes < size))
        size = buffer->size_bytes;
    if (size > 0 && bytes > size - buffer->offset_bytes)
        return gt_fail(GT_INVALID,
                       "%s needs %" PRId64 " bytes from offset %" PRId64
                       ", but its buffer has %" PRId64,
                       name, bytes, buffer->offset_bytes, size);
    return GT_OK;
}

static bool start_together(const gt_device *device, const gputune_buffer *a,
                           const gputune_buffer *b) {
    return (device->backend->handles_are_addresses || a->handle == b->handle) &&
           position(device, a) == position(device, b);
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
        GT_TRY(check_buffer(device, buffer, name, gt_operand_bytes(problem, i),
                            gt_dtype_bytes(problem->operand[i].dtype)));
        for (int other = 0; other < problem->operand_count; other++)
            if (other != i && gt_operand_is_written(&problem->operand[other]) &&
                start_together(device, buffer, &run->operands[other]))
                return gt_fail(GT_INVALID, "%s is the output too, and %s cannot work in place",
                               name, problem->op->name);
        if (plan->main.recipe.aligned_operands >> i & 1 &&
            position(device, buffer) % GT_VECTOR_BYTES != 0)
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
        GT_TRY(check_buffer(device, &run.workspace, "the workspace", route->recipe.workspace_bytes,
                            GT_VECTOR_BYTES));

    pthread_mutex_lock(&plan->lock);
    gt_status status = launch_with_enough_stack(&(launching){plan, route, &run, shares});
    pthread_mutex_unlock(&plan->lock);
    if (status == GT_OK && plan->runs)
        atomic_fetch_add_explicit(plan->runs, 1, memory_order_relaxed);
    if (status != GT_OK || !event)
        return status;
    *event = NULL;
    return device->backend->mark(device, run.stream, event);
}
