/* The problems to tune or to measure on one device. */
#ifndef GT_TASKS_H
#define GT_TASKS_H

#include "device.h"
#include "op.h"
#include "paths.h"

/* A workload may have very many, so a task keeps only the fields of its resolved problem. */
typedef struct {
    const gt_op *op;
    int64_t field[GT_MAX_FIELDS];
    int64_t count; /* how often the application runs it */
    int line;      /* in the workload's file or list; 0 if it has none */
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

gt_problem gt_task_problem(const gt_task *task);

/* Resolves the problem and appends a task for it. */
gt_status gt_workload_add(gt_workload *workload, const gt_problem *problem, int64_t count,
                          int line);

/* Adds the counts of a problem's repeats to the first, and keeps one shard of what remains. */
gt_status gt_workload_merge(gt_workload *workload, bool strides_count, int64_t shard,
                            int64_t shards);

/* Refuses an objective that cannot be measured on the device. */
gt_status gt_workload_check_objective(const gt_workload *workload);

/* Refuses a problem that has nothing to time, that does not fit, or that the variant cannot run. */
gt_status gt_task_check_measurable(const gt_workload *workload, const gt_task *task);

#endif
