/* Ranking configurations for a problem that was never tuned, from what its neighbours measured. */
#ifndef GT_PREDICT_H
#define GT_PREDICT_H

#include "neighbours.h"

enum { GT_MOST_PREDICTIONS = GT_MOST_NEIGHBOURS * GT_MOST_TIMED };

typedef struct {
    gt_config config;
    bool shipped;     /* its nearest measurement is */
    bool beats_guess; /* by a margin that grows with its distance */
} gt_prediction;

/* Lists configurations that the device accepts, the most promising first. Returns how many. */
int gt_predict(const gt_neighbours *neighbours,
               gt_prediction predictions[static GT_MOST_PREDICTIONS]);

#endif
