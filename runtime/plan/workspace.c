#include "workspace.h"

void gt_workspace_init(gt_workspace *workspace) {
    *workspace = (gt_workspace){0};
    pthread_mutex_init(&workspace->sizing, NULL);
    pthread_mutex_init(&workspace->in_use, NULL);
}

void gt_workspace_destroy(gt_workspace *workspace) {
    pthread_mutex_destroy(&workspace->sizing);
    pthread_mutex_destroy(&workspace->in_use);
}

/* Other threads go on running plans meanwhile. Drivers keep the old buffer until the work that was
 * enqueued on it has ended. */
static gt_status resize(gt_workspace *workspace, gt_device *device, int64_t bytes) {
    gputune_buffer fresh = {0};
    if (bytes > 0)
        GT_TRY(gt_device_allocate(device, bytes, &fresh));
    pthread_mutex_lock(&workspace->in_use);
    gputune_buffer old = workspace->buffer;
    workspace->buffer = fresh;
    pthread_mutex_unlock(&workspace->in_use);
    gt_device_release(device, &old);
    return GT_OK;
}

static gt_status make_room(gt_workspace *workspace, gt_device *device, int64_t bytes) {
    if (LIST_EMPTY(&workspace->claims))
        GT_TRY(device->backend->create_event(device, &workspace->last_use));
    return bytes > workspace->buffer.size_bytes ? resize(workspace, device, bytes) : GT_OK;
}

/* With no claim left, no run can be under way on the host. */
static void release_event_if_unclaimed(gt_workspace *workspace, gt_device *device) {
    if (!LIST_EMPTY(&workspace->claims) || !workspace->last_use)
        return;
    device->backend->release_event(device, workspace->last_use);
    workspace->last_use = NULL;
}

gt_status gt_workspace_claim(gt_workspace *workspace, gt_device *device, int64_t bytes,
                             gt_workspace_need *claim) {
    if (bytes == 0)
        return GT_OK;
    pthread_mutex_lock(&workspace->sizing);
    gt_status status = make_room(workspace, device, bytes);
    if (status == GT_OK) {
        claim->bytes = bytes;
        LIST_INSERT_HEAD(&workspace->claims, claim, link);
    }
    release_event_if_unclaimed(workspace, device);
    pthread_mutex_unlock(&workspace->sizing);
    return status;
}

void gt_workspace_drop(gt_workspace *workspace, gt_device *device, gt_workspace_need *claim) {
    if (claim->bytes == 0)
        return;
    pthread_mutex_lock(&workspace->sizing);
    LIST_REMOVE(claim, link);
    claim->bytes = 0;
    int64_t largest = 0;
    for (gt_workspace_need *other = LIST_FIRST(&workspace->claims); other;
         other = LIST_NEXT(other, link))
        largest = gt_max(largest, other->bytes);
    /* Freeing waits for the device, so it must gain much. If it fails, the old buffer serves. */
    if (largest <= workspace->buffer.size_bytes / 2)
        resize(workspace, device, largest);
    release_event_if_unclaimed(workspace, device);
    pthread_mutex_unlock(&workspace->sizing);
}

gt_status gt_workspace_begin(gt_workspace *workspace, gt_device *device, void *stream,
                             gputune_buffer *buffer) {
    pthread_mutex_lock(&workspace->in_use);
    *buffer = workspace->buffer;
    gt_status status = device->backend->await(device, stream, workspace->last_use);
    if (status != GT_OK)
        pthread_mutex_unlock(&workspace->in_use);
    return status;
}

gt_status gt_workspace_end(gt_workspace *workspace, gt_device *device, void *stream) {
    gt_status status = device->backend->mark(device, stream, &workspace->last_use);
    pthread_mutex_unlock(&workspace->in_use);
    return status;
}
