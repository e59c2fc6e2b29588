#include "crossover.h"

#include "host.h"
#include "oracle.h"
#include "timing.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_ROUNDS = 2, MOST_ROUNDS = 101 };

/* A whole plan, so that the kernels that it loads are those of the host-array call. */
static gt_status time_kernel(gputune_context *context, gt_crossover_row *row, double effort) {
    gt_case of = gt_plain_case(&row->problem);
    gt_fixture *fixture;
    gputune_plan *plan = NULL;
    double seconds = 0;
    of.timed = true;
    GT_TRY(gt_fixture_create(&fixture, context, &of));
    gt_status status = gt_plan_create(&plan, context, &row->problem, &(gt_plan_options){0});
    if (status == GT_OK)
        status = gt_fixture_verify(fixture, plan);
    if (status == GT_OK)
        status = gt_time_plan(fixture, plan, effort, INFINITY, &seconds);
    row->microseconds[GT_KERNEL_ALONE] = 1e6 * seconds;
    gt_plan_release(plan);
    gt_fixture_free(fixture);
    return status;
}

static gt_status run_once(gputune_context *context, const gt_problem *problem,
                          const gt_host_data *data, int method, double *microseconds) {
    context->no_pinning = method == GT_UNPINNED;
    double start = gt_now();
    GT_TRY(method == GT_ON_HOST ? gt_compute_on_host(problem, data)
                                : gt_compute_on_device(context, problem, data, NULL));
    *microseconds = 1e6 * (gt_now() - start);
    return GT_OK;
}

static gt_status check_agreement(const gt_problem *problem, const gt_host_data *sides) {
    const gt_operand *view = &problem->operand[problem->output];
    gt_dtype dtype = gt_problem_dtype(problem);
    double tolerance = problem->op->tolerance(problem);
    for (int64_t row = 0, rows = gt_operand_rows(view); row < rows; row++) {
        int64_t at[4];
        int64_t start = gt_operand_row(view, row, at);
        for (int64_t i = start; i < start + view->extent[3]; i++)
            if (!gt_is_within(dtype, gt_load_number(dtype, sides[0].operand[problem->output], i),
                              gt_load_number(dtype, sides[1].operand[problem->output], i),
                              tolerance))
                return gt_fail(GT_WRONG_RESULT, "host and device disagree on element %" PRId64, i);
    }
    return GT_OK;
}

/* `sides` are the host's arrays and the device's, which share their inputs. The first round warms
 * up, and after it the methods take turns. */
static gt_status time_calls(gputune_context *context, gt_crossover_row *row,
                            const gt_host_data *sides, double effort) {
    const gt_caps *caps = &context->device.info.caps;
    int methods = caps->is_cpu ? GT_UNPINNED : GT_KERNEL_ALONE;
    double times[GT_METHOD_COUNT][MOST_ROUNDS];
    for (int method = GT_ON_HOST; method <= GT_ON_DEVICE; method++)
        GT_TRY(run_once(context, &row->problem, &sides[method], method, times[method]));
    GT_TRY(check_agreement(&row->problem, sides));
    double end = gt_now() + effort;
    int rounds = 0;
    for (; rounds < LEAST_ROUNDS || (rounds < MOST_ROUNDS && gt_now() < end); rounds++)
        for (int method = 0; method < methods; method++)
            GT_TRY(run_once(context, &row->problem, &sides[method != GT_ON_HOST], method,
                            &times[method][rounds]));
    for (int method = 0; method < methods; method++)
        row->microseconds[method] = gt_typical_time(times[method], rounds, caps);
    return GT_OK;
}

gt_status gt_crossover_measure(gputune_context *context, gt_crossover_row *row, double effort) {
    const gt_problem *problem = &row->problem;
    GT_TRY(time_kernel(context, row, fmin(0.05, effort / 4)));

    /* One block holds the operands, and then the device's own output. */
    int64_t offsets[GT_MAX_OPERANDS + 1] = {0};
    int count = problem->operand_count;
    for (int i = 0; i < count; i++)
        offsets[i + 1] = offsets[i] + gt_round_up(gt_operand_bytes(problem, i), 64);
    int64_t bytes = offsets[count] + gt_round_up(gt_operand_bytes(problem, problem->output), 64);
    char *memory = aligned_alloc(64, (size_t)bytes);
    if (!memory)
        return gt_out_of_memory();
    gt_host_data sides[2] = {{.scalar = GT_PLAIN_SCALARS}, {.scalar = GT_PLAIN_SCALARS}};
    for (int i = 0; i < count; i++) {
        sides[0].operand[i] = sides[1].operand[i] = memory + offsets[i];
        if (i != problem->output)
            gt_fill_operand(problem, i, memory + offsets[i]);
    }
    sides[1].operand[problem->output] = memory + offsets[count];
    gt_status status = time_calls(context, row, sides, effort);
    free(memory);
    return status;
}
