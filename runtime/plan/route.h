/* A route is a recipe whose kernels are loaded: all that is needed to launch it. */
#ifndef GT_ROUTE_H
#define GT_ROUTE_H

#include "modules.h"

typedef struct {
    gt_recipe recipe;
    uint64_t program_hashes[GT_MAX_PROGRAMS];
    void *kernels[GT_MAX_LAUNCHES];
    gputune_buffer symbols[GT_MAX_SYMBOLS];
} gt_route;

/* What one run supplies. */
typedef struct {
    const gputune_buffer *operands;
    gputune_buffer workspace;
    gt_dtype dtype;
    const gt_number *scalars;
    void *stream;
    const gt_scalar *described; /* the scalars, or NULL if all have the type of the accumulators */
} gt_run;

/* Loads the kernels of `route->recipe`. On failure nothing is left to unload. */
gt_status gt_route_load(gt_route *route, gputune_context *context, bool may_compile);
void gt_route_unload(gt_route *route, gputune_context *context);

/* Checks nothing, and must not be called on one route from two threads at once. */
gt_status gt_route_launch(const gt_route *route, gt_device *device, const gt_run *run);

#endif
