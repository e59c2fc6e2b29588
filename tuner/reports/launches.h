/* Chosen kernels, described for a program that launches them without the library. */
#ifndef GT_LAUNCHES_H
#define GT_LAUNCHES_H

#include "select.h"

#include <cjson/cJSON.h>

/* The document that docs/source.md describes, with no plans yet. */
cJSON *gt_launches_create(const gt_device_info *device, const char *const *own_options);

/* Adds a plan, and with their `text` those of its programs that are new. The choice must be one
 * that the device accepts for the problem. */
gt_status gt_launches_add(cJSON *document, const gt_choice *choice, const gt_problem *problem,
                          const gt_caps *caps);

#endif
