/* The OpenCL backend. */
#include "opencl_loader.h"

#include "host_process.h"
#include "opencl_programs.h"
#include "os.h"

#include <stdio.h>
#include <stdlib.h>

static void name_compiler(const gt_device_info *info, char *name, size_t size) {
    snprintf(name, size, "OpenCL %s", info->driver);
}

static gt_status create_context_and_queue(gt_device *device) {
    cl_device_id id;
    cl_platform_id platform;
    cl_int result;
    GT_TRY(gt_opencl_device_id(device->info.ordinal, &id));
    GT_TRY(CL_CALL(clGetDeviceInfo, id, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL));
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    device->id = id;
    device->context = gt_cl.clCreateContext(properties, 1, &id, NULL, NULL, &result);
    GT_TRY(gt_opencl_check(result, "clCreateContext"));
    device->stream = gt_cl.clCreateCommandQueue(device->context, id, 0, &result);
    if (result != CL_SUCCESS)
        CL_CLEAN_UP(clReleaseContext, device->context);
    return gt_opencl_check(result, "clCreateCommandQueue");
}

static gt_status open_beside(gt_device *device) {
    GT_TRY(gt_opencl_check_alive());
    cl_int result;
    device->stream = gt_cl.clCreateCommandQueue(device->context, device->id, 0, &result);
    if (result == CL_SUCCESS)
        gt_cl.clRetainContext(device->context);
    return gt_opencl_check(result, "clCreateCommandQueue");
}

static gt_status open_device(gt_device *device) {
    gt_process_state state;
    gt_save_process_state(&state, GT_DRIVER_STARTS);
    gt_status status = create_context_and_queue(device);
    gt_restore_process_state(&state);
    return status;
}

static gt_status inspect_queue(void *queue, void **id, void **context) {
    GT_TRY(gt_opencl_check_alive());
    cl_command_queue_properties properties = 0;
    if (gt_cl.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties,
                                    NULL) != CL_SUCCESS)
        return gt_fail(GT_INVALID, "the queue is not a cl_command_queue");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return gt_fail(GT_UNSUPPORTED, "the queue is out-of-order; it must be in-order");
    GT_TRY(CL_CALL(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof *id, id, NULL));
    return CL_CALL(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof *context, context, NULL);
}

static gt_status adopt(gt_device *device, void *queue) {
    GT_TRY(gt_opencl_start());
    GT_TRY(inspect_queue(queue, &device->id, &device->context));
    gt_opencl_describe(device->id, &device->info);
    device->info.ordinal = -1; /* finding it would start every other driver */
    device->stream = queue;
    gt_cl.clRetainContext(device->context);
    gt_cl.clRetainCommandQueue(queue);
    return GT_OK;
}

static void close_device(gt_device *device) {
    if (!device->adopted)
        CL_CLEAN_UP(clFinish, device->stream);
    CL_CLEAN_UP(clReleaseCommandQueue, device->stream);
    CL_CLEAN_UP(clReleaseContext, device->context);
}

typedef struct {
    cl_kernel handle;
    bool was_launched;
} kernel_state;

/* Only a user's description can be at odds with its kernel. */
static gt_status check_argument_count(cl_kernel kernel, const gt_launch *launch) {
    cl_uint count = 0;
    GT_TRY(CL_CALL(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    if ((int)count != launch->argument_count)
        return gt_fail(GT_COMPILE_FAILED, "%s takes %u arguments, but its Arguments give %d",
                       launch->entry, count, launch->argument_count);
    return GT_OK;
}

static gt_status find_kernel(gt_device *device, void *module, const gt_launch *launch,
                             void **kernel) {
    GT_TRY(gt_check_not_exiting());
    cl_int result;
    size_t most = 0;
    cl_kernel found = gt_cl.clCreateKernel(module, launch->entry, &result);
    if (result == CL_INVALID_KERNEL_NAME)
        return gt_fail(GT_COMPILE_FAILED, "the source has no kernel named %s", launch->entry);
    GT_TRY(gt_opencl_check(result, "clCreateKernel"));
    gt_status status = CL_CALL(clGetKernelWorkGroupInfo, found, device->id,
                               CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    if (status == GT_OK && (size_t)gt_launch_group_items(launch) > most)
        status = gt_fail(GT_UNSUPPORTED, "the compiled kernel allows groups of %zu, not %d", most,
                         (int)gt_launch_group_items(launch));
    if (status == GT_OK && launch->takes_no_offsets)
        status = check_argument_count(found, launch);
    kernel_state *made = status == GT_OK ? malloc(sizeof *made) : NULL;
    if (!made) {
        CL_CLEAN_UP(clReleaseKernel, found);
        return status == GT_OK ? gt_out_of_memory() : status;
    }
    *made = (kernel_state){.handle = found};
    *kernel = made;
    return GT_OK;
}

static void release_kernel(void *kernel) {
    CL_CLEAN_UP(clReleaseKernel, ((kernel_state *)kernel)->handle);
    free(kernel);
}

static gt_status check_stream(gt_device *device, void *stream, bool *capturing) {
    void *id = NULL;
    void *context = NULL;
    if (capturing)
        *capturing = false;
    if (stream == device->stream)
        return GT_OK;
    GT_TRY(inspect_queue(stream, &id, &context));
    if (id != device->id || context != device->context)
        return gt_fail(GT_INVALID, "the queue belongs to another device or context");
    return GT_OK;
}

static gt_status set_plain_argument(cl_kernel kernel, int index, const gt_value *value) {
    if (value->size == 0 && value->buffer.offset_bytes != 0)
        return gt_fail(GT_INVALID,
                       "argument %d has the offset %" PRId64
                       ", but this kernel takes none; pass a sub-buffer",
                       index, value->buffer.offset_bytes);
    GT_TRY(gt_opencl_check_alive());
    cl_int result = value->size == 0
                        ? gt_cl.clSetKernelArg(kernel, index, sizeof(cl_mem), &value->buffer.handle)
                        : gt_cl.clSetKernelArg(kernel, index, value->size,
                                               value->is_local ? NULL : &value->bytes);
    if (result == CL_INVALID_ARG_SIZE || result == CL_INVALID_ARG_VALUE ||
        result == CL_INVALID_MEM_OBJECT)
        return gt_fail(
            GT_UNSUPPORTED,
            "argument %d of the kernel has another Type or MemoryType than its Arguments give",
            index);
    return gt_opencl_check(result, "clSetKernelArg");
}

static gt_status set_arguments(cl_kernel kernel, const gt_launch *launch, const gt_value *values) {
    cl_uint next = 0;
    for (int i = 0; i < launch->argument_count; i++) {
        const gt_value *value = &values[i];
        if (launch->takes_no_offsets) {
            GT_TRY(set_plain_argument(kernel, i, value));
            continue;
        }
        if (value->size > 0) {
            GT_TRY(CL_CALL(clSetKernelArg, kernel, next++, value->size, &value->bytes));
            continue;
        }
        GT_TRY(CL_CALL(clSetKernelArg, kernel, next++, sizeof(cl_mem), &value->buffer.handle));
        GT_TRY(CL_CALL(clSetKernelArg, kernel, next++, 8, &value->buffer.offset_bytes));
    }
    return GT_OK;
}

static gt_status launch_kernel(gt_device *device, void *kernel, const gt_launch *launch,
                               gt_value *values, void *stream) {
    (void)device;
    kernel_state *state = kernel;
    /* A driver may put off a part of compiling until the first launch, as PoCL does. */
    if (!state->was_launched)
        GT_TRY(gt_check_not_exiting());
    state->was_launched = true;
    GT_TRY(set_arguments(state->handle, launch, values));
    size_t local[3];
    size_t global[3];
    for (int axis = 0; axis < 3; axis++) {
        local[axis] = (size_t)launch->group[axis];
        global[axis] = (size_t)launch->grid[axis] * local[axis];
    }
    return CL_CALL(clEnqueueNDRangeKernel, stream, state->handle, 3, NULL, global, local, 0, NULL,
                   NULL);
}

static void release_event(gt_device *device, void *event) {
    (void)device;
    CL_CLEAN_UP(clReleaseEvent, event);
}

static gt_status create_event(gt_device *device, void **event) {
    (void)device;
    *event = NULL;
    return GT_OK;
}

static gt_status mark(gt_device *device, void *stream, void **event) {
    cl_event marker = NULL;
    GT_TRY(CL_CALL(clEnqueueMarkerWithWaitList, stream, 0, NULL, &marker));
    if (*event)
        release_event(device, *event);
    *event = marker;
    return CL_CALL(clFlush, stream); /* or another queue could wait for it forever */
}

static gt_status await(gt_device *device, void *stream, void *event) {
    (void)device;
    cl_event marker = event;
    return marker ? CL_CALL(clEnqueueBarrierWithWaitList, stream, 1, &marker, NULL) : GT_OK;
}

static gt_status allocate(gt_device *device, int64_t bytes, void **handle) {
    GT_TRY(gt_opencl_check_alive());
    cl_int result;
    *handle =
        gt_cl.clCreateBuffer(device->context, CL_MEM_READ_WRITE, (size_t)bytes, NULL, &result);
    return gt_opencl_check(result, "clCreateBuffer");
}

static void release(gt_device *device, void *handle) {
    (void)device;
    CL_CLEAN_UP(clReleaseMemObject, handle);
}

static gt_status make_view(gt_device *device, gputune_buffer start, int64_t bytes,
                           gputune_buffer *view) {
    (void)device;
    GT_TRY(gt_opencl_check_alive());
    cl_buffer_region region = {(size_t)start.offset_bytes, (size_t)bytes};
    cl_int result;
    cl_mem part =
        gt_cl.clCreateSubBuffer(start.handle, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &result);
    *view = (gputune_buffer){part, 0, bytes};
    return gt_opencl_check(result, "clCreateSubBuffer");
}

/* OpenCL has no call for pinning, but drivers pin a mapped buffer that they allocated. */
static gt_status pin(gt_device *device, int64_t bytes, gt_pinned *pinned) {
    GT_TRY(gt_opencl_check_alive());
    cl_int result;
    cl_mem buffer =
        gt_cl.clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, (size_t)bytes, NULL, &result);
    GT_TRY(gt_opencl_check(result, "clCreateBuffer"));
    void *memory =
        gt_cl.clEnqueueMapBuffer(device->stream, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                 (size_t)bytes, 0, NULL, NULL, &result);
    if (result == CL_SUCCESS)
        *pinned = (gt_pinned){memory, buffer};
    else
        CL_CLEAN_UP(clReleaseMemObject, buffer);
    return gt_opencl_check(result, "clEnqueueMapBuffer");
}

static void unpin(gt_device *device, gt_pinned *pinned) {
    CL_CLEAN_UP(clEnqueueUnmapMemObject, device->stream, pinned->handle, pinned->memory, 0, NULL,
                NULL);
    CL_CLEAN_UP(clReleaseMemObject, pinned->handle);
}

static int64_t buffer_size(void *handle) {
    size_t size = 0;
    (void)CL_CALL(clGetMemObjectInfo, handle, CL_MEM_SIZE, sizeof size, &size, NULL);
    return (int64_t)size;
}

/* A driver may work in the very memory that was given with CL_MEM_USE_HOST_PTR. */
static uintptr_t buffer_address(void *handle) {
    void *start = NULL;
    (void)CL_CALL(clGetMemObjectInfo, handle, CL_MEM_HOST_PTR, sizeof start, &start, NULL);
    return (uintptr_t)start;
}

static gt_status upload(gt_device *device, gputune_buffer to, const void *from, int64_t bytes) {
    return CL_CALL(clEnqueueWriteBuffer, device->stream, to.handle, CL_TRUE,
                   (size_t)to.offset_bytes, (size_t)bytes, from, 0, NULL, NULL);
}

static gt_status download(gt_device *device, void *to, gputune_buffer from, int64_t bytes) {
    return CL_CALL(clEnqueueReadBuffer, device->stream, from.handle, CL_TRUE,
                   (size_t)from.offset_bytes, (size_t)bytes, to, 0, NULL, NULL);
}

static gt_status copy(gt_device *device, gputune_buffer to, gputune_buffer from, int64_t bytes) {
    return CL_CALL(clEnqueueCopyBuffer, device->stream, from.handle, to.handle,
                   (size_t)from.offset_bytes, (size_t)to.offset_bytes, (size_t)bytes, 0, NULL,
                   NULL);
}

static gt_status wait_for_queue(gt_device *device) {
    return CL_CALL(clFinish, device->stream);
}

static gt_status fill(gt_device *device, gputune_buffer to, uint32_t word, int64_t bytes) {
    return CL_CALL(clEnqueueFillBuffer, device->stream, to.handle, &word, sizeof word,
                   (size_t)to.offset_bytes, (size_t)bytes, 0, NULL, NULL);
}

/* By the host's clock, which unlike events needs no profiling queue and counts the gaps between
 * launches. Callers repeat the work until the cost of waiting is lost in it. */
static gt_status time_work(gt_device *device, gt_enqueue enqueue, void *closure, int repetitions,
                           double *seconds, int samples) {
    GT_TRY(CL_CALL(clFinish, device->stream));
    for (int sample = 0; sample < samples; sample++) {
        double start = gt_now();
        for (int i = 0; i < repetitions; i++)
            GT_TRY(enqueue(closure, i, device->stream));
        GT_TRY(CL_CALL(clFinish, device->stream));
        seconds[sample] = gt_now() - start;
    }
    return GT_OK;
}

const gt_backend gt_opencl = {
    .name = "opencl",
    .list = gt_opencl_list,
    .name_compiler = name_compiler,
    .open = open_device,
    .adopt = adopt,
    .close = close_device,
    .open_beside = open_beside,
    .compile = gt_opencl_compile,
    .load = gt_opencl_load,
    .unload = gt_opencl_unload,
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
    .view = make_view,
    .pin = pin,
    .unpin = unpin,
    .buffer_size = buffer_size,
    .buffer_address = buffer_address,
    .upload = upload,
    .download = download,
    .copy = copy,
    .fill = fill,
    .wait = wait_for_queue,
    .time = time_work,
};
