#include "config.h"

#include "kernel.h"

#include <stdio.h>
#include <stdlib.h>

void gt_compiler_options(const gt_caps *caps, const char *const *own,
                         char options[static GT_OPTIONS_SIZE]) {
    bool has_dialect = false;
    for (const char *const *option = own; option && *option; option++)
        has_dialect |= gt_is_dialect_option(*option);
    *options = '\0';
    if (caps->is_cuda)
        snprintf(options, GT_OPTIONS_SIZE, "-arch=sm_%d%s%s", caps->arch,
                 gt_arch_suffix(caps->arch), has_dialect ? "" : " " GT_CUDA_DIALECT);
    for (; own && *own; own++)
        gt_append(options, GT_OPTIONS_SIZE, "%s%s", *options ? " " : "", *own);
}

gt_status gt_config_describe(gputune_config **config, const gt_choice *choice,
                             const gt_problem *problem, const gt_caps *caps) {
    gputune_config *made = calloc(1, sizeof *made);
    if (!made)
        return gt_out_of_memory();
    made->choice = *choice;
    made->element_bytes = gt_element_bytes(problem);
    gt_problem_key(problem, made->key);
    gt_config_text(&choice->config, made->params);
    const gt_kernel *kernel = problem->op->kernel;
    for (int i = 0; i < choice->config.variant->param_count; i++)
        snprintf(made->values[i], GT_VALUE_SIZE, "%d", choice->config.params[i]);
    gt_compiler_options(caps, kernel ? kernel->options : NULL, made->options);
    gt_config_build(&choice->config, problem, caps, &made->recipe);
    if (kernel && !(made->defines = gt_program_defines(made->recipe.programs))) {
        free(made);
        return gt_out_of_memory();
    }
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
    if (config)
        free(config->defines);
    free(config);
}
