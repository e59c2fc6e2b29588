/* Denoising on a device: the channels go there once and come back once. */
#ifndef GT_DENOISE_DEVICE_H
#define GT_DENOISE_DEVICE_H

#include "denoise.h"
#include "gputune.h"

/* Replaces the dense `channels` with the result, and writes each one's noise to `sigmas`, both in
 * the job's type. `sigma` is used unless the job estimates the noise. */
gt_status gt_denoise_on_device(gputune_context *context, const gt_denoising *job, double sigma,
                               void *channels, void *sigmas);

#endif
