#include "denoise_device.h"

#include "haar.h"
#include "plan.h"

#include <math.h>
#include <stdlib.h>

enum { FORWARD, INVERSE };
enum { SHRINK, FINISH };

typedef struct {
    gputune_context *context;
    gputune_plan *plans[2];
    gt_route routes[2];
    gputune_buffer operands[DENOISE_OPERAND_COUNT];
    gputune_buffer workspace;
} pipeline;

static gt_status prepare(pipeline *p, const gt_denoising *job) {
    gt_device *device = &p->context->device;
    gt_problem inverse = job->haar;
    inverse.field[HAAR_INVERSE] = 1;
    GT_TRY(gt_problem_resolve(&inverse));
    GT_TRY(gt_plan_create(&p->plans[FORWARD], p->context, &job->haar, &(gt_plan_options){0}));
    GT_TRY(gt_plan_create(&p->plans[INVERSE], p->context, &inverse, &(gt_plan_options){0}));
    gt_denoise_shrink_recipe(job, &device->info.caps, &p->routes[SHRINK].recipe);
    gt_denoise_finish_recipe(job, &device->info.caps, &p->routes[FINISH].recipe);
    for (int i = SHRINK; i <= FINISH; i++)
        GT_TRY(gt_route_load(&p->routes[i], p->context, true));

    const int64_t bytes[] = {
        [DENOISE_NOISY] = gt_operand_bytes(&job->haar, HAAR_INPUT),
        [DENOISE_COEFFICIENTS] = gt_operand_bytes(&job->haar, HAAR_OUTPUT),
        [DENOISE_CLEAN] = gt_operand_bytes(&job->haar, HAAR_INPUT),
        [DENOISE_SIGMAS] = job->haar.field[HAAR_BATCH] * gt_element_bytes(&job->haar),
    };
    for (int i = 0; i < DENOISE_OPERAND_COUNT; i++)
        GT_TRY(gt_device_allocate(device, bytes[i], &p->operands[i]));
    return gt_device_allocate(
        device,
        gt_max(p->routes[SHRINK].recipe.workspace_bytes, p->routes[FINISH].recipe.workspace_bytes),
        &p->workspace);
}

/* A transform goes from one operand to the next. */
static gt_status transform(const pipeline *p, int direction, int input) {
    return gt_plan_run(p->plans[direction], &p->operands[input], (gt_number[])GT_PLAIN_SCALARS,
                       NULL, NULL, NULL);
}

static gt_status compute(pipeline *p, const gt_denoising *job, double sigma, void *channels,
                         void *sigmas) {
    gt_device *device = &p->context->device;
    const gputune_buffer *operands = p->operands;
    double samples = (double)(job->haar.field[HAAR_HEIGHT] * job->haar.field[HAAR_WIDTH]);
    gt_number scalars[GT_MAX_SCALARS] = {
        [DENOISE_SIGMA] = sigma, [DENOISE_VISU_FACTOR] = sqrt(2 * log(samples))};
    gt_run run = {operands, p->workspace,   gt_problem_dtype(&job->haar),
                  scalars,  device->stream, NULL};
    int64_t bytes = operands[DENOISE_NOISY].size_bytes;

    GT_TRY(device->backend->upload(device, operands[DENOISE_NOISY], channels, bytes));
    GT_TRY(transform(p, FORWARD, DENOISE_NOISY));
    GT_TRY(gt_route_launch(&p->routes[SHRINK], device, &run));
    GT_TRY(transform(p, INVERSE, DENOISE_COEFFICIENTS));
    scalars[DENOISE_STRETCH_WHITE] = job->stretch_white;
    GT_TRY(gt_route_launch(&p->routes[FINISH], device, &run));
    GT_TRY(device->backend->download(device, channels, operands[DENOISE_CLEAN], bytes));
    return device->backend->download(device, sigmas, operands[DENOISE_SIGMAS],
                                     operands[DENOISE_SIGMAS].size_bytes);
}

gt_status gt_denoise_on_device(gputune_context *context, const gt_denoising *job, double sigma,
                               void *channels, void *sigmas) {
    pipeline *p = calloc(1, sizeof *p);
    if (!p)
        return gt_out_of_memory();
    p->context = context;
    gt_status status = prepare(p, job);
    if (status == GT_OK)
        status = compute(p, job, sigma, channels, sigmas);
    for (int i = 0; i < 2; i++) {
        gt_plan_release(p->plans[i]);
        gt_route_unload(&p->routes[i], context);
    }
    for (int i = 0; i < DENOISE_OPERAND_COUNT; i++)
        gt_device_release(&context->device, &p->operands[i]);
    gt_device_release(&context->device, &p->workspace);
    free(p);
    return status;
}
