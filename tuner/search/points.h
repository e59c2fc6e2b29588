/* A set of one variant's configurations, numbered in the order added. Each is kept as the model
 * wants it: a byte for each parameter, with the place of its value. */
#ifndef GT_POINTS_H
#define GT_POINTS_H

#include "variant.h"

/* All zeros but for the variant is an empty set. */
typedef struct {
    const gt_variant *variant;
    uint8_t *positions; /* adding a point may move them */
    int count, capacity;
    int *slots; /* a hash table of twice the capacity: a point's number + 1, or 0 */
} gt_points;

/* The configuration's number, or -1. */
int gt_points_find(const gt_points *points, const gt_config *config);

/* Adds a configuration that is not yet there. False without memory. */
bool gt_points_add(gt_points *points, const gt_config *config);

gt_config gt_points_config(const gt_points *points, int point);

/* Leaves it empty. */
void gt_points_free(gt_points *points);

#endif
