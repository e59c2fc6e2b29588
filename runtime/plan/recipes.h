/* The recipes that a plan's options allow. */
#ifndef GT_RECIPES_H
#define GT_RECIPES_H

#include "plan.h"

/* As gt_config_build, but it also refuses more workspace than the options allow. */
const char *gt_build_within_limit(const gt_config *config, const gt_problem *problem,
                                  const gt_caps *caps, const gt_plan_options *options,
                                  gt_recipe *recipe);

/* Running may not compile, so a plan that may meet unaligned operands keeps kernels for them. */
static inline bool gt_needs_unaligned_route(const gt_recipe *recipe,
                                            const gt_plan_options *options) {
    return recipe->aligned_operands && !options->bare && !options->aligned_only;
}

typedef struct {
    gt_problem problem;
    int count;
    gt_config configs[GT_MAX_CHOICES];
} gt_unaligned_choices;

/* The plan's own configuration if it takes unaligned operands, and then the heuristic's. Most plans
 * never use them, so they may add only a little to the `workspace_bytes` that it has anyway. */
void gt_list_unaligned(gt_unaligned_choices *list, const gt_problem *problem,
                       const gt_config *config, int64_t workspace_bytes, const gt_caps *caps,
                       const gt_plan_options *options);

#endif
