/* What the public functions share. They check arguments and leave the work to the runtime. */
#ifndef GT_API_H
#define GT_API_H

#include "plan.h"

/* The fields as the caller set them, never resolved in place, so that they can go on changing. */
struct gputune_problem {
    gt_problem fields;
};

/* To a caller, kernels that its driver compiles wrongly are a device that failed. */
static inline gputune_status gt_api_status(gt_status status) {
    return (gputune_status)(status > GT_DEVICE_FAILED ? GT_DEVICE_FAILED : status);
}

#define API_TRY(call)                                                                              \
    do {                                                                                           \
        gt_status tried_ = (call);                                                                 \
        if (tried_ != GT_OK)                                                                       \
            return gt_api_status(tried_);                                                          \
    } while (0)

#define API_FAIL(status, ...) ((gputune_status)gt_fail(status, __VA_ARGS__))

#define API_REQUIRE(pointer)                                                                       \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return API_FAIL(GT_INVALID, "%s: %s is NULL", __func__, #pointer);                     \
    } while (0)

typedef struct {
    int64_t dtype, layout, trans_a, trans_b, m, n, k, lda, ldb, ldc;
    const void *alpha, *beta;
} gt_api_gemm;

/* Makes the resolved problem and its two scalars from the BLAS's arguments. */
gt_status gt_api_describe_gemm(const gt_api_gemm *call, gt_problem *problem, gt_number *scalars);

/* `what` is what is counted, as "launch". */
gt_status gt_api_check_index(const char *what, int index, int count);

/* `owner` is for the message, as "a launch". */
gputune_status gt_api_find_value(const char *owner, const gt_setting *values, int count,
                                 const char *name, int64_t *value);

/* Refuses to cut the text. */
gputune_status gt_api_copy_text(const char *text, char *to, int64_t size);

/* NULL if a device has no text of that name. */
const char *gt_api_device_text(const gt_device *device, const char *name);

/* `exact` receives the configuration if the options give one, and `parsed` then points to it. */
gt_status gt_api_plan_options(const gt_op *op, const char *const *options, gt_plan_options *parsed,
                              gt_config *exact);

gt_status gt_api_resolve(const gputune_problem *problem, gt_problem *resolved);

/* Checks the number of operands, and reads the caller's scalars or their defaults. */
gt_status gt_api_read_run(const gt_problem *problem, int count, const void *scalars,
                          gt_number values[static GT_MAX_SCALARS]);

/* The one-call forms, for a resolved problem. */
gt_status gt_api_compute(gputune_context *context, const gt_problem *problem,
                         const gputune_buffer *operands, const gt_number *scalars, void *stream);
gt_status gt_api_compute_host(gputune_context *context, const gt_problem *problem,
                              const gt_host_data *data, const gt_plan_options *options);

#endif
