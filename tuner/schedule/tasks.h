/* The problems to tune or to measure on one device. */
#ifndef GT_TASKS_H
#define GT_TASKS_H

#include "device.h"
#include "op.h"
#include "paths.h"

typedef struct {
    gt_problem problem; /* resolved */
    int64_t count;      /* how often the application runs it */
    int line;           /* in the workload's file, if there is one */
} gt_task;

typedef struct {
    gt_paths paths;
    gt_device device; /* described, not opened */
    const gt_variant *variant;
    const char *file; /* from --workload, or NULL */
    gt_task *tasks;   /* distinct, in the order given */
    int task_count, capacity;
} gt_workload;

/* Whether the op has a shorthand of that name, or a field that can be set. */
bool gt_op_takes(const gt_op *op, const char *name);

/* Resolves the task's problem and appends it. */
gt_status gt_workload_add(gt_workload *workload, gt_task *task);

#endif
