/* Finding and opening devices, across the backends. */
#ifndef GT_DEVICE_H
#define GT_DEVICE_H

#include "backend.h"

enum { GT_MAX_DEVICES = 64, GT_BACKEND_COUNT = 2 };

/* In the order that device indices count through them. */
extern const gt_backend *const gt_backends[GT_BACKEND_COUNT];

/* `name` is as for gputune_open. */
gt_status gt_device_find(const char *name, gt_device_info *info);

/* A device that is described but not open: enough to look things up, and for CUDA to compile. */
void gt_device_init(gt_device *device, const gt_device_info *info);

/* Refuses work in a child that was forked after a driver started. */
gt_status gt_check_not_forked(void);

/* Allocates at least one byte, with a message that gives the size if it cannot. */
gt_status gt_device_allocate(gt_device *device, int64_t bytes, gputune_buffer *buffer);

/* Safe on a zeroed buffer, which it leaves. */
void gt_device_release(gt_device *device, gputune_buffer *buffer);

static inline gputune_buffer gt_buffer_at(gputune_buffer buffer, int64_t offset) {
    buffer.offset_bytes += offset;
    return buffer;
}

#endif
