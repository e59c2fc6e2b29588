/* Writing what has been tuned of a workload as a profile, for the library to ship. */
#ifndef GT_TUNE_PROFILE_H
#define GT_TUNE_PROFILE_H

#include "db.h"
#include "workload.h"

/* Whether the problem has a winner from today's kernel source, driver and compiler. */
bool gt_has_current_winner(gt_db *db, const gt_device *device, const gt_problem *problem);

/* Writes the workload's problems that have one. */
gt_status gt_write_profile(gt_db *db, const gt_workload *workload, const char *path);

#endif
