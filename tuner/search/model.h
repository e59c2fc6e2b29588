/* Picks the next point to measure in a finite space, knowing only where each point lies and the
 * times that it has been told. */
#ifndef GT_MODEL_H
#define GT_MODEL_H

#include <stdbool.h>
#include <stdint.h>

enum { GT_MODEL_AXES = 32, GT_MODEL_LEVELS = 64 };

typedef enum { GT_BY_MODEL, GT_AT_RANDOM, GT_IN_ORDER } gt_strategy;

/* As --strategy takes them; NULL at the end. */
extern const char *const gt_strategy_names[];

typedef struct gt_model gt_model;

/* `positions` holds `axes` numbers for each of `count` points: the rank of its value along that
 * axis. It must outlive the model. NULL without memory. */
gt_model *gt_model_create(const uint8_t *positions, int count, int axes, gt_strategy strategy,
                          uint64_t seed);
void gt_model_free(gt_model *model);

/* The most promising point not yet taken, or -1 if there is none. */
int gt_model_next(gt_model *model);

/* Marks a point as being measured, so that picks made meanwhile look elsewhere. */
void gt_model_take(gt_model *model, int point);
bool gt_model_is_taken(const gt_model *model, int point);

/* The time of a taken point, in any unit; infinity for a failure. */
void gt_model_tell(gt_model *model, int point, double time);

#endif
