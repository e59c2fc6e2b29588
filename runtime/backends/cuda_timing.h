#ifndef GT_CUDA_TIMING_H
#define GT_CUDA_TIMING_H

#include "backend.h"

/* The backend's `time`. It replays a graph, so that short kernels are not measured by how fast the
 * host launches. */
gt_status gt_cuda_time(gt_device *device, gt_enqueue enqueue, void *closure, int repetitions,
                       double *seconds, int samples);

#endif
