/* Device memory, for callers without a vendor's header. */
#include "api.h"

#include "buffers.h"
#include "transfer.h"

gputune_status gputune_buffer_allocate(gputune_context *context, int64_t bytes,
                                       gputune_buffer *buffer) {
    API_REQUIRE(buffer);
    *buffer = (gputune_buffer){0};
    API_REQUIRE(context);
    API_TRY(gt_check_not_forked());
    if (bytes < 0)
        return API_FAIL(GT_INVALID, "bytes is %" PRId64 ", but must not be negative", bytes);
    return gt_api_status(gt_allocate_for_caller(context, bytes, buffer));
}

gputune_status gputune_buffer_free(gputune_context *context, gputune_buffer buffer) {
    API_REQUIRE(context);
    API_TRY(gt_check_not_forked());
    return buffer.handle ? gt_api_status(gt_free_for_caller(context, buffer.handle)) : GPUTUNE_OK;
}

/* A copy of the context's device that works on the stream. */
static gt_status device_to_wait_on(gputune_context *context, void *stream, gt_device *device) {
    GT_TRY(gt_check_not_forked());
    *device = context->device;
    device->stream = stream ? stream : device->stream;
    bool capturing;
    GT_TRY(device->backend->check_stream(&context->device, device->stream, &capturing));
    return capturing ? gt_fail(GT_UNSUPPORTED, "the stream is being captured, and waiting for it "
                                               "would spoil its graph")
                     : GT_OK;
}

static gt_status copy(gputune_context *context, gt_direction way, gputune_buffer buffer, void *host,
                      int64_t bytes, void *stream) {
    gt_device device;
    GT_TRY(device_to_wait_on(context, stream, &device));
    if (bytes < 0)
        return gt_fail(GT_INVALID, "bytes is %" PRId64 ", but must not be negative", bytes);
    if (bytes == 0)
        return GT_OK;
    if (!host)
        return gt_fail(GT_INVALID, "the host memory is NULL");
    GT_TRY(gt_buffer_check(&device, &buffer, "the copy", bytes, 1));
    return way == GT_TO_DEVICE ? device.backend->upload(&device, buffer, host, bytes)
                               : device.backend->download(&device, host, buffer, bytes);
}

gputune_status gputune_buffer_write(gputune_context *context, gputune_buffer to, const void *from,
                                    int64_t bytes, void *stream) {
    API_REQUIRE(context);
    return gt_api_status(copy(context, GT_TO_DEVICE, to, (void *)from, bytes, stream));
}

gputune_status gputune_buffer_read(gputune_context *context, void *to, gputune_buffer from,
                                   int64_t bytes, void *stream) {
    API_REQUIRE(context);
    return gt_api_status(copy(context, GT_TO_HOST, from, to, bytes, stream));
}

gputune_status gputune_wait(gputune_context *context, void *stream) {
    API_REQUIRE(context);
    gt_device device;
    API_TRY(device_to_wait_on(context, stream, &device));
    return gt_api_status(device.backend->wait(&device));
}
