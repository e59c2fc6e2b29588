#include "device_list.h"

#include "stack.h"

#include <stdio.h>
#include <stdlib.h>

static gt_status fill_list(void *closure) {
    gputune_devices *list = closure;
    for (int b = 0; b < GT_BACKEND_COUNT; b++) {
        gt_device_info infos[GT_MAX_DEVICES];
        int count = 0;
        if (gt_backends[b]->list(infos, GT_MAX_DEVICES, &count) != GT_OK) {
            snprintf(list->absent[b], sizeof list->absent[b], "%s", gt_message());
            continue;
        }
        for (int i = 0; i < count; i++) {
            gt_listed_device *added = &list->at[list->count++];
            gt_device_init(&added->device, &infos[i]);
        }
    }
    return GT_OK;
}

gt_status gt_list_devices(gputune_devices **list) {
    GT_TRY(gt_check_not_forked());
    gputune_devices *made = calloc(1, sizeof *made);
    gt_status status = made ? gt_on_large_stack(fill_list, made) : gt_out_of_memory();
    if (status == GT_OK)
        *list = made;
    else
        free(made);
    return status;
}
