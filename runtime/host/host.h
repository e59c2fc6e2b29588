/* Computing on arrays in host memory. Problems must be resolved. */
#ifndef GT_HOST_H
#define GT_HOST_H

#include "plan.h"

/* With the op's host implementation, on as many cores as the work is worth. */
gt_status gt_compute_on_host(const gt_problem *problem, const gt_host_data *data);

/* Copies the operands to the device, runs a plan, and copies the output back. Only elements travel:
 * the gaps between rows are neither read nor written. With NULL options the plan is a cached one.
 */
gt_status gt_compute_on_device(gputune_context *context, const gt_problem *problem,
                               const gt_host_data *data, const gt_plan_options *options);

/* Whether the context's option, or else a stored break-even size, keeps this job on the host. */
bool gt_stays_on_host(gputune_context *context, const gt_problem *problem);

/* The break-even sizes are read again when next needed. */
void gt_forget_host_limits(gputune_context *context);

#endif
