/* A valid call on gputune's own code. */
#ifndef GT_BLAS_COMPUTE_H
#define GT_BLAS_COMPUTE_H

#include "call.h"
#include "status.h"

/* Opens the device at the first call. After a failure, `call` is what is left to do elsewhere. */
gt_status gt_gemm_on_device(gt_gemm *call, bool may_be_cpu);

void gt_gemm_on_host(const gt_gemm *call);

#endif
