/* The part of the CUDA driver API in use, declared here so that building needs no toolkit. Handles
 * and device pointers are all `void *`. Names carry the version that matches the prototype. */
#ifndef GT_CUDA_DRIVER_H
#define GT_CUDA_DRIVER_H

#include <stddef.h>
#include <stdint.h>

enum {
    CU_ERROR_OUT_OF_MEMORY = 2,
    CU_ERROR_DEINITIALIZED = 4,
    CU_ERROR_NO_DEVICE = 100,
    CU_ERROR_NOT_FOUND = 500,
    CU_ERROR_STREAM_CAPTURE_IMPLICIT = 906,

    CU_DEVICE_MAX_THREADS_PER_BLOCK = 1,
    CU_DEVICE_MULTIPROCESSOR_COUNT = 16,
    CU_DEVICE_L2_CACHE_SIZE = 38,
    CU_DEVICE_COMPUTE_CAPABILITY_MAJOR = 75,
    CU_DEVICE_COMPUTE_CAPABILITY_MINOR = 76,
    CU_DEVICE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,

    CU_FUNCTION_MAX_THREADS_PER_BLOCK = 0,
    CU_FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,

    CU_TENSOR_MAP_UINT8 = 0,
    CU_TENSOR_MAP_UINT16 = 1,
    CU_TENSOR_MAP_UINT32 = 2,
    CU_TENSOR_MAP_UINT64 = 4,
    CU_TENSOR_MAP_TFLOAT32 = 11,
    CU_TENSOR_MAP_SWIZZLE_128B = 3,
    CU_TENSOR_MAP_L2_PROMOTION_128B = 2,
    CU_TENSOR_MAP_L2_PROMOTION_256B = 3,

    CU_LAUNCH_PROGRAMMATIC_STREAM_SERIALIZATION = 6,

    CU_STREAM_NON_BLOCKING = 1,
    CU_STREAM_CAPTURE_THREAD_LOCAL = 1,
    CU_STREAM_CAPTURE_RELAXED = 2,
    CU_EVENT_DISABLE_TIMING = 2
};

typedef struct {
    int id;
    _Alignas(8) int value[16];
} gt_cuda_launch_attribute;

typedef struct {
    unsigned grid[3], block[3], shared_bytes;
    void *stream;
    const gt_cuda_launch_attribute *attributes;
    unsigned attribute_count;
} gt_cuda_launch_config;

/* clang-format off */
#define CUDA_FUNCTIONS(X) \
    X(cuInit, (unsigned)) \
    X(cuDriverGetVersion, (int *)) \
    X(cuGetErrorString, (int, const char **)) \
    X(cuDeviceGetCount, (int *)) \
    X(cuDeviceGet, (int *, int)) \
    X(cuDeviceGetName, (char *, int, int)) \
    X(cuDeviceGetUuid_v2, (unsigned char *, int)) \
    X(cuDeviceGetAttribute, (int *, int, int)) \
    X(cuDeviceTotalMem_v2, (size_t *, int)) \
    X(cuDevicePrimaryCtxRetain, (void **, int)) \
    X(cuDevicePrimaryCtxRelease_v2, (int)) \
    X(cuCtxGetCurrent, (void **)) \
    X(cuCtxGetDevice, (int *)) \
    X(cuCtxPushCurrent_v2, (void *)) \
    X(cuCtxPopCurrent_v2, (void **)) \
    X(cuCtxSynchronize, (void)) \
    X(cuModuleLoadData, (void **, const void *)) \
    X(cuModuleUnload, (void *)) \
    X(cuModuleGetFunction, (void **, void *, const char *)) \
    X(cuModuleGetGlobal_v2, (void **, size_t *, void *, const char *)) \
    X(cuFuncGetAttribute, (int *, int, void *)) \
    X(cuFuncSetAttribute, (void *, int, int)) \
    X(cuLaunchKernel, (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
                       unsigned, void *, void **, void **)) \
    X(cuLaunchKernelEx, (const gt_cuda_launch_config *, void *, void **, void **)) \
    X(cuTensorMapEncodeTiled, (void *, int, unsigned, void *, const int64_t *, const int64_t *, \
                               const int *, const int *, int, int, int, int)) \
    X(cuMemAlloc_v2, (void **, size_t)) \
    X(cuMemFree_v2, (void *)) \
    X(cuMemAllocHost_v2, (void **, size_t)) \
    X(cuMemFreeHost, (void *)) \
    X(cuMemcpyHtoDAsync_v2, (void *, const void *, size_t, void *)) \
    X(cuMemcpyDtoHAsync_v2, (void *, void *, size_t, void *)) \
    X(cuMemcpyDtoDAsync_v2, (void *, void *, size_t, void *)) \
    X(cuMemsetD32Async, (void *, unsigned, size_t, void *)) \
    X(cuStreamCreate, (void **, unsigned)) \
    X(cuStreamDestroy_v2, (void *)) \
    X(cuStreamSynchronize, (void *)) \
    X(cuStreamWaitEvent, (void *, void *, unsigned)) \
    X(cuStreamIsCapturing, (void *, int *)) \
    X(cuStreamBeginCapture_v2, (void *, int)) \
    X(cuStreamEndCapture, (void *, void **)) \
    X(cuThreadExchangeStreamCaptureMode, (int *)) \
    X(cuGraphInstantiateWithFlags, (void **, void *, unsigned long long)) \
    X(cuGraphLaunch, (void *, void *)) \
    X(cuGraphExecDestroy, (void *)) \
    X(cuGraphDestroy, (void *)) \
    X(cuEventCreate, (void **, unsigned)) \
    X(cuEventRecord, (void *, void *)) \
    X(cuEventElapsedTime, (float *, void *, void *)) \
    X(cuEventDestroy_v2, (void *))
/* clang-format on */

typedef struct {
#define DECLARE(name, parameters) int(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
    CUDA_FUNCTIONS(DECLARE)
#undef DECLARE
} gt_cuda_driver;

#endif
