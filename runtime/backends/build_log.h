#ifndef GT_BUILD_LOG_H
#define GT_BUILD_LOG_H

#include "status.h"

/* Fails with the first error in a compiler's log, which it frees. The log may be NULL. */
gt_status gt_fail_with_build_log(char *log);

#endif
