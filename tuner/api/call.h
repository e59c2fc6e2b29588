/* What a call of gputune_tune asks for.
 *
 * This library holds its own copy of the runtime, whose ops and messages are not libgputune's. So
 * it learns of the caller's context and problems only through the public functions, as text. */
#ifndef GT_TUNE_CALL_H
#define GT_TUNE_CALL_H

#include "gputune_tune.h"
#include "tuner.h"

typedef struct {
    /* The caller's arguments. */
    gputune_context *context;
    gputune_problem *const *problems;
    const int64_t *counts;
    int count;
    const char *const *option_texts;

    /* What they mean. */
    gt_workload workload;
    gt_tune_options options;
    char worker[GT_PATH_SIZE];
} gt_tune_call;

/* Fills in the meaning, but for the callbacks. Free the workload's tasks even after a failure. */
gt_status gt_read_tune_call(gt_tune_call *call);

#endif
