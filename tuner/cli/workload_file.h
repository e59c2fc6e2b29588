/* A table of problems: docs/workloads.md describes it. */
#ifndef GT_WORKLOAD_FILE_H
#define GT_WORKLOAD_FILE_H

#include "arguments.h"
#include "tasks.h"

/* Adds a task for each row. `op` is from --op, or NULL. */
gt_status gt_read_workload_file(const gt_arguments *arguments, const gt_op *op,
                                gt_workload *workload);

#endif
