/* What tuning measured for one configuration. */
#ifndef GT_STORED_TIME_H
#define GT_STORED_TIME_H

#include "select.h"

/* In microseconds, on this very problem and model of device: from the user's database, else the
 * site's, else a shipped profile. 0 if none has it. */
double gt_stored_time(const gt_device *device, const gt_paths *paths, const gt_problem *problem,
                      const gt_config *config);

#endif
