/* Bytes in memory that grow as they are added to. */
#ifndef GT_BUFFER_H
#define GT_BUFFER_H

#include "status.h"

#include <stddef.h>
#include <stdint.h>

/* Zeroed, it is empty. */
typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} gt_buffer;

/* Makes room for `capacity` bytes in all. */
gt_status gt_buffer_reserve(gt_buffer *buffer, size_t capacity);

gt_status gt_buffer_append(gt_buffer *buffer, const void *bytes, size_t size);

void gt_buffer_free(gt_buffer *buffer);

#endif
