/* Devices, which are all alike, and their contexts. */
#include "driver.h"

#include <stdio.h>
#include <string.h>

enum { MOST_CONTEXTS = 256, STACK_DEPTH = 32, UUID_BYTES = 16, CACHE_BYTES = 1 << 18 };

/* The first MOST_DEVICES are the primary ones. */
static context contexts[MOST_CONTEXTS];
static int context_count = MOST_DEVICES;
static _Thread_local context *stack[STACK_DEPTH];
static _Thread_local int depth;

int device_count(void) {
    long count = number_setting("FAKE_CUDA_DEVICES", 1);
    return count < MOST_DEVICES ? (int)count : MOST_DEVICES;
}

int device_arch(void) {
    return (int)number_setting("FAKE_CUDA_ARCH", 90);
}

size_t device_memory(void) {
    return (size_t)number_setting("FAKE_CUDA_MEMORY", 4L << 30);
}

int device_shared_bytes(void) {
    int arch = device_arch();
    int kibibytes = arch < 80 ? 64 : arch == 80 ? 163 : arch == 90 || arch == 100 ? 227 : 99;
    return kibibytes << 10;
}

context *current_context(void) {
    return depth > 0 ? stack[depth - 1] : NULL;
}

long count_retains(void) {
    long count = 0;
    for (int i = 0; i < context_count; i++)
        count += contexts[i].retained;
    return count;
}

static int check_device(int device, const void *result) {
    REQUIRE(device >= 0 && device < device_count(), INVALID_DEVICE);
    return result ? 0 : INVALID_VALUE;
}

int cuDeviceGetCount(int *count) {
    ENTER(NEEDS_INIT);
    TRY(check_device(0, count));
    *count = device_count();
    return 0;
}

int cuDeviceGet(int *device, int ordinal) {
    ENTER(NEEDS_INIT);
    TRY(check_device(ordinal, device));
    *device = ordinal;
    return 0;
}

int cuDeviceGetName(char *name, int size, int device) {
    ENTER(NEEDS_INIT);
    TRY(check_device(device, name));
    REQUIRE(size > 0, INVALID_VALUE);
    snprintf(name, size, "%s", text_setting("FAKE_CUDA_NAME", "Fake GPU"));
    return 0;
}

int cuDeviceGetUuid_v2(unsigned char *uuid, int device) {
    ENTER(NEEDS_INIT);
    TRY(check_device(device, uuid));
    memset(uuid, 0xFA, UUID_BYTES);
    uuid[UUID_BYTES - 1] = (unsigned char)device;
    return 0;
}

static int attribute(int which) {
    switch (which) {
    case CU_DEVICE_MAX_THREADS_PER_BLOCK:
        return MOST_BLOCK_THREADS;
    case CU_DEVICE_MULTIPROCESSOR_COUNT:
        return (int)number_setting("FAKE_CUDA_MULTIPROCESSORS", 4);
    case CU_DEVICE_L2_CACHE_SIZE:
        return CACHE_BYTES;
    case CU_DEVICE_COMPUTE_CAPABILITY_MAJOR:
        return device_arch() / 10;
    case CU_DEVICE_COMPUTE_CAPABILITY_MINOR:
        return device_arch() % 10;
    case CU_DEVICE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        return device_shared_bytes();
    default:
        return -1;
    }
}

int cuDeviceGetAttribute(int *value, int which, int device) {
    ENTER(NEEDS_INIT);
    TRY(check_device(device, value));
    REQUIRE(attribute(which) >= 0, INVALID_VALUE);
    *value = attribute(which);
    return 0;
}

int cuDeviceTotalMem_v2(size_t *bytes, int device) {
    ENTER(NEEDS_INIT);
    TRY(check_device(device, bytes));
    *bytes = device_memory();
    return 0;
}

int cuDevicePrimaryCtxRetain(void **handle, int device) {
    ENTER(NEEDS_INIT);
    TRY(check_device(device, handle));
    contexts[device].device = device;
    contexts[device].retained++;
    *handle = &contexts[device];
    return 0;
}

static int release(context *old) {
    REQUIRE(old && old->retained > 0, INVALID_CONTEXT);
    if (--old->retained == 0)
        destroy_objects_of(old);
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
    ENTER(NEEDS_INIT);
    TRY(check_device(device, contexts));
    return release(&contexts[device]);
}

static bool is_context(const void *handle, int first) {
    for (int i = first; i < context_count; i++)
        if (handle == &contexts[i])
            return true;
    return false;
}

int cuCtxCreate_v2(void **handle, unsigned flags, int device) {
    ENTER(NEEDS_INIT);
    (void)flags;
    TRY(check_device(device, handle));
    REQUIRE(context_count < MOST_CONTEXTS && depth < STACK_DEPTH, CU_ERROR_OUT_OF_MEMORY);
    contexts[context_count] = (context){device, 1};
    *handle = stack[depth++] = &contexts[context_count++];
    return 0;
}

int cuCtxDestroy_v2(void *handle) {
    ENTER(NEEDS_INIT);
    REQUIRE(is_context(handle, MOST_DEVICES), INVALID_CONTEXT);
    depth -= current_context() == handle;
    return release(handle);
}

int cuCtxGetCurrent(void **handle) {
    ENTER(NEEDS_INIT);
    REQUIRE(handle, INVALID_VALUE);
    *handle = current_context();
    return 0;
}

int cuCtxGetDevice(int *device) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(device, INVALID_VALUE);
    *device = current_context()->device;
    return 0;
}

int cuCtxPushCurrent_v2(void *handle) {
    ENTER(NEEDS_INIT);
    REQUIRE(is_context(handle, 0), INVALID_CONTEXT);
    REQUIRE(depth < STACK_DEPTH, CU_ERROR_OUT_OF_MEMORY);
    stack[depth++] = handle;
    return 0;
}

int cuCtxPopCurrent_v2(void **handle) {
    ENTER(NEEDS_INIT);
    REQUIRE(depth > 0, INVALID_CONTEXT);
    depth--;
    if (handle)
        *handle = stack[depth];
    return 0;
}
