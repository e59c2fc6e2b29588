/* The configurations of one variant that a search may ask for, and the model that picks among them.
 * It sees all of a small space, and of a large one a sample that follows the best so far. */
#ifndef GT_CANDIDATES_H
#define GT_CANDIDATES_H

#include "model.h"
#include "sample.h"

typedef struct {
    gt_space space;
    gt_strategy strategy;
    bool is_listed;
    gt_points points; /* the model's */
    gt_model *model;  /* NULL when a new sample is due */
    gt_tried tried;
    int best;         /* among the tried; -1 until one has worked */
    int sampled_best; /* the same when the sample was made */
    int picks;        /* from this sample */
} gt_candidates;

/* The problem and the caps must outlive them. Free them even after a failure. */
gt_status gt_candidates_init(gt_candidates *candidates, const gt_problem *problem,
                             const gt_caps *caps, const gt_variant *variant, gt_strategy strategy,
                             uint64_t seed);
void gt_candidates_free(gt_candidates *candidates);

/* Marks a configuration as being measured. False if it has been taken before, or is not accepted.
 */
bool gt_candidates_take(gt_candidates *candidates, const gt_config *config);

/* Takes the most promising one. False if none is found; one may yet be once all are told. */
bool gt_candidates_next(gt_candidates *candidates, gt_config *config);

/* The cost of a taken configuration; infinity for a failure. False for any other. */
bool gt_candidates_tell(gt_candidates *candidates, const gt_config *config, double cost);

#endif
