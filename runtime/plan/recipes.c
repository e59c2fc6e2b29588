#include "recipes.h"

enum { SPARE_WORKSPACE = 1 << 20 };

const char *gt_build_within_limit(const gt_config *config, const gt_problem *problem,
                                  const gt_caps *caps, const gt_plan_options *options,
                                  gt_recipe *recipe) {
    const char *refusal = gt_config_build(config, problem, caps, recipe);
    if (!refusal && options->has_workspace_limit &&
        recipe->workspace_bytes > options->workspace_limit)
        return "it needs more workspace than allowed";
    return refusal;
}

void gt_list_unaligned(gt_unaligned_choices *list, const gt_problem *problem,
                       const gt_config *config, int64_t workspace_bytes, const gt_caps *caps,
                       const gt_plan_options *options) {
    list->problem = *problem;
    list->problem.field[GT_FIELD_UNALIGNED] = 1;
    gt_problem rung;
    if (!gt_rung_of(&list->problem, caps, &rung))
        rung = list->problem;
    gt_config *configs = list->configs;
    configs[0] = *config;
    int count = 1 + gt_config_suggest(&rung, caps, NULL, configs + 1, GT_MAX_CHOICES - 1);
    gt_recipe recipe;
    int64_t needs[GT_MAX_CHOICES];
    int64_t least = INT64_MAX;
    for (int i = 0; i < count; i++) {
        bool refused = gt_build_within_limit(&configs[i], &list->problem, caps, options, &recipe);
        needs[i] = refused ? -1 : recipe.workspace_bytes;
        least = refused ? least : gt_min(least, needs[i]);
    }
    /* Gated and invariant products may have no kernel that does without more. */
    int64_t most = gt_max(gt_max(workspace_bytes, SPARE_WORKSPACE), least);
    list->count = 0;
    for (int i = 0; i < count; i++)
        if (needs[i] >= 0 && needs[i] <= most)
            configs[list->count++] = configs[i];
}
