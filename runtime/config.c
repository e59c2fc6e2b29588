#include "config.h"

#include <stdlib.h>

gt_status gt_config_describe(gputune_config **config, const gt_choice *choice,
                             const gt_problem *problem, const gt_caps *caps) {
    gputune_config *made = calloc(1, sizeof *made);
    if (!made)
        return gt_out_of_memory();
    made->choice = *choice;
    made->element_bytes = gt_element_bytes(problem);
    gt_problem_key(problem, made->key);
    gt_config_text(&choice->config, made->params);
    gt_config_build(&choice->config, problem, caps, &made->recipe);
    for (int i = 0; i < made->recipe.program_count; i++)
        if (!(made->sources[i] = gt_program_text(&made->recipe.programs[i]))) {
            gt_config_free(made);
            return gt_out_of_memory();
        }
    *config = made;
    return GT_OK;
}

void gt_config_free(gputune_config *config) {
    for (int i = 0; config && i < GT_MAX_PROGRAMS; i++)
        free(config->sources[i]);
    free(config);
}
