/* Every device of every backend, in the order of their indices. */
#ifndef GT_DEVICE_LIST_H
#define GT_DEVICE_LIST_H

#include "device.h"

typedef struct {
    gt_device device; /* described, but not open */
} gt_listed_device;

struct gputune_devices {
    int count;
    gt_listed_device at[GT_BACKEND_COUNT * GT_MAX_DEVICES];
    char absent[GT_BACKEND_COUNT][GT_MESSAGE_SIZE]; /* why a backend has none, or "" */
};

/* The list is to be freed. */
gt_status gt_list_devices(gputune_devices **list);

#endif
