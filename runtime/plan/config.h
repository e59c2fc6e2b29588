/* A chosen configuration with everything that callers may ask of it, worked out in advance. */
#ifndef GT_CONFIG_H
#define GT_CONFIG_H

#include "select.h"

enum { GT_OPTIONS_SIZE = 4096 };

struct gputune_config {
    gt_choice choice;
    int element_bytes;
    char key[GT_KEY_SIZE];
    char params[GT_PARAMS_SIZE];
    char options[GT_OPTIONS_SIZE];
    char values[GT_MAX_PARAMS][GT_VALUE_SIZE];
    char *sources[GT_MAX_PROGRAMS];
    char *defines; /* of a user's kernel, or NULL */
    gt_recipe recipe;
};

/* The compiler's options for the device's sources, separated by spaces. `own` are those of a user's
 * kernel, or NULL. */
void gt_compiler_options(const gt_caps *caps, const char *const *own,
                         char options[static GT_OPTIONS_SIZE]);

/* The choice must be one that the device accepts for the problem. */
gt_status gt_config_describe(gputune_config **config, const gt_choice *choice,
                             const gt_problem *problem, const gt_caps *caps);
void gt_config_free(gputune_config *config);

#endif
