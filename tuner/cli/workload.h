/* What the flags say to work on: paths, a device, an op, a variant and problems. */
#ifndef GT_WORKLOAD_H
#define GT_WORKLOAD_H

#include "arguments.h"
#include "tasks.h"

gt_status gt_read_paths(const gt_arguments *arguments, gt_paths *paths);
gt_status gt_read_device(const gt_arguments *arguments, gt_device *device);

/* Refuses an output that would take the place of the kernel's T1 file, source or headers. */
gt_status gt_check_kernel_is_kept(const struct gt_kernel *kernel, const char *path);

/* --op or --kernel is required. */
gt_status gt_read_op(const gt_arguments *arguments, const gt_op **op);

/* NULL without --variant. */
gt_status gt_read_variant(const gt_arguments *arguments, const gt_op *op,
                          const gt_variant **variant);

/* Fills in all but the device, which must be there: a task for each row of --workload, for each
 * --size, or for the op's three default sizes (every op's for --op all), narrowed by --shard. Free
 * the tasks even after a failure. */
gt_status gt_read_workload(const gt_arguments *arguments, gt_workload *workload);

/* Calls `work` with the workload of the one --device. */
gt_status gt_with_workload(const gt_arguments *arguments,
                           gt_status (*work)(const gt_arguments *, const gt_workload *));

/* Refuses problems that have nothing to time, that do not fit, or that the variant cannot run. */
gt_status gt_workload_check_measurable(const gt_workload *workload);

#endif
