/* Writing what has been tuned of a workload as a profile, for the library to ship. */
#ifndef GT_TUNE_PROFILE_H
#define GT_TUNE_PROFILE_H

#include "db.h"
#include "workload.h"

/* Writes the workload's problems that a search has tuned with today's kernel source, driver and
 * compiler. */
gt_status gt_write_profile(gt_db *db, const gt_workload *workload, const char *path);

#endif
