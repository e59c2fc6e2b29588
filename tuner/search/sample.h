/* Stands in for a space that is too large to list: about a thousand of its configurations, most of
 * them near the best that have been tried. */
#ifndef GT_SAMPLE_H
#define GT_SAMPLE_H

#include "points.h"
#include "space.h"

/* The configurations that have been asked for. */
typedef struct {
    gt_points points;
    double *costs; /* for each: 0 until told, and infinite for a failure */
} gt_tried;

/* Adds untried configurations to `sample`. Those near good ones come only if `is_guided`. Where
 * they are hard to find it may add none. False without memory. */
bool gt_sample_add_untried(gt_points *sample, gt_space *space, const gt_tried *tried,
                           bool is_guided);

/* Adds as many tried configurations as a model can learn from: the best and the latest. */
bool gt_sample_add_tried(gt_points *sample, const gt_tried *tried);

/* Joins the changes by which several configurations have each beaten the one numbered `base`. False
 * if that gives nothing new. */
bool gt_sample_join_gains(gt_space *space, const gt_tried *tried, int base, gt_config *joined);

#endif
