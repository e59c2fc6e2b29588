/* Running shares of one job on several cores. */
#ifndef GT_THREADS_H
#define GT_THREADS_H

#include "status.h"

enum { GT_MOST_SHARES = 64 };

typedef gt_status (*gt_share)(void *closure, int part, int parts);

/* Returns when all are done, with the status and message of one that failed. Threads are started
 * for the call, so the library keeps none, and a fork finds nothing half done. */
gt_status gt_run_shares(gt_share share, void *closure, int parts);

#endif
