/* Choosing where a valid call runs. */
#ifndef GT_BLAS_DISPATCH_H
#define GT_BLAS_DISPATCH_H

#include "call.h"

/* Cannot fail: what the device does not do, the system's BLAS or the host code does. */
void gt_gemm_dispatch(const gt_gemm *call);

#endif
