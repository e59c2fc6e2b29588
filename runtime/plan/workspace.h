/* The one workspace that a context's plans share, so that many plans hold what the largest needs.
 * It changes size when plans come and go, never when they run. */
#ifndef GT_WORKSPACE_H
#define GT_WORKSPACE_H

#include "device.h"

#include <pthread.h>
#include <sys/queue.h>

/* What one plan needs. All zeros is no claim. */
typedef struct gt_workspace_need {
    LIST_ENTRY(gt_workspace_need) link;
    int64_t bytes;
} gt_workspace_need;

typedef struct {
    pthread_mutex_t sizing; /* over `claims` and resizing, which may be slow */
    LIST_HEAD(, gt_workspace_need) claims;

    pthread_mutex_t in_use; /* over the rest, while a run is enqueued */
    gputune_buffer buffer;
    void *last_use; /* an event after the latest run */
} gt_workspace;

void gt_workspace_init(gt_workspace *workspace);

/* No claim may be left. */
void gt_workspace_destroy(gt_workspace *workspace);

/* Keeps the workspace at least this large until the claim is dropped. */
gt_status gt_workspace_claim(gt_workspace *workspace, gt_device *device, int64_t bytes,
                             gt_workspace_need *claim);
void gt_workspace_drop(gt_workspace *workspace, gt_device *device, gt_workspace_need *claim);

/* Work that is enqueued on the stream between these two has the buffer to itself: on the device,
 * it waits for the work that had it before, whatever its stream. Only a successful `begin` is
 * ended. */
gt_status gt_workspace_begin(gt_workspace *workspace, gt_device *device, void *stream,
                             gputune_buffer *buffer);
gt_status gt_workspace_end(gt_workspace *workspace, gt_device *device, void *stream);

#endif
