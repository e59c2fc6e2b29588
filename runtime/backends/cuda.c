/* The CUDA backend, over the driver API. */
#include "backend.h"

#include "cuda_loader.h"
#include "cuda_timing.h"
#include "host_process.h"
#include "nvrtc.h"
#include "stack.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void name_compiler(const gt_device_info *info, char *name, size_t size) {
    snprintf(name, size, "%s", gt_nvrtc_name(gt_cuda_target_of(info)));
}

static gt_status open_device(gt_device *device) {
    int id;
    GT_TRY(gt_cuda_start());
    GT_TRY(CU_CALL(cuDeviceGet, &id, device->info.ordinal));
    gt_process_state state;
    gt_save_process_state(&state, GT_DRIVER_STARTS);
    gt_status status = CU_CALL(cuDevicePrimaryCtxRetain, &device->context, id);
    gt_restore_process_state(&state);
    return status;
}

static gt_status start_driver_as_work(void *unused) {
    (void)unused;
    return gt_cuda_start();
}

gt_status gt_cuda_current_context(void **context) {
    GT_TRY(gt_on_large_stack(start_driver_as_work, NULL));
    GT_TRY(CU_CALL(cuCtxGetCurrent, context));
    return *context ? GT_OK
                    : gt_fail(GT_INVALID, "no CUDA context was given, and this thread has none");
}

static gt_status adopt(gt_device *device, void *native) {
    GT_TRY(gt_cuda_start());
    device->context = native;
    int id = 0;
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_ENQUEUES, &scope));
    GT_TRY(gt_cuda_leave(&scope, CU_CALL(cuCtxGetDevice, &id)));
    return gt_cuda_describe(id, &device->info);
}

static void close_device(gt_device *device) {
    int id;
    if (!device->adopted && gt_cu.cuDeviceGet(&id, device->info.ordinal) == 0)
        gt_cu.cuDevicePrimaryCtxRelease_v2(id);
}

static gt_status compile(gt_device *device, const char *source, const gt_program *program,
                         gt_binary *binary) {
    return gt_nvrtc_compile_program(source, program, gt_cuda_target_of(&device->info), binary);
}

typedef struct {
    void *handle;
    char entry[]; /* the mangled name of a user's kernel, or "" */
} loaded_module;

static gt_status load_image(gt_device *device, const void *image, void **module) {
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_MAY_BLOCK, &scope));
    gt_process_state state;
    gt_save_process_state(&state, GT_DRIVER_WORKS);
    gt_status status = gt_cuda_leave(&scope, CU_CALL(cuModuleLoadData, module, image));
    gt_restore_process_state(&state);
    if (status == GT_DEVICE_FAILED)
        gt_set_message("driver %s did not load a cubin from %s: %s", device->info.driver,
                       *device->compiler ? device->compiler : "the cache", gt_message());
    return status;
}

static gt_status load(gt_device *device, const gt_binary *binary, void **module) {
    const char *entry;
    const void *image = gt_nvrtc_image(binary, &entry);
    loaded_module *made = malloc(sizeof *made + strlen(entry) + 1);
    if (!made)
        return gt_out_of_memory();
    memcpy(made->entry, entry, strlen(entry) + 1);
    gt_status status = load_image(device, image, &made->handle);
    if (status == GT_OK)
        *module = made;
    else
        free(made);
    return status;
}

static void unload(gt_device *device, void *module) {
    void *handle = ((loaded_module *)module)->handle;
    gt_cuda_scope scope;
    free(module);
    if (gt_cuda_enter(device, GT_MAY_BLOCK, &scope) != GT_OK)
        return;
    gt_cu.cuCtxSynchronize(); /* its kernels may still be running */
    gt_cu.cuModuleUnload(handle);
    gt_cuda_leave(&scope, GT_OK);
}

/* Plans share a function, so its limit may only rise, whichever thread comes last. */
static gt_status allow_shared_bytes(void *kernel, int bytes) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int most = 0;
    pthread_mutex_lock(&lock);
    gt_status status =
        CU_CALL(cuFuncGetAttribute, &most, CU_FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel);
    if (status == GT_OK && bytes > most)
        status =
            CU_CALL(cuFuncSetAttribute, kernel, CU_FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
    pthread_mutex_unlock(&lock);
    return status;
}

static gt_status prepare_kernel(const loaded_module *module, const gt_launch *launch,
                                void **kernel) {
    int most = 0;
    GT_TRY(CU_CALL(cuModuleGetFunction, kernel, module->handle,
                   *module->entry ? module->entry : launch->entry));
    GT_TRY(CU_CALL(cuFuncGetAttribute, &most, CU_FUNCTION_MAX_THREADS_PER_BLOCK, *kernel));
    if (gt_launch_group_items(launch) > most)
        return gt_fail(GT_UNSUPPORTED, "the compiled kernel allows groups of %d, not %d", most,
                       (int)gt_launch_group_items(launch));
    return allow_shared_bytes(*kernel, (int)launch->shared_bytes);
}

static gt_status find_kernel(gt_device *device, void *module, const gt_launch *launch,
                             void **kernel) {
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_MAY_BLOCK, &scope));
    return gt_cuda_leave(&scope, prepare_kernel(module, launch, kernel));
}

static void release_kernel(void *kernel) {
    (void)kernel; /* it goes with its module */
}

static gt_status find_symbol(gt_device *device, void *module, const char *name,
                             gputune_buffer *buffer) {
    size_t bytes = 0;
    gt_cuda_scope scope;
    *buffer = (gputune_buffer){0};
    GT_TRY(gt_cuda_enter(device, GT_MAY_BLOCK, &scope));
    int result = gt_cu.cuModuleGetGlobal_v2(&buffer->handle, &bytes,
                                            ((loaded_module *)module)->handle, name);
    buffer->size_bytes = (int64_t)bytes;
    return gt_cuda_leave(
        &scope,
        result == CU_ERROR_NOT_FOUND
            ? gt_fail(GT_COMPILE_FAILED, "the source has no __constant__ variable named %s", name)
            : gt_cuda_check(result, "cuModuleGetGlobal"));
}

static gt_status check_stream(gt_device *device, void *stream, bool *capturing) {
    if (!capturing)
        return GT_OK;
    int state = 0;
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_ENQUEUES, &scope));
    int result = gt_cu.cuStreamIsCapturing(stream, &state);
    /* Work on the default stream would join the capture of any blocking stream, and spoil it. */
    *capturing = state != 0 || result == CU_ERROR_STREAM_CAPTURE_IMPLICIT;
    return gt_cuda_leave(&scope, *capturing ? GT_OK : gt_cuda_check(result, "cuStreamIsCapturing"));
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
    int promotion =
        map->reads_ahead ? CU_TENSOR_MAP_L2_PROMOTION_256B : CU_TENSOR_MAP_L2_PROMOTION_128B;
    return CU_CALL(cuTensorMapEncodeTiled, encoded,
                   map->rounds_to_tf32 ? CU_TENSOR_MAP_TFLOAT32 : types[map->element_bytes], 3,
                   start, map->extent, map->stride, box, every_element, 0,
                   CU_TENSOR_MAP_SWIZZLE_128B, promotion, 0);
}

/* Before CUDA 12.3, a graph could not capture such a launch. */
static bool is_dependent(const gt_device *device, const gt_launch *launch) {
    return launch->is_dependent && device->info.caps.arch >= 90 &&
           device->info.cuda_version >= 12030;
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
            /* An operand with no edge passes its one map twice. */
            if (i == 0 || values[i - 1].size > 0 || values[i - 1].map != values[i].map)
                GT_TRY(encode_map(next_map++, values[i].map, address(values[i].buffer)));
            arguments[i] = next_map - 1;
        } else {
            addresses[i] = address(values[i].buffer);
            arguments[i] = &addresses[i];
        }
    }
    static const gt_cuda_launch_attribute dependent = {CU_LAUNCH_PROGRAMMATIC_STREAM_SERIALIZATION,
                                                       {1}};
    gt_cuda_launch_config config = {.grid = {launch->grid[0], launch->grid[1], launch->grid[2]},
                                    .block = {launch->group[0], launch->group[1], launch->group[2]},
                                    .shared_bytes = (unsigned)launch->shared_bytes,
                                    .stream = stream,
                                    .attributes = &dependent,
                                    .attribute_count = is_dependent(device, launch)};
    return CU_CALL(cuLaunchKernelEx, &config, kernel, arguments, NULL);
}

static gt_status launch_kernel(gt_device *device, void *kernel, const gt_launch *launch,
                               gt_value *values, void *stream) {
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_ENQUEUES, &scope));
    return gt_cuda_leave(&scope, launch_in_context(device, kernel, launch, values, stream));
}

static gt_status create_event(gt_device *device, void **event) {
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_ENQUEUES, &scope));
    return gt_cuda_leave(&scope, CU_CALL(cuEventCreate, event, CU_EVENT_DISABLE_TIMING));
}

static gt_status mark(gt_device *device, void *stream, void **event) {
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_ENQUEUES, &scope));
    return gt_cuda_leave(&scope, CU_CALL(cuEventRecord, *event, stream));
}

static gt_status await(gt_device *device, void *stream, void *event) {
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_ENQUEUES, &scope));
    return gt_cuda_leave(&scope, CU_CALL(cuStreamWaitEvent, stream, event, 0));
}

static void release_event(gt_device *device, void *event) {
    gt_cuda_scope scope;
    if (gt_cuda_enter(device, GT_ENQUEUES, &scope) != GT_OK)
        return;
    gt_cu.cuEventDestroy_v2(event);
    gt_cuda_leave(&scope, GT_OK);
}

static gt_status allocate(gt_device *device, int64_t bytes, void **handle) {
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_MAY_BLOCK, &scope));
    return gt_cuda_leave(&scope, CU_CALL(cuMemAlloc_v2, handle, (size_t)bytes));
}

/* cuMemFree waits for the work that may be using the memory. */
static void release(gt_device *device, void *handle) {
    gt_cuda_scope scope;
    if (gt_cuda_enter(device, GT_MAY_BLOCK, &scope) != GT_OK)
        return;
    gt_cu.cuMemFree_v2(handle);
    gt_cuda_leave(&scope, GT_OK);
}

static gt_status pin(gt_device *device, int64_t bytes, gt_pinned *pinned) {
    void *memory = NULL;
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_MAY_BLOCK, &scope));
    GT_TRY(gt_cuda_leave(&scope, CU_CALL(cuMemAllocHost_v2, &memory, (size_t)bytes)));
    *pinned = (gt_pinned){memory, NULL};
    return GT_OK;
}

static void unpin(gt_device *device, gt_pinned *pinned) {
    gt_cuda_scope scope;
    if (gt_cuda_enter(device, GT_MAY_BLOCK, &scope) != GT_OK)
        return;
    gt_cu.cuMemFreeHost(pinned->memory);
    gt_cuda_leave(&scope, GT_OK);
}

static int64_t buffer_size(void *handle) {
    (void)handle;
    return 0;
}

static uintptr_t buffer_address(void *handle) {
    return (uintptr_t)handle;
}

static gt_status upload(gt_device *device, gputune_buffer to, const void *from, int64_t bytes) {
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_MAY_BLOCK, &scope));
    gt_status status =
        CU_CALL(cuMemcpyHtoDAsync_v2, address(to), from, (size_t)bytes, device->stream);
    return gt_cuda_leave(&scope, status ? status : CU_CALL(cuStreamSynchronize, device->stream));
}

static gt_status download(gt_device *device, void *to, gputune_buffer from, int64_t bytes) {
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_MAY_BLOCK, &scope));
    gt_status status =
        CU_CALL(cuMemcpyDtoHAsync_v2, to, address(from), (size_t)bytes, device->stream);
    return gt_cuda_leave(&scope, status ? status : CU_CALL(cuStreamSynchronize, device->stream));
}

static gt_status wait_for_stream(gt_device *device) {
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_MAY_BLOCK, &scope));
    return gt_cuda_leave(&scope, CU_CALL(cuStreamSynchronize, device->stream));
}

static gt_status copy(gt_device *device, gputune_buffer to, gputune_buffer from, int64_t bytes) {
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_ENQUEUES, &scope));
    return gt_cuda_leave(&scope, CU_CALL(cuMemcpyDtoDAsync_v2, address(to), address(from),
                                         (size_t)bytes, device->stream));
}

static gt_status fill(gt_device *device, gputune_buffer to, uint32_t word, int64_t bytes) {
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_ENQUEUES, &scope));
    return gt_cuda_leave(
        &scope, CU_CALL(cuMemsetD32Async, address(to), word, (size_t)bytes / 4, device->stream));
}

const gt_backend gt_cuda = {
    .name = "cuda",
    .compiles_without_device = true,
    .handles_are_addresses = true,
    .list = gt_cuda_list,
    .name_compiler = name_compiler,
    .open = open_device,
    .adopt = adopt,
    .close = close_device,
    .compile = compile,
    .load = load,
    .unload = unload,
    .find_kernel = find_kernel,
    .release_kernel = release_kernel,
    .find_symbol = find_symbol,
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
    .wait = wait_for_stream,
    .time = gt_cuda_time,
};
