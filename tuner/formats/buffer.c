#include "buffer.h"

#include <stdlib.h>
#include <string.h>

gt_status gt_buffer_reserve(gt_buffer *buffer, size_t capacity) {
    if (capacity <= buffer->capacity)
        return GT_OK;
    if (capacity < 2 * buffer->capacity)
        capacity = 2 * buffer->capacity;
    uint8_t *bytes = realloc(buffer->bytes, capacity);
    if (!bytes)
        return gt_out_of_memory();
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return GT_OK;
}

gt_status gt_buffer_append(gt_buffer *buffer, const void *bytes, size_t size) {
    if (size == 0)
        return GT_OK;
    GT_TRY(gt_buffer_reserve(buffer, buffer->size + size));
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
    return GT_OK;
}

void gt_buffer_free(gt_buffer *buffer) {
    free(buffer->bytes);
    *buffer = (gt_buffer){0};
}
