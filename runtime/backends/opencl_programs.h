/* The OpenCL backend's `compile`, `load` and `unload`, which all reach the driver's compiler. */
#ifndef GT_OPENCL_PROGRAMS_H
#define GT_OPENCL_PROGRAMS_H

#include "backend.h"

gt_status gt_opencl_compile(gt_device *device, const char *source, const gt_program *program,
                            gt_binary *binary);
gt_status gt_opencl_load(gt_device *device, const gt_binary *binary, void **module);
void gt_opencl_unload(gt_device *device, void *module);

#endif
