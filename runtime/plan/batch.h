/* Programs that are loaded, and so compiled, side by side. */
#ifndef GT_BATCH_H
#define GT_BATCH_H

#include "context.h"
#include "threads.h"

/* It starts as zeros, but for the context. */
typedef struct {
    gputune_context *context;
    int count;
    struct gt_batch_item *items[GT_MOST_SHARES];
    atomic_int next;
} gt_batch;

/* The cores that neither this thread nor another batch of the context is using. */
int gt_spare_cores(gputune_context *context);

/* Adds the recipe's programs that are new to the context, as far as there is room. Only a failure
 * of one that `is_needed` is a failure of the batch. */
void gt_batch_add(gt_batch *batch, const gt_recipe *recipe, bool is_needed);

/* Loads them, starting in the order that they came, and empties the batch. */
gt_status gt_batch_load(gt_batch *batch);

#endif
