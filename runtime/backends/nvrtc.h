/* CUDA C++ to cubin, through NVRTC. It needs no GPU and no driver. */
#ifndef GT_NVRTC_H
#define GT_NVRTC_H

#include "backend.h"

/* A driver cannot load the cubins of a later major version. Called before the functions below, this
 * puts an NVRTC of the driver's own version first. */
void gt_nvrtc_suit_driver(int cuda_major);

/* "NVRTC 13.0.88", or "" if it cannot be loaded. */
const char *gt_nvrtc_name(void);

/* `arch` is a compute capability, as 90 for sm_90. */
gt_status gt_nvrtc_compile(const char *source, int arch, gt_binary *binary);

#endif
