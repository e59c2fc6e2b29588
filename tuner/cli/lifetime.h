/* When the program began, and whether it has been asked to stop. */
#ifndef GT_LIFETIME_H
#define GT_LIFETIME_H

#include "pool.h"

/* The program is its own worker, so the two always match, even while its file is being replaced. */
#define GT_OWN_PROGRAM "/proc/self/exe"

/* Called first in main. */
void gt_lifetime_begin(void);

/* When that was, by gt_now. */
double gt_start_time(void);

/* From now on SIGINT and SIGTERM only set gt_stop_signal, which is 0 until then. */
void gt_catch_stop_signals(void);
int gt_stop_signal(void);

/* Starts a pool whose waits end on those signals. */
gt_status gt_start_command_pool(gt_pool **pool, const gt_device *device, const gt_paths *paths);

#endif
