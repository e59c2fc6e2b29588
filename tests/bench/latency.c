/* How long a cached plan takes to be ready in a fresh process, and, under CUDA, how much host time
 * a run takes beyond a bare launch of the same kernel. Prints JSON. Usage: latency DEVICE SIZE */
#include "cuda_driver.h"
#include "plan.h"
#include "timing.h"

#include <stdio.h>
#include <stdlib.h>

enum { BURST = 200, ROUNDS = 51 };

static gt_cuda_driver cu;

static void require(int status) {
    if (status == 0)
        return;
    fprintf(stderr, "latency: %s\n", gputune_last_error());
    exit(1);
}

/* Bursts are short enough never to fill the driver's queue, which would time the device instead. */
static void print_host_times(gputune_context *context, gputune_plan *plan) {
#define SYMBOL(name, parameters) {#name, offsetof(gt_cuda_driver, name)},
    static const gt_symbol symbols[] = {CUDA_FUNCTIONS(SYMBOL)};
    static const char *const names[] = {"libcuda.so.1", NULL};
    char why[128];
    void *stream;
    require(!gt_load_library(names, symbols, GT_COUNT(symbols), &cu, why, sizeof why));
    require(cu.cuCtxPushCurrent_v2(context->device.context));
    require(cu.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    gputune_buffer operands[3];
    for (int i = 0; i < 3; i++)
        require(gt_device_allocate(&context->device, gt_operand_bytes(&plan->problem, i),
                                   &operands[i]));

    const gt_launch *launch = &plan->main.recipe.launches[0];
    float scalars[] = {1, 0};
    void *arguments[GT_MAX_ARGUMENTS];
    for (int i = 0; i < launch->argument_count; i++) {
        const gt_argument *argument = &launch->arguments[i];
        arguments[i] = argument->kind == GT_ARG_OPERAND  ? (void *)&operands[argument->value].handle
                       : argument->kind == GT_ARG_SCALAR ? (void *)&scalars[argument->value]
                                                         : (void *)&argument->value;
    }

    double times[2][ROUNDS];
    for (int round = 0; round < 2 * ROUNDS; round++) {
        require(cu.cuStreamSynchronize(stream));
        double start = gt_now();
        for (int i = 0; i < BURST; i++)
            require(round % 2 ? (int)gputune_plan_run(plan, operands, 3, scalars, stream)
                              : cu.cuLaunchKernel(plan->main.kernels[0], launch->grid[0], 1, 1,
                                                  launch->group[0], 1, 1, launch->shared_bytes,
                                                  stream, arguments, NULL));
        times[round % 2][round / 2] = 1e6 * (gt_now() - start) / BURST;
    }
    require(cu.cuStreamSynchronize(stream));
    printf(", \"bare_launch_us\": %.3f, \"plan_run_us\": %.3f", gt_quantile(times[0], ROUNDS, 0.5),
           gt_quantile(times[1], ROUNDS, 0.5));
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    gputune_context *context;
    gputune_problem *problem;
    gputune_plan *plan;
    require(gputune_open(&context, argv[1], NULL));
    require(gputune_problem_create(&problem, "matmul"));
    require(gputune_problem_set_text(problem, "size", argv[2]));
    double start = gt_now();
    require(gputune_plan_create(&plan, context, problem, NULL));
    printf("{\"ready_ms\": %.3f", 1e3 * (gt_now() - start));

    /* One launch on each side: a plan with a workspace has more. */
    const char *options[] = {"max_workspace=0", NULL};
    if (context->device.info.caps.is_cuda) {
        gputune_plan_destroy(plan);
        require(gputune_problem_set_text(problem, "size", "64"));
        require(gputune_plan_create(&plan, context, problem, options));
        print_host_times(context, plan);
    }
    printf("}\n");
    gputune_plan_destroy(plan);
    gputune_problem_destroy(problem);
    gputune_close(context);
    return 0;
}
