/* Allocations, copies and fills. Device memory is host memory between guards. */
#include "driver.h"

#include <string.h>

enum { ALIGNMENT = 256 };

typedef struct {
    object base;
    guarded memory;
} allocation;

static const guarded *memory_of(const object *one) {
    return &((const allocation *)one)->memory;
}

static bool is_within(object_kind kind, const void *start, size_t bytes) {
    const context *owner = current_context();
    for (const object *one = objects[kind]; one; one = one->next) {
        size_t offset = (uintptr_t)start - (uintptr_t)memory_of(one)->start;
        if (offset < memory_of(one)->bytes)
            return one->owner == owner && bytes <= memory_of(one)->bytes - offset;
    }
    return false;
}

bool is_allocated(const void *start, size_t bytes) {
    return is_within(ALLOCATION, start, bytes) || is_within(PINNED, start, bytes);
}

bool allocations_are_intact(void) {
    for (const object *one = objects[ALLOCATION]; one; one = one->next)
        if (!guarded_is_intact(memory_of(one)))
            return false;
    return true;
}

static size_t bytes_on(int device) {
    size_t bytes = 0;
    for (const object *one = objects[ALLOCATION]; one; one = one->next)
        if (one->owner->device == device)
            bytes += memory_of(one)->bytes;
    return bytes;
}

long allocated_bytes(void) {
    size_t bytes = 0;
    for (int device = 0; device < MOST_DEVICES; device++)
        bytes += bytes_on(device);
    return (long)bytes;
}

static void unmap(object *self) {
    guarded_destroy(&((allocation *)self)->memory);
}

static int allocate(object_kind kind, void **start, size_t bytes, size_t taken) {
    REQUIRE(start && bytes > 0, INVALID_VALUE);
    TRY(check_unsafe_call());
    guarded memory;
    REQUIRE(bytes <= device_memory() && taken <= device_memory() - bytes &&
                guarded_create(&memory, bytes, ALIGNMENT),
            CU_ERROR_OUT_OF_MEMORY);
    allocation *made = create_object(kind, sizeof *made, unmap);
    made->memory = memory;
    *start = memory.start;
    return 0;
}

static int release(object_kind kind, const void *start) {
    TRY(check_unsafe_call());
    for (object *one = objects[kind]; one; one = one->next)
        if (memory_of(one)->start == start && one->owner == current_context())
            return destroy_handle(kind, one);
    return start ? INVALID_VALUE : 0;
}

int cuMemAlloc_v2(void **start, size_t bytes) {
    ENTER(NEEDS_CONTEXT);
    return allocate(ALLOCATION, start, bytes, bytes_on(current_context()->device));
}

int cuMemFree_v2(void *start) {
    ENTER(NEEDS_CONTEXT);
    return release(ALLOCATION, start);
}

int cuMemAllocHost_v2(void **start, size_t bytes) {
    ENTER(NEEDS_CONTEXT);
    return allocate(PINNED, start, bytes, 0);
}

int cuMemFreeHost(void *start) {
    ENTER(NEEDS_CONTEXT);
    return release(PINNED, start);
}

static void run_copy(const work *item) {
    if (item->memory.bytes > 0)
        memmove(item->memory.to, item->memory.from, item->memory.bytes);
}

static void run_fill(const work *item) {
    unsigned *words = item->memory.to;
    for (size_t i = 0; i < item->memory.bytes / sizeof *words; i++)
        words[i] = item->memory.word;
}

static int copy(void *to, const void *from, size_t bytes, bool is_valid, void *stream) {
    REQUIRE(bytes == 0 || (is_valid && to && from), INVALID_VALUE);
    return submit(stream, &(work){run_copy, .memory = {to, from, bytes, 0}});
}

int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes, void *stream) {
    ENTER(NEEDS_CONTEXT);
    return copy(to, from, bytes, is_allocated(to, bytes), stream);
}

int cuMemcpyDtoHAsync_v2(void *to, void *from, size_t bytes, void *stream) {
    ENTER(NEEDS_CONTEXT);
    return copy(to, from, bytes, is_allocated(from, bytes), stream);
}

int cuMemcpyDtoDAsync_v2(void *to, void *from, size_t bytes, void *stream) {
    ENTER(NEEDS_CONTEXT);
    return copy(to, from, bytes,
                (is_allocated(to, bytes) || bytes <= symbol_bytes(to)) && is_allocated(from, bytes),
                stream);
}

int cuMemsetD32Async(void *to, unsigned word, size_t count, void *stream) {
    ENTER(NEEDS_CONTEXT);
    size_t bytes = count * sizeof word;
    REQUIRE((uintptr_t)to % sizeof word == 0 && (count == 0 || is_allocated(to, bytes)),
            INVALID_VALUE);
    return submit(stream, &(work){run_fill, .memory = {to, NULL, bytes, word}});
}
