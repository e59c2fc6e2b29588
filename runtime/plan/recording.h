/* GPUTUNE_RECORD: how often a process runs each problem, as a workload file. */
#ifndef GT_RECORDING_H
#define GT_RECORDING_H

#include "paths.h"
#include "problem.h"

#include <stdatomic.h>

/* The count of the problem's runs, which lasts as long as the process. NULL if nothing is being
 * recorded, or the problem has nothing to tune. The file will never replace a database in `paths`.
 */
atomic_llong *gt_recording_counter(const gt_problem *problem, const gt_paths *paths);

/* Replaces the file, if there have been runs since it was written. This also happens at exit. */
void gt_recording_write(void);

#endif
