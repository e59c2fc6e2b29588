/* The CUDA backend, over the driver API. */
#include "backend.h"

#include "cuda_driver.h"
#include "nvrtc.h"
#include "os.h"
#include "stack.h"

#include <pthread.h>
#include <stdio.h>

static gt_cuda_driver cu;
static bool present;
static int driver_level;
static char why_absent[256];

static const char *error_text(int result) {
    const char *text = NULL;
    cu.cuGetErrorString(result, &text);
    return text ? text : "unknown error";
}

static gt_status check(int result, const char *function) {
    if (result == 0)
        return GT_OK;
    return gt_fail(result == CU_ERROR_OUT_OF_MEMORY ? GT_NO_MEMORY : GT_DEVICE_FAILED,
                   "%s failed: %s (CUDA error %d)", function, error_text(result), result);
}

#define CALL(function, ...) check(cu.function(__VA_ARGS__), #function)

/* While a stream is captured in the default mode, allocating, freeing or waiting spoils the
 * capture, even on another thread, unless the calling thread is in the relaxed mode. */
typedef enum { ENQUEUES, MAY_BLOCK } call_kind;

/* What `enter` changed on the calling thread, for `leave` to put back. */
typedef struct {
    bool pushed, relaxed;
    int capture_mode;
} visit;

static gt_status enter(const gt_device *device, call_kind kind, visit *here) {
    void *current = NULL;
    GT_TRY(CALL(cuCtxGetCurrent, &current));
    *here = (visit){current != device->context, false, CU_STREAM_CAPTURE_RELAXED};
    if (here->pushed)
        GT_TRY(CALL(cuCtxPushCurrent_v2, device->context));
    here->relaxed =
        kind == MAY_BLOCK && cu.cuThreadExchangeStreamCaptureMode(&here->capture_mode) == 0;
    return GT_OK;
}

static gt_status leave(visit *here, gt_status status) {
    void *popped;
    if (here->relaxed)
        cu.cuThreadExchangeStreamCaptureMode(&here->capture_mode);
    if (here->pushed)
        cu.cuCtxPopCurrent_v2(&popped);
    return status;
}

static void load_driver(void) {
#define SYMBOL(name, parameters) {#name, offsetof(gt_cuda_driver, name)},
    static const gt_symbol symbols[] = {CUDA_FUNCTIONS(SYMBOL)};
    static const char *const names[] = {"libcuda.so.1", NULL};
    if (!gt_load_library(names, symbols, GT_COUNT(symbols), &cu, why_absent, sizeof why_absent))
        return;
    gt_watch_forks();
    int result = cu.cuInit(0);
    result = result ? result : cu.cuDriverGetVersion(&driver_level);
    present = result == 0;
    if (!present)
        snprintf(why_absent, sizeof why_absent, "%s", error_text(result));
}

static gt_status start_driver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    return present ? GT_OK : gt_fail(GT_NO_DEVICE, "%s", why_absent);
}

static gt_status read_caps(int device, gt_caps *caps) {
    int major, minor, units, threads, shared, cache;
    size_t memory = 0;
    GT_TRY(CALL(cuDeviceGetAttribute, &major, CU_DEVICE_COMPUTE_CAPABILITY_MAJOR, device));
    GT_TRY(CALL(cuDeviceGetAttribute, &minor, CU_DEVICE_COMPUTE_CAPABILITY_MINOR, device));
    GT_TRY(CALL(cuDeviceGetAttribute, &units, CU_DEVICE_MULTIPROCESSOR_COUNT, device));
    GT_TRY(CALL(cuDeviceGetAttribute, &threads, CU_DEVICE_MAX_THREADS_PER_BLOCK, device));
    GT_TRY(
        CALL(cuDeviceGetAttribute, &shared, CU_DEVICE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device));
    GT_TRY(CALL(cuDeviceGetAttribute, &cache, CU_DEVICE_L2_CACHE_SIZE, device));
    GT_TRY(CALL(cuDeviceTotalMem_v2, &memory, device));
    *caps = (gt_caps){
        .is_cuda = true,
        .has_f64 = true,
        .arch = 10 * major + minor,
        .compute_units = (int)gt_max(1, units),
        .group_items = threads,
        .vector_bytes = GT_VECTOR_BYTES,
        .shared_bytes = shared,
        .cache_bytes = cache,
        .memory_bytes = (int64_t)memory,
        .largest_buffer = (int64_t)memory,
    };
    return GT_OK;
}

static gt_status describe(int ordinal, gt_device_info *info) {
    int device;
    unsigned char uuid[16];
    char build[48];
    *info = (gt_device_info){.ordinal = ordinal};
    GT_TRY(CALL(cuDeviceGet, &device, ordinal));
    GT_TRY(CALL(cuDeviceGetName, info->name, sizeof info->name, device));
    GT_TRY(CALL(cuDeviceGetUuid_v2, uuid, device));
    for (int i = 0; i < 16; i++)
        gt_append(info->identity, sizeof info->identity, "%02x", uuid[i]);
    if (gt_library_version(&cu, build, sizeof build))
        gt_append(info->driver, sizeof info->driver, "%s, ", build);
    gt_append(info->driver, sizeof info->driver, "CUDA %d.%d", driver_level / 1000,
              driver_level % 1000 / 10);
    info->cuda_major = driver_level / 1000;
    return read_caps(device, &info->caps);
}

static gt_status list(gt_device_info *devices, int most, int *count) {
    int found = 0;
    GT_TRY(start_driver());
    GT_TRY(CALL(cuDeviceGetCount, &found));
    for (*count = 0; *count < gt_min(found, most); ++*count)
        GT_TRY(describe(*count, &devices[*count]));
    return found ? GT_OK : gt_fail(GT_NO_DEVICE, "the driver found no device");
}

static void name_compiler(const gt_device_info *info, char *name, size_t size) {
    gt_nvrtc_suit_driver(info->cuda_major);
    snprintf(name, size, "%s", gt_nvrtc_name());
}

static gt_status open_device(gt_device *device) {
    int id;
    GT_TRY(start_driver());
    GT_TRY(CALL(cuDeviceGet, &id, device->info.ordinal));
    return CALL(cuDevicePrimaryCtxRetain, &device->context, id);
}

static gt_status start_driver_as_work(void *unused) {
    (void)unused;
    return start_driver();
}

gt_status gt_cuda_current_context(void **context) {
    GT_TRY(gt_on_large_stack(start_driver_as_work, NULL));
    GT_TRY(CALL(cuCtxGetCurrent, context));
    return *context ? GT_OK
                    : gt_fail(GT_INVALID, "no CUDA context was given, and this thread has none");
}

static gt_status adopt(gt_device *device, void *native) {
    GT_TRY(start_driver());
    device->context = native;
    int id = 0;
    visit here;
    GT_TRY(enter(device, ENQUEUES, &here));
    GT_TRY(leave(&here, CALL(cuCtxGetDevice, &id)));
    return describe(id, &device->info);
}

static void close_device(gt_device *device) {
    int id;
    if (!device->adopted && cu.cuDeviceGet(&id, device->info.ordinal) == 0)
        cu.cuDevicePrimaryCtxRelease_v2(id);
}

static gt_status compile(gt_device *device, const char *source, gt_binary *binary) {
    return gt_nvrtc_compile(source, device->info.caps.arch, binary);
}

static gt_status load(gt_device *device, const gt_binary *binary, void **module) {
    visit here;
    GT_TRY(enter(device, MAY_BLOCK, &here));
    gt_status status = leave(&here, CALL(cuModuleLoadData, module, binary->bytes));
    if (status == GT_DEVICE_FAILED)
        gt_set_message("driver %s did not load a cubin from %s: %s", device->info.driver,
                       *device->compiler ? device->compiler : "the cache", gt_message());
    return status;
}

static void unload(gt_device *device, void *module) {
    visit here;
    if (enter(device, MAY_BLOCK, &here) != GT_OK)
        return;
    cu.cuCtxSynchronize(); /* its kernels may still be running */
    cu.cuModuleUnload(module);
    leave(&here, GT_OK);
}

/* Plans share a function, so its limit may only rise, whichever thread comes last. */
static gt_status allow_shared_bytes(void *kernel, int bytes) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int most = 0;
    pthread_mutex_lock(&lock);
    gt_status status =
        CALL(cuFuncGetAttribute, &most, CU_FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel);
    if (status == GT_OK && bytes > most)
        status = CALL(cuFuncSetAttribute, kernel, CU_FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
    pthread_mutex_unlock(&lock);
    return status;
}

static gt_status prepare_kernel(void *module, const gt_launch *launch, void **kernel) {
    int most = 0;
    GT_TRY(CALL(cuModuleGetFunction, kernel, module, launch->entry));
    GT_TRY(CALL(cuFuncGetAttribute, &most, CU_FUNCTION_MAX_THREADS_PER_BLOCK, *kernel));
    if (gt_launch_group_items(launch) > most)
        return gt_fail(GT_UNSUPPORTED, "the compiled kernel allows groups of %d, not %d", most,
                       (int)gt_launch_group_items(launch));
    return allow_shared_bytes(*kernel, (int)launch->shared_bytes);
}

static gt_status find_kernel(gt_device *device, void *module, const gt_launch *launch,
                             void **kernel) {
    visit here;
    GT_TRY(enter(device, MAY_BLOCK, &here));
    return leave(&here, prepare_kernel(module, launch, kernel));
}

static void release_kernel(void *kernel) {
    (void)kernel; /* it goes with its module */
}

static gt_status check_stream(gt_device *device, void *stream, bool *capturing) {
    if (!capturing)
        return GT_OK;
    int state = 0;
    visit here;
    GT_TRY(enter(device, ENQUEUES, &here));
    int result = cu.cuStreamIsCapturing(stream, &state);
    /* Work on the default stream would join the capture of any blocking stream, and spoil it. */
    *capturing = state != 0 || result == CU_ERROR_STREAM_CAPTURE_IMPLICIT;
    return leave(&here, *capturing ? GT_OK : check(result, "cuStreamIsCapturing"));
}

static void *address(gputune_buffer buffer) {
    return (void *)((uintptr_t)buffer.handle + (uintptr_t)buffer.offset_bytes);
}

typedef struct {
    _Alignas(128) char opaque[128];
} encoded_map;

static gt_status encode_map(encoded_map *encoded, const gt_tensor_map *map, void *start) {
    static const int types[] = {[1] = CU_TENSOR_MAP_UINT8,
                                [2] = CU_TENSOR_MAP_UINT16,
                                [4] = CU_TENSOR_MAP_UINT32,
                                [8] = CU_TENSOR_MAP_UINT64};
    const int box[] = {128 / map->element_bytes, map->box_lines, 1};
    const int every_element[] = {1, 1, 1};
    return CALL(cuTensorMapEncodeTiled, encoded,
                map->rounds_to_tf32 ? CU_TENSOR_MAP_TFLOAT32 : types[map->element_bytes], 3, start,
                map->extent, map->stride, box, every_element, 0, CU_TENSOR_MAP_SWIZZLE_128B,
                CU_TENSOR_MAP_L2_PROMOTION_256B, 0);
}

/* Before CUDA 12.3, a graph could not capture such a launch. */
static bool is_dependent(const gt_device *device, const gt_launch *launch) {
    return launch->is_dependent && device->info.caps.arch >= 90 && driver_level >= 12030;
}

static gt_status launch_in_context(const gt_device *device, void *kernel, const gt_launch *launch,
                                   gt_value *values, void *stream) {
    void *addresses[GT_MAX_ARGUMENTS];
    void *arguments[GT_MAX_ARGUMENTS];
    encoded_map maps[GT_MAX_TENSOR_MAPS];
    encoded_map *next_map = maps;
    for (int i = 0; i < launch->argument_count; i++) {
        if (values[i].size > 0) {
            arguments[i] = &values[i].bytes;
        } else if (values[i].map) {
            arguments[i] = next_map;
            GT_TRY(encode_map(next_map++, values[i].map, address(values[i].buffer)));
        } else {
            addresses[i] = address(values[i].buffer);
            arguments[i] = &addresses[i];
        }
    }
    static const gt_cuda_launch_attribute early = {CU_LAUNCH_PROGRAMMATIC_STREAM_SERIALIZATION,
                                                   {1}};
    gt_cuda_launch_config config = {.grid = {launch->grid[0], launch->grid[1], launch->grid[2]},
                                    .block = {launch->group[0], launch->group[1], launch->group[2]},
                                    .shared_bytes = (unsigned)launch->shared_bytes,
                                    .stream = stream,
                                    .attributes = &early,
                                    .attribute_count = is_dependent(device, launch)};
    return CALL(cuLaunchKernelEx, &config, kernel, arguments, NULL);
}

static gt_status launch_kernel(gt_device *device, void *kernel, const gt_launch *launch,
                               gt_value *values, void *stream) {
    visit here;
    GT_TRY(enter(device, ENQUEUES, &here));
    return leave(&here, launch_in_context(device, kernel, launch, values, stream));
}

static gt_status create_event(gt_device *device, void **event) {
    visit here;
    GT_TRY(enter(device, ENQUEUES, &here));
    return leave(&here, CALL(cuEventCreate, event, CU_EVENT_DISABLE_TIMING));
}

static gt_status mark(gt_device *device, void *stream, void **event) {
    visit here;
    GT_TRY(enter(device, ENQUEUES, &here));
    return leave(&here, CALL(cuEventRecord, *event, stream));
}

static gt_status await(gt_device *device, void *stream, void *event) {
    visit here;
    GT_TRY(enter(device, ENQUEUES, &here));
    return leave(&here, CALL(cuStreamWaitEvent, stream, event, 0));
}

static void release_event(gt_device *device, void *event) {
    visit here;
    if (enter(device, ENQUEUES, &here) != GT_OK)
        return;
    cu.cuEventDestroy_v2(event);
    leave(&here, GT_OK);
}

static gt_status allocate(gt_device *device, int64_t bytes, void **handle) {
    visit here;
    GT_TRY(enter(device, MAY_BLOCK, &here));
    return leave(&here, CALL(cuMemAlloc_v2, handle, (size_t)bytes));
}

/* cuMemFree waits for the work that may be using the memory. */
static void release(gt_device *device, void *handle) {
    visit here;
    if (enter(device, MAY_BLOCK, &here) != GT_OK)
        return;
    cu.cuMemFree_v2(handle);
    leave(&here, GT_OK);
}

static gt_status pin(gt_device *device, int64_t bytes, gt_pinned *pinned) {
    void *memory = NULL;
    visit here;
    GT_TRY(enter(device, MAY_BLOCK, &here));
    GT_TRY(leave(&here, CALL(cuMemAllocHost_v2, &memory, (size_t)bytes)));
    *pinned = (gt_pinned){memory, NULL};
    return GT_OK;
}

static void unpin(gt_device *device, gt_pinned *pinned) {
    visit here;
    if (enter(device, MAY_BLOCK, &here) != GT_OK)
        return;
    cu.cuMemFreeHost(pinned->memory);
    leave(&here, GT_OK);
}

static int64_t buffer_size(void *handle) {
    (void)handle;
    return 0;
}

static uintptr_t buffer_address(void *handle) {
    return (uintptr_t)handle;
}

static gt_status upload(gt_device *device, gputune_buffer to, const void *from, int64_t bytes) {
    visit here;
    GT_TRY(enter(device, MAY_BLOCK, &here));
    gt_status status = CALL(cuMemcpyHtoDAsync_v2, address(to), from, (size_t)bytes, device->stream);
    return leave(&here, status ? status : CALL(cuStreamSynchronize, device->stream));
}

static gt_status download(gt_device *device, void *to, gputune_buffer from, int64_t bytes) {
    visit here;
    GT_TRY(enter(device, MAY_BLOCK, &here));
    gt_status status = CALL(cuMemcpyDtoHAsync_v2, to, address(from), (size_t)bytes, device->stream);
    return leave(&here, status ? status : CALL(cuStreamSynchronize, device->stream));
}

static gt_status copy(gt_device *device, gputune_buffer to, gputune_buffer from, int64_t bytes) {
    visit here;
    GT_TRY(enter(device, ENQUEUES, &here));
    return leave(&here, CALL(cuMemcpyDtoDAsync_v2, address(to), address(from), (size_t)bytes,
                             device->stream));
}

static gt_status fill(gt_device *device, gputune_buffer to, uint32_t word, int64_t bytes) {
    visit here;
    GT_TRY(enter(device, ENQUEUES, &here));
    return leave(&here,
                 CALL(cuMemsetD32Async, address(to), word, (size_t)bytes / 4, device->stream));
}

/* Timing replays a graph, so that short kernels are not measured by how fast the host launches. */
typedef struct {
    void *stream, *graph, *replay;
    void *events[2];
} stopwatch;

static gt_status capture(stopwatch *watch, gt_enqueue enqueue, void *closure, int repetitions) {
    GT_TRY(check(cu.cuCtxSynchronize(), "cuCtxSynchronize"));
    GT_TRY(CALL(cuStreamCreate, &watch->stream, CU_STREAM_NON_BLOCKING));
    for (int i = 0; i < 2; i++)
        GT_TRY(CALL(cuEventCreate, &watch->events[i], 0));
    GT_TRY(CALL(cuStreamBeginCapture_v2, watch->stream, CU_STREAM_CAPTURE_THREAD_LOCAL));
    gt_status status = GT_OK;
    for (int i = 0; i < repetitions && status == GT_OK; i++)
        status = enqueue(closure, i, watch->stream);
    int ended = cu.cuStreamEndCapture(watch->stream, &watch->graph);
    GT_TRY(status);
    GT_TRY(check(ended, "cuStreamEndCapture"));
    return CALL(cuGraphInstantiateWithFlags, &watch->replay, watch->graph, 0);
}

static gt_status replay(const stopwatch *watch, double *seconds) {
    float milliseconds = 0;
    GT_TRY(CALL(cuEventRecord, watch->events[0], watch->stream));
    GT_TRY(CALL(cuGraphLaunch, watch->replay, watch->stream));
    GT_TRY(CALL(cuEventRecord, watch->events[1], watch->stream));
    GT_TRY(CALL(cuStreamSynchronize, watch->stream));
    GT_TRY(CALL(cuEventElapsedTime, &milliseconds, watch->events[0], watch->events[1]));
    *seconds = milliseconds / 1e3;
    return GT_OK;
}

static gt_status time_work(gt_device *device, gt_enqueue enqueue, void *closure, int repetitions,
                           double *seconds, int samples) {
    visit here;
    GT_TRY(enter(device, ENQUEUES, &here));
    stopwatch watch = {0};
    gt_status status = capture(&watch, enqueue, closure, repetitions);
    for (int i = 0; i < samples && status == GT_OK; i++)
        status = replay(&watch, &seconds[i]);
    if (watch.replay)
        cu.cuGraphExecDestroy(watch.replay);
    if (watch.graph)
        cu.cuGraphDestroy(watch.graph);
    for (int i = 0; i < 2; i++)
        if (watch.events[i])
            cu.cuEventDestroy_v2(watch.events[i]);
    if (watch.stream)
        cu.cuStreamDestroy_v2(watch.stream);
    return leave(&here, status);
}

const gt_backend gt_cuda = {
    .name = "cuda",
    .compiles_without_device = true,
    .handles_are_addresses = true,
    .list = list,
    .name_compiler = name_compiler,
    .open = open_device,
    .adopt = adopt,
    .close = close_device,
    .compile = compile,
    .load = load,
    .unload = unload,
    .find_kernel = find_kernel,
    .release_kernel = release_kernel,
    .check_stream = check_stream,
    .launch = launch_kernel,
    .create_event = create_event,
    .mark = mark,
    .await = await,
    .release_event = release_event,
    .allocate = allocate,
    .release = release,
    .pin = pin,
    .unpin = unpin,
    .buffer_size = buffer_size,
    .buffer_address = buffer_address,
    .upload = upload,
    .download = download,
    .copy = copy,
    .fill = fill,
    .time = time_work,
};
