/* Choosing a configuration without measuring. */
#ifndef GT_SELECT_H
#define GT_SELECT_H

#include "backend.h"
#include "op.h"
#include "paths.h"
#include "record.h"

enum { GT_MAX_CHOICES = 48 };

typedef enum {
    GT_TUNED,
    GT_UNSEARCHED,
    GT_SHIPPED,
    GT_NEIGHBOUR,
    GT_HEURISTIC,
    GT_GIVEN
} gt_origin;

typedef struct {
    gt_config config;
    gt_origin origin;
} gt_choice;

const char *gt_origin_name(gt_origin origin);

/* A filter for the database that names the problem's key on this device; `key` may be NULL. */
gt_record gt_subject(const gt_device *device, const gt_op *op, const char *key);

/* Lists configurations that the device accepts for the problem, best first: its own winners, the
 * user's before the site's before a shipped one; predictions that promise more than the heuristic;
 * the heuristic's; the other predictions. `only` is a variant or NULL. A database that cannot be
 * read counts as empty. */
int gt_select(const gt_device *device, const gt_paths *paths, const gt_problem *problem,
              const gt_variant *only, gt_choice choices[static GT_MAX_CHOICES]);

#endif
