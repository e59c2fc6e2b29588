/* The caller's device memory: checking what it passes, and keeping what it asks us to allocate. */
#ifndef GT_BUFFERS_H
#define GT_BUFFERS_H

#include "context.h"

/* What decides a buffer's alignment. */
static inline uintptr_t gt_buffer_position(const gt_device *device, const gputune_buffer *buffer) {
    return device->backend->buffer_address(buffer->handle) + (uintptr_t)buffer->offset_bytes;
}

/* The whole buffer's, as the caller or the driver tells it; 0 if neither does. */
int64_t gt_buffer_size(const gt_device *device, const gputune_buffer *buffer);

/* That the buffer is aligned and, if its size is known, holds `bytes`. `name` is for the message.
 */
gt_status gt_buffer_check(const gt_device *device, const gputune_buffer *buffer, const char *name,
                          int64_t bytes, int alignment);

/* Memory that lasts until it is freed, or the context ends. */
gt_status gt_allocate_for_caller(gputune_context *context, int64_t bytes, gputune_buffer *buffer);

/* Refuses what the context did not allocate, or has freed. */
gt_status gt_free_for_caller(gputune_context *context, void *handle);
void gt_free_allocations(gputune_context *context);

#endif
