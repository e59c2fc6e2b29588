/* Loading a plan's programs side by side, and with them those of the sizes that are likely to come.
 * This decides when kernels are compiled, never which of them run. */
#ifndef GT_PRELOAD_H
#define GT_PRELOAD_H

#include "plan.h"

/* Fails only if a program of the configuration's own recipe does. */
gt_status gt_preload(gputune_context *context, const gt_problem *problem, const gt_config *config,
                     const gt_plan_options *options);

#endif
