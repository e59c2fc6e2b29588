/* The CUDA driver, opened at run time: the devices that it offers, and how to call it. */
#ifndef GT_CUDA_LOADER_H
#define GT_CUDA_LOADER_H

#include "backend.h"
#include "cuda_driver.h"

extern gt_cuda_driver gt_cu;

/* Fills gt_cu, once. */
gt_status gt_cuda_start(void);

gt_status gt_cuda_check(int result, const char *function);
#define CU_CALL(function, ...) gt_cuda_check(gt_cu.function(__VA_ARGS__), #function)

gt_status gt_cuda_list(gt_device_info *devices, int most, int *count);
gt_status gt_cuda_describe(int ordinal, gt_device_info *info);

/* While a stream is captured in the default mode, allocating, freeing or waiting spoils the
 * capture, even on another thread, unless the calling thread is in the relaxed mode. */
typedef enum { GT_ENQUEUES, GT_MAY_BLOCK } gt_cuda_call_kind;

/* What gt_cuda_enter changed on the calling thread. */
typedef struct {
    bool pushed, relaxed;
    int capture_mode;
} gt_cuda_scope;

/* Makes the device's context current, until gt_cuda_leave, which returns the status given. */
gt_status gt_cuda_enter(const gt_device *device, gt_cuda_call_kind kind, gt_cuda_scope *scope);
gt_status gt_cuda_leave(gt_cuda_scope *scope, gt_status status);

#endif
