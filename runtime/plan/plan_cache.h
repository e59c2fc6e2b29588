/* The recent plans of a context, for the one-call forms. */
#ifndef GT_PLAN_CACHE_H
#define GT_PLAN_CACHE_H

#include "plan.h"

/* In place of the size of the caller's workspace: the plan is to use the context's. */
enum { GT_SHARED_WORKSPACE = -1 };

/* A plan for the resolved problem that needs at most `workspace_bytes` of the caller, who must
 * release it. */
gt_status gt_plan_cache_get(gputune_context *context, const gt_problem *problem,
                            int64_t workspace_bytes, gputune_plan **plan);

/* Later calls choose anew, and those under way end with the plans that they have. Plans hold their
 * context, so this must also come before the context's release. */
void gt_plan_cache_clear(gputune_context *context);

#endif
