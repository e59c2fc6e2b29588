#include "host.h"

#include "plan_cache.h"

#include <stdlib.h>
#include <string.h>

enum { STAGING_BYTES = 4 << 20 };

typedef enum { TO_DEVICE, TO_HOST } direction;

static gt_status move(gt_device *device, direction way, gputune_buffer buffer, void *host,
                      int64_t bytes) {
    return way == TO_DEVICE ? device->backend->upload(device, buffer, host, bytes)
                            : device->backend->download(device, host, buffer, bytes);
}

/* Copies `count` rows of a view, from `first` on, between their places and dense staging memory. */
static void stage_rows(const gt_view *view, int element_bytes, direction way, char *host,
                       char *staging, int64_t first, int64_t count) {
    size_t row_bytes = (size_t)view->extent[3] * element_bytes;
    for (int64_t row = first; row < first + count; row++, staging += row_bytes) {
        int64_t at[4];
        char *place = host + gt_view_row(view, row, at) * element_bytes;
        memcpy(way == TO_DEVICE ? staging : place, way == TO_DEVICE ? place : staging, row_bytes);
    }
}

/* Moves an operand between its view in host memory and a dense buffer. */
static gt_status transfer(gt_device *device, direction way, const gt_problem *problem, int operand,
                          void *host, gputune_buffer buffer) {
    const gt_view *view = &problem->operand[operand];
    if (gt_view_is_dense(view))
        return move(device, way, buffer, host, gt_operand_bytes(problem, operand));

    int element_bytes = gt_element_bytes(problem);
    int64_t row_bytes = view->extent[3] * element_bytes;
    int64_t rows = gt_view_rows(view);
    int64_t step = gt_min(rows, gt_ceil_div(STAGING_BYTES, row_bytes));
    char *staging = malloc((size_t)(step * row_bytes));
    gt_status status = staging ? GT_OK : gt_out_of_memory();
    for (int64_t first = 0; first < rows && status == GT_OK; first += step) {
        int64_t count = gt_min(step, rows - first);
        if (way == TO_DEVICE)
            stage_rows(view, element_bytes, way, host, staging, first, count);
        status =
            move(device, way, gt_buffer_at(buffer, first * row_bytes), staging, count * row_bytes);
        if (way == TO_HOST && status == GT_OK)
            stage_rows(view, element_bytes, way, host, staging, first, count);
    }
    free(staging);
    return status;
}

static gt_status run_with_copies(gputune_plan *plan, const gt_problem *problem,
                                 const gt_host_data *data, gputune_buffer *buffers) {
    gt_device *device = &plan->context->device;
    int output = problem->output;
    for (int i = 0; i < problem->operand_count; i++) {
        if (!gt_operand_is_used(problem, i, data->scalar))
            continue;
        GT_TRY(gt_device_allocate(device, gt_operand_bytes(&plan->problem, i), &buffers[i]));
        if (i != output || data->scalar[1] != 0)
            GT_TRY(transfer(device, TO_DEVICE, problem, i, data->operand[i], buffers[i]));
    }
    GT_TRY(gt_plan_run(plan, buffers, data->scalar, NULL, NULL, NULL));
    return transfer(device, TO_HOST, problem, output, data->operand[output], buffers[output]);
}

gt_status gt_compute_on_device(gputune_context *context, const gt_problem *problem,
                               const gt_host_data *data, const gt_plan_options *options) {
    if (!gt_operand_is_used(problem, problem->output, data->scalar))
        return GT_OK;
    gt_problem dense = *problem;
    gt_problem_make_dense(&dense);
    GT_TRY(gt_problem_resolve(&dense));
    gputune_plan *plan;
    GT_TRY(options ? gt_plan_create(&plan, context, &dense, options)
                   : gt_plan_cache_get(context, &dense, &plan));
    gputune_buffer buffers[GT_MAX_OPERANDS] = {0};
    gt_status status = run_with_copies(plan, problem, data, buffers);
    for (int i = 0; i < problem->operand_count; i++)
        gt_device_release(&context->device, &buffers[i]);
    gt_plan_release(plan);
    return status;
}
