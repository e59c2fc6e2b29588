#include "buffers.h"

#include <stdlib.h>

typedef struct gt_allocation {
    struct gt_allocation *next;
    gputune_buffer buffer;
} gt_allocation;

int64_t gt_buffer_size(const gt_device *device, const gputune_buffer *buffer) {
    int64_t size = device->backend->buffer_size(buffer->handle);
    return size == 0 || (buffer->size_bytes > 0 && buffer->size_bytes < size) ? buffer->size_bytes
                                                                              : size;
}

gt_status gt_buffer_check(const gt_device *device, const gputune_buffer *buffer, const char *name,
                          int64_t bytes, int alignment) {
    if (!buffer->handle)
        return gt_fail(GT_INVALID, "%s is a null buffer", name);
    if (buffer->offset_bytes < 0 || buffer->size_bytes < 0)
        return gt_fail(GT_INVALID,
                       "%s has offset %" PRId64 " and size %" PRId64 ", which must not be negative",
                       name, buffer->offset_bytes, buffer->size_bytes);
    if (gt_buffer_position(device, buffer) % alignment != 0)
        return gt_fail(GT_INVALID, "%s at offset %" PRId64 " is not aligned to %d bytes", name,
                       buffer->offset_bytes, alignment);
    int64_t size = gt_buffer_size(device, buffer);
    if (size > 0 && bytes > size - buffer->offset_bytes)
        return gt_fail(GT_INVALID,
                       "%s needs %" PRId64 " bytes from offset %" PRId64
                       ", but its buffer has %" PRId64,
                       name, bytes, buffer->offset_bytes, size);
    return GT_OK;
}

gt_status gt_allocate_for_caller(gputune_context *context, int64_t bytes, gputune_buffer *buffer) {
    gt_allocation *added = malloc(sizeof *added);
    gt_status status =
        added ? gt_device_allocate(&context->device, bytes, &added->buffer) : gt_out_of_memory();
    if (status != GT_OK) {
        free(added);
        return status;
    }
    /* A size of 0 would say that it is unknown, and so let any access pass. */
    added->buffer.size_bytes = gt_max(1, bytes);
    *buffer = added->buffer;
    pthread_mutex_lock(&context->lock);
    added->next = context->allocations;
    context->allocations = added;
    pthread_mutex_unlock(&context->lock);
    return GT_OK;
}

gt_status gt_free_for_caller(gputune_context *context, void *handle) {
    pthread_mutex_lock(&context->lock);
    gt_allocation **link = &context->allocations;
    while (*link && (*link)->buffer.handle != handle)
        link = &(*link)->next;
    gt_allocation *found = *link;
    if (found)
        *link = found->next;
    pthread_mutex_unlock(&context->lock);
    if (!found)
        return gt_fail(GT_INVALID, "the buffer %p is not one that this context holds", handle);
    gt_device_release(&context->device, &found->buffer);
    free(found);
    return GT_OK;
}

void gt_free_allocations(gputune_context *context) {
    while (context->allocations) {
        gt_allocation *first = context->allocations;
        context->allocations = first->next;
        gt_device_release(&context->device, &first->buffer);
        free(first);
    }
}
