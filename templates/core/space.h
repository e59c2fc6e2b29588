/* Finds the configurations of a variant that the device accepts, without visiting every combination
 * of values: parameters are set one by one, and the variant's conditions cut off dead ends. */
#ifndef GT_SPACE_H
#define GT_SPACE_H

#include "variant.h"

typedef struct {
    const gt_problem *problem;
    const gt_caps *caps;
    const gt_variant *variant;
    uint64_t random;

    /* The work that calls may still do, which each takes its share from. A unit is one check of a
     * condition. Counting it, and not seconds, gives the same results on every machine. */
    int64_t effort;
} gt_space;

/* The effort of building one recipe, and an effort that takes some tenths of a second. */
enum { GT_BUILD_EFFORT = 8, GT_AMPLE_EFFORT = 2000000 };

/* Calls `visit` for every configuration. False if the effort ran out first, or `visit` said so. */
bool gt_space_list(gt_space *space, bool (*visit)(void *data, const gt_config *config), void *data);

/* A configuration at random. False if there is none, or if the effort ran out: then it is <= 0. */
bool gt_space_draw(gt_space *space, gt_config *config);

/* The same for tests, which must reach large values too: it never leans to small ones. */
bool gt_space_draw_evenly(gt_space *space, gt_config *config);

/* Makes a configuration acceptable by changing few of its parameters, and none whose bit is in
 * `kept`. False, with no change, if it finds no way. */
bool gt_space_mend(gt_space *space, gt_config *config, uint32_t kept);

#endif
