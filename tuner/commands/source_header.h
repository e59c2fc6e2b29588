/* `gputune source --kernel`: a header of #defines, for a build that compiles the user's kernel. */
#ifndef GT_SOURCE_HEADER_H
#define GT_SOURCE_HEADER_H

#include "workload.h"

gt_status gt_write_header(const gt_arguments *arguments, const gt_workload *workload);

#endif
