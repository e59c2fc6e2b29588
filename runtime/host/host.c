#include "host.h"

#include "break_even.h"
#include "host_process.h"
#include "plan_cache.h"
#include "stack.h"
#include "threads.h"
#include "transfer.h"

#include <math.h>
#include <string.h>

/* Starting a thread costs about as much as this many flops, or a tenth as many bytes. */
#define WORK_PER_THREAD 8e6

/* How much more arithmetic per byte than the measured problem's a job may have and stay. */
#define LIKE_INTENSITY 1.5

typedef struct {
    const gt_problem *problem;
    const gt_host_data *data;
} host_job;

static gt_status compute_share(void *closure, int part, int parts) {
    const host_job *job = closure;
    return job->problem->op->compute_on_host(job->problem, job->data, part, parts);
}

gt_status gt_compute_on_host(const gt_problem *problem, const gt_host_data *data) {
    if (!gt_operand_is_used(problem, problem->output, data->scalar))
        return GT_OK;
    double worth = fmin(GT_MOST_SHARES, (problem->flops + 10 * problem->bytes) / WORK_PER_THREAD);
    int parts = worth < 2 ? 1 : (int)gt_min(gt_core_count(), (int)worth);
    GT_TRY(gt_run_shares(compute_share, &(host_job){problem, data}, parts));
    return problem->op->finish_on_host ? problem->op->finish_on_host(problem, data) : GT_OK;
}

/* An earlier operand that is the very same input, as in A times its transpose, or else -1. */
static int find_twin(const gt_problem *problem, const gt_host_data *data, int operand) {
    const gt_operand *own = &problem->operand[operand];
    for (int i = 0; i < operand && own->access == GT_READ; i++) {
        const gt_operand *other = &problem->operand[i];
        if (data->operand[i] == data->operand[operand] && other->access == GT_READ &&
            other->dtype == own->dtype && gt_operand_is_used(problem, i, data->scalar) &&
            !memcmp(other->extent, own->extent, sizeof own->extent) &&
            !memcmp(other->stride, own->stride, sizeof own->stride))
            return i;
    }
    return -1;
}

static gt_status run_with_copies(gputune_plan *plan, gt_transfer *transfer,
                                 const gt_problem *problem, const gt_host_data *data) {
    gputune_buffer buffers[GT_MAX_OPERANDS] = {0};
    for (int i = 0; i < problem->operand_count; i++) {
        int twin = find_twin(problem, data, i);
        if (twin < 0 && gt_operand_is_used(problem, i, data->scalar)) {
            GT_TRY(gt_transfer_reserve(transfer, i, gt_operand_bytes(&plan->problem, i)));
            if (gt_operand_is_read(problem, i, data->scalar))
                GT_TRY(gt_transfer_move(transfer, GT_TO_DEVICE, problem, i, data->operand[i]));
        }
        buffers[i] = transfer->buffers[twin < 0 ? i : twin];
    }
    GT_TRY(gt_plan_run(plan, buffers, data->scalar, NULL, NULL, NULL));
    for (int i = 0; i < problem->operand_count; i++)
        if (gt_operand_is_written(&problem->operand[i]) && gt_operand_bytes(problem, i) > 0)
            GT_TRY(gt_transfer_move(transfer, GT_TO_HOST, problem, i, data->operand[i]));
    return GT_OK;
}

typedef struct {
    gputune_context *context;
    const gt_plan_options *options;
} device_job;

static gt_status compute_whole(void *closure, const gt_problem *problem, const gt_host_data *data) {
    const device_job *job = closure;
    gt_problem dense = *problem;
    gt_problem_make_dense(&dense);
    GT_TRY(gt_problem_resolve(&dense));
    gputune_plan *plan;
    GT_TRY(job->options ? gt_plan_create(&plan, job->context, &dense, job->options)
                        : gt_plan_cache_get(job->context, &dense, GT_SHARED_WORKSPACE, &plan));
    gt_transfer *transfer = gt_transfer_borrow(job->context);
    gt_status status =
        transfer ? run_with_copies(plan, transfer, problem, data) : gt_out_of_memory();
    gt_transfer_give_back(transfer);
    gt_plan_release(plan);
    return status;
}

gt_status gt_compute_on_device(gputune_context *context, const gt_problem *problem,
                               const gt_host_data *data, const gt_plan_options *options) {
    if (!gt_operand_is_used(problem, problem->output, data->scalar))
        return GT_OK;
    gt_device *device = &context->device;
    bool capturing;
    GT_TRY(gt_check_not_forked());
    GT_TRY(device->backend->check_stream(device, device->stream, &capturing));
    if (capturing)
        return gt_fail(GT_UNSUPPORTED, "a blocking stream is being captured, and copying host "
                                       "arrays on the default stream would spoil its graph");
    device_job job = {context, options};
    return problem->op->compute_in_tiles
               ? problem->op->compute_in_tiles(problem, data, &device->info.caps, compute_whole,
                                               &job)
               : compute_whole(&job, problem, data);
}

static void add_host_limit(const gt_break_even *row, void *closure) {
    gputune_context *context = closure;
    gt_problem problem;
    if (context->host_limit_count == GT_MOST_HOST_LIMITS ||
        gt_problem_from_key(&problem, row->problem) != GT_OK ||
        gt_problem_resolve(&problem) != GT_OK || problem.flops == 0)
        return;
    context->host_limits[context->host_limit_count++] = (gt_host_limit){
        problem.op, gt_problem_dtype(&problem), row->reached ? problem.flops : INFINITY,
        LIKE_INTENSITY * problem.flops / problem.bytes};
}

/* The site's sizes count only where the user has measured none. */
static gt_status read_host_limits(void *closure) {
    gputune_context *context = closure;
    const char *const paths[] = {context->paths.db, context->paths.site_db};
    gt_record filter = {.text = {context->device.info.name, context->device.backend->name}};
    for (int i = 0; i < GT_COUNT(paths) && context->host_limit_count == 0; i++) {
        gt_db db;
        if (!gt_db_open_to_read(&db, paths[i], GT_LIBRARY_PATIENCE_MS) ||
            !gt_db_visit_break_evens(&db, &filter, add_host_limit, context))
            gt_log("%s", db.error);
        gt_db_close(&db);
    }
    context->host_limits_read = true;
    return GT_OK;
}

/* Less work than the break-even problem is not enough: with much more of it for each byte, as from
 * a larger filter, the transfers pay sooner. */
bool gt_stays_on_host(gputune_context *context, const gt_problem *problem) {
    if (gt_is_exiting())
        return true;
    if (context->side != GT_EITHER_SIDE || gt_was_forked())
        return context->side == GT_HOST_SIDE;
    /* The host sums in an order of its own. */
    int invariant = gt_field_index(problem->op, "batch_invariant");
    if (invariant >= 0 && problem->field[invariant])
        return false;
    pthread_mutex_lock(&context->lock);
    if (!context->host_limits_read)
        gt_on_large_stack(read_host_limits, context);
    bool stays = false;
    for (int i = 0; i < context->host_limit_count && !stays; i++) {
        const gt_host_limit *limit = &context->host_limits[i];
        stays = limit->op == problem->op && limit->dtype == gt_problem_dtype(problem) &&
                problem->flops < limit->flops &&
                problem->flops <= limit->intensity * problem->bytes;
    }
    pthread_mutex_unlock(&context->lock);
    return stays;
}

void gt_forget_host_limits(gputune_context *context) {
    pthread_mutex_lock(&context->lock);
    context->host_limits_read = false;
    context->host_limit_count = 0;
    pthread_mutex_unlock(&context->lock);
}
