#include "cuda_loader.h"

#include "host_process.h"
#include "os.h"

#include <pthread.h>
#include <stdio.h>

gt_cuda_driver gt_cu;
static bool present;
static int driver_version;
static char why_absent[256];

static const char *error_text(int result) {
    const char *text = NULL;
    gt_cu.cuGetErrorString(result, &text);
    return text ? text : "unknown error";
}

gt_status gt_cuda_check(int result, const char *function) {
    if (result == 0)
        return GT_OK;
    if (result == CU_ERROR_DEINITIALIZED)
        GT_TRY(gt_check_not_exiting());
    return gt_fail(result == CU_ERROR_OUT_OF_MEMORY ? GT_NO_MEMORY : GT_DEVICE_FAILED,
                   "%s failed: %s (CUDA error %d)", function, error_text(result), result);
}

gt_status gt_cuda_enter(const gt_device *device, gt_cuda_call_kind kind, gt_cuda_scope *scope) {
    void *current = NULL;
    GT_TRY(CU_CALL(cuCtxGetCurrent, &current));
    *scope = (gt_cuda_scope){current != device->context, false, CU_STREAM_CAPTURE_RELAXED};
    if (scope->pushed)
        GT_TRY(CU_CALL(cuCtxPushCurrent_v2, device->context));
    scope->relaxed =
        kind == GT_MAY_BLOCK && gt_cu.cuThreadExchangeStreamCaptureMode(&scope->capture_mode) == 0;
    return GT_OK;
}

gt_status gt_cuda_leave(gt_cuda_scope *scope, gt_status status) {
    void *popped;
    if (scope->relaxed)
        gt_cu.cuThreadExchangeStreamCaptureMode(&scope->capture_mode);
    if (scope->pushed)
        gt_cu.cuCtxPopCurrent_v2(&popped);
    return status;
}

static void load_driver(void) {
#define SYMBOL(name, parameters) {#name, offsetof(gt_cuda_driver, name)},
    static const gt_symbol symbols[] = {CUDA_FUNCTIONS(SYMBOL)};
    static const char *const names[] = {"libcuda.so.1", NULL};
    if (!gt_load_library(names, symbols, GT_COUNT(symbols), &gt_cu, why_absent, sizeof why_absent))
        return;
    gt_watch_forks();
    int result = gt_cu.cuInit(0);
    result = result ? result : gt_cu.cuDriverGetVersion(&driver_version);
    present = result == 0;
    if (!present)
        snprintf(why_absent, sizeof why_absent, "%s", error_text(result));
}

static void load_driver_guarded(void) {
    gt_process_state state;
    gt_save_process_state(&state, GT_DRIVER_STARTS);
    load_driver();
    gt_restore_process_state(&state);
}

gt_status gt_cuda_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver_guarded);
    return present ? GT_OK : gt_fail(GT_NO_DEVICE, "%s", why_absent);
}

static gt_status read_caps(int device, gt_caps *caps) {
    int major, minor, multiprocessors, threads, shared, cache;
    size_t memory = 0;
    GT_TRY(CU_CALL(cuDeviceGetAttribute, &major, CU_DEVICE_COMPUTE_CAPABILITY_MAJOR, device));
    GT_TRY(CU_CALL(cuDeviceGetAttribute, &minor, CU_DEVICE_COMPUTE_CAPABILITY_MINOR, device));
    GT_TRY(CU_CALL(cuDeviceGetAttribute, &multiprocessors, CU_DEVICE_MULTIPROCESSOR_COUNT, device));
    GT_TRY(CU_CALL(cuDeviceGetAttribute, &threads, CU_DEVICE_MAX_THREADS_PER_BLOCK, device));
    GT_TRY(CU_CALL(cuDeviceGetAttribute, &shared, CU_DEVICE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                   device));
    GT_TRY(CU_CALL(cuDeviceGetAttribute, &cache, CU_DEVICE_L2_CACHE_SIZE, device));
    GT_TRY(CU_CALL(cuDeviceTotalMem_v2, &memory, device));
    *caps = (gt_caps){
        .is_cuda = true,
        .has_f64 = true,
        .arch = 10 * major + minor,
        .compute_units = (int)gt_max(1, multiprocessors),
        .group_items = threads,
        .vector_bytes = GT_VECTOR_BYTES,
        .shared_bytes = shared,
        .cache_bytes = cache,
        .memory_bytes = (int64_t)memory,
        .largest_buffer = (int64_t)memory,
    };
    return GT_OK;
}

gt_status gt_cuda_describe(int ordinal, gt_device_info *info) {
    int device;
    unsigned char uuid[16];
    char build[48];
    *info = (gt_device_info){.ordinal = ordinal};
    GT_TRY(CU_CALL(cuDeviceGet, &device, ordinal));
    GT_TRY(CU_CALL(cuDeviceGetName, info->name, sizeof info->name, device));
    GT_TRY(CU_CALL(cuDeviceGetUuid_v2, uuid, device));
    for (int i = 0; i < 16; i++)
        gt_append(info->identity, sizeof info->identity, "%02x", uuid[i]);
    if (gt_library_version(&gt_cu, build, sizeof build))
        gt_append(info->driver, sizeof info->driver, "%s, ", build);
    gt_append(info->driver, sizeof info->driver, "CUDA %d.%d", driver_version / 1000,
              driver_version % 1000 / 10);
    info->cuda_version = driver_version;
    return read_caps(device, &info->caps);
}

gt_status gt_cuda_list(gt_device_info *devices, int most, int *count) {
    int found = 0;
    GT_TRY(gt_cuda_start());
    GT_TRY(CU_CALL(cuDeviceGetCount, &found));
    for (*count = 0; *count < gt_min(found, most); ++*count)
        GT_TRY(gt_cuda_describe(*count, &devices[*count]));
    return found ? GT_OK : gt_fail(GT_NO_DEVICE, "the driver found no device");
}
