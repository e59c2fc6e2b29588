/* The recent plans of a context, for the one-call forms. */
#ifndef GT_PLAN_CACHE_H
#define GT_PLAN_CACHE_H

#include "plan.h"

/* A plan for the resolved problem, which the caller must release. */
gt_status gt_plan_cache_get(gputune_context *context, const gt_problem *problem,
                            gputune_plan **plan);

/* Plans hold their context, so this must come before the context's release. */
void gt_plan_cache_clear(gputune_context *context);

#endif
