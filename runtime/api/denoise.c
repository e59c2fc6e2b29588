/* Denoising in one call. */
#include "api.h"

#include "denoise.h"

static gt_status describe(gt_problem *problem, gt_number *scalars, gputune_dtype dtype,
                          int64_t height, int64_t width, int channels) {
    const gt_setting settings[] = {
        {"dtype", dtype}, {"height", height}, {"width", width}, {"channels", channels}};
    GT_TRY(gt_problem_from_settings(problem, "denoise", settings, GT_COUNT(settings)));
    gt_read_scalars(problem, NULL, scalars);
    return GT_OK;
}

gputune_status gputune_denoise(gputune_context *context, gputune_dtype dtype, int64_t height,
                               int64_t width, int channels, gputune_buffer input,
                               gputune_buffer output, gputune_buffer sigma, void *stream) {
    API_REQUIRE(context);
    gputune_buffer operands[] = {input, output, sigma};
    gt_number scalars[GT_MAX_SCALARS];
    gt_problem problem;
    API_TRY(describe(&problem, scalars, dtype, height, width, channels));
    return gt_api_status(gt_api_compute(context, &problem, operands, scalars, stream));
}

gputune_status gputune_denoise_host(gputune_context *context, gputune_dtype dtype, int64_t height,
                                    int64_t width, int channels, const void *input, void *output,
                                    void *sigma) {
    API_REQUIRE(context);
    double unwanted[DENOISE_MOST_COLOURS];
    gt_host_data data = {.operand = {(void *)input, output, sigma ? sigma : unwanted}};
    gt_problem problem;
    API_TRY(describe(&problem, data.scalar, dtype, height, width, channels));
    return gt_api_status(gt_api_compute_host(context, &problem, &data, NULL));
}
