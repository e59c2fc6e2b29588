/* One filter over one image. */
#include "api.h"

typedef struct {
    int64_t dtype, border, height, width, x_pitch, filter_height, filter_width, y_pitch;
} filter_call;

static gt_status describe(const filter_call *call, gt_problem *problem) {
    if (call->border < GPUTUNE_BORDER_NONE || call->border > GPUTUNE_BORDER_SYMMETRIC)
        return gt_fail(GT_INVALID, "border is %" PRId64 ", which is no gputune_border",
                       call->border);
    bool padded = call->border != GPUTUNE_BORDER_NONE;
    const gt_setting settings[] = {
        {"dtype", call->dtype},
        {"height", call->height},
        {"width", call->width},
        {"filter_height", call->filter_height},
        {"filter_width", call->filter_width},
        {"pad_same", padded},
        {"border", padded ? call->border : GPUTUNE_BORDER_ZERO},
        {"x_pitch", call->x_pitch},
        {"y_pitch", call->y_pitch},
    };
    return gt_problem_from_settings(problem, "conv2d", settings, GT_COUNT(settings));
}

gputune_status gputune_conv2d(gputune_context *context, gputune_dtype dtype, gputune_border border,
                              int64_t height, int64_t width, int64_t filter_height,
                              int64_t filter_width, gputune_buffer x, int64_t x_pitch,
                              gputune_buffer w, gputune_buffer y, int64_t y_pitch, void *stream) {
    API_REQUIRE(context);
    static const gt_number no_scalars[GT_MAX_SCALARS] = GT_PLAIN_SCALARS;
    filter_call call = {dtype,   border,        height,       width,
                        x_pitch, filter_height, filter_width, y_pitch};
    gputune_buffer operands[] = {x, w, y};
    gt_problem problem;
    API_TRY(describe(&call, &problem));
    return gt_api_status(gt_api_compute(context, &problem, operands, no_scalars, stream));
}

gputune_status gputune_conv2d_host(gputune_context *context, gputune_dtype dtype,
                                   gputune_border border, int64_t height, int64_t width,
                                   int64_t filter_height, int64_t filter_width, const void *x,
                                   int64_t x_pitch, const void *w, void *y, int64_t y_pitch) {
    API_REQUIRE(context);
    filter_call call = {dtype,   border,        height,       width,
                        x_pitch, filter_height, filter_width, y_pitch};
    gt_host_data data = {.operand = {(void *)x, (void *)w, y}, .scalar = GT_PLAIN_SCALARS};
    gt_problem problem;
    API_TRY(describe(&call, &problem));
    return gt_api_status(gt_api_compute_host(context, &problem, &data, NULL));
}
