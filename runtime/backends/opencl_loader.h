/* The OpenCL ICD loader, opened at run time, and the devices that it offers. */
#ifndef GT_OPENCL_LOADER_H
#define GT_OPENCL_LOADER_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "backend.h"

/* clang-format off */
#define OPENCL_FUNCTIONS(X) \
    X(clGetPlatformIDs) X(clGetDeviceIDs) X(clGetDeviceInfo) \
    X(clCreateContext) X(clRetainContext) X(clReleaseContext) \
    X(clCreateCommandQueue) X(clGetCommandQueueInfo) X(clRetainCommandQueue) \
    X(clReleaseCommandQueue) X(clFlush) X(clFinish) \
    X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clBuildProgram) \
    X(clGetProgramInfo) X(clGetProgramBuildInfo) X(clReleaseProgram) \
    X(clCreateKernel) X(clGetKernelWorkGroupInfo) X(clSetKernelArg) X(clEnqueueNDRangeKernel) \
    X(clGetKernelInfo) X(clReleaseKernel) X(clCreateSubBuffer) \
    X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList) X(clReleaseEvent) \
    X(clCreateBuffer) X(clGetMemObjectInfo) X(clReleaseMemObject) X(clEnqueueWriteBuffer) \
    X(clEnqueueReadBuffer) X(clEnqueueCopyBuffer) X(clEnqueueFillBuffer) \
    X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject)
/* clang-format on */

typedef struct {
#define DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    OPENCL_FUNCTIONS(DECLARE)
#undef DECLARE
} gt_opencl_loader;

extern gt_opencl_loader gt_cl;

/* Fills gt_cl, once. */
gt_status gt_opencl_start(void);

/* Whether the process is exiting, and a driver can take no more calls. The second then fails. */
bool gt_opencl_has_shut_down(void);
gt_status gt_opencl_check_alive(void);

gt_status gt_opencl_check(cl_int result, const char *function);
#define CL_CALL(function, ...)                                                                     \
    (gt_opencl_has_shut_down() ? gt_opencl_check_alive()                                           \
                               : gt_opencl_check(gt_cl.function(__VA_ARGS__), #function))

/* For clean-up, whose failure has no remedy. */
#define CL_CLEAN_UP(function, ...)                                                                 \
    ((void)(gt_opencl_has_shut_down() || gt_cl.function(__VA_ARGS__)))

/* GPUs come first, then the rest, each in the loader's order. */
gt_status gt_opencl_list(gt_device_info *devices, int most, int *count);
gt_status gt_opencl_device_id(int ordinal, cl_device_id *id);
void gt_opencl_describe(cl_device_id id, gt_device_info *info);

#endif
