/* OpenCL's compilers are many, and some build our kernels wrongly. So before an application first
 * runs a set of kernels, they must agree with the host code on a small problem. */
#ifndef GT_KERNEL_CHECK_H
#define GT_KERNEL_CHECK_H

#include "route.h"
#include "variant.h"

/* `route` is the configuration's for the problem, loaded. Checks its kernels unless their verdict
 * is known, on a queue of its own and without compiling. Fails with GT_WRONG_RESULT if they are
 * wrong; any other failure leaves them unchecked. `must_be_quick` refuses with GT_NOT_COMPILED
 * where only a large problem has these kernels. */
gt_status gt_check_kernels(gputune_context *context, const gt_problem *problem,
                           const gt_config *config, const gt_route *route, bool must_be_quick);

#endif
