/* A driver moves ordinary memory through pinned memory of its own, at the speed of one core's
 * memcpy, which is a fraction of the bus's. So large operands go in chunks through our own, on
 * several threads: while one chunk is on the bus, the next are being copied. */
#include "transfer.h"

#include "os.h"
#include "threads.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 2 << 20,
    COPY_THREADS = 8,
    LEAST_PINNED_BYTES = 4 * CHUNK_BYTES,
    MOST_KEPT_BYTES = 256 << 20 /* of each buffer, between calls */
};

gt_transfer *gt_transfer_borrow(gputune_context *context) {
    gt_transfer *transfer = atomic_exchange(&context->spare_transfer, NULL);
    if (!transfer && (transfer = calloc(1, sizeof *transfer)))
        transfer->context = context;
    return transfer;
}

void gt_transfer_give_back(gt_transfer *transfer) {
    if (!transfer)
        return;
    for (int i = 0; i < GT_MAX_OPERANDS; i++)
        if (transfer->buffers[i].size_bytes > MOST_KEPT_BYTES)
            gt_device_release(&transfer->context->device, &transfer->buffers[i]);
    gt_transfer_free(atomic_exchange(&transfer->context->spare_transfer, transfer));
}

void gt_transfer_free(gt_transfer *transfer) {
    if (!transfer)
        return;
    gt_device *device = &transfer->context->device;
    for (int i = 0; i < GT_MAX_OPERANDS; i++)
        gt_device_release(device, &transfer->buffers[i]);
    if (transfer->pinned.memory)
        device->backend->unpin(device, &transfer->pinned);
    free(transfer);
}

gt_status gt_transfer_reserve(gt_transfer *transfer, int operand, int64_t bytes) {
    gputune_buffer *buffer = &transfer->buffers[operand];
    if (buffer->size_bytes >= bytes)
        return GT_OK;
    gt_device_release(&transfer->context->device, buffer);
    return gt_device_allocate(&transfer->context->device, bytes, buffer);
}

typedef struct {
    gt_device *device;
    gt_direction way;
    gt_operand view;
    int element_bytes;
    int64_t bytes;
    char *host;
    gputune_buffer buffer;
    char *staging; /* a chunk for each share */
} movement;

static gt_status cross_bus(const movement *job, void *host, int64_t offset, int64_t bytes) {
    gt_device *device = job->device;
    gputune_buffer buffer = gt_buffer_at(job->buffer, offset);
    return job->way == GT_TO_DEVICE ? device->backend->upload(device, buffer, host, bytes)
                                    : device->backend->download(device, host, buffer, bytes);
}

/* Copies bytes [from, to) of the dense operand between their places in the view and a chunk. */
static void stage(const movement *job, char *chunk, int64_t from, int64_t to) {
    int64_t row_bytes = job->view.extent[3] * job->element_bytes;
    while (from < to) {
        int64_t at[4];
        int64_t within = from % row_bytes;
        int64_t bytes = gt_min(row_bytes - within, to - from);
        char *place = job->host +
                      gt_operand_row(&job->view, from / row_bytes, at) * job->element_bytes +
                      within;
        if (job->way == GT_TO_DEVICE)
            memcpy(chunk, place, (size_t)bytes);
        else
            memcpy(place, chunk, (size_t)bytes);
        chunk += bytes;
        from += bytes;
    }
}

static gt_status move_chunks(void *closure, int part, int parts) {
    const movement *job = closure;
    char *chunk = job->staging + (size_t)part * CHUNK_BYTES;
    for (int64_t from = part * CHUNK_BYTES; from < job->bytes; from += parts * CHUNK_BYTES) {
        int64_t to = gt_min(from + CHUNK_BYTES, job->bytes);
        if (job->way == GT_TO_DEVICE)
            stage(job, chunk, from, to);
        GT_TRY(cross_bus(job, chunk, from, to - from));
        if (job->way == GT_TO_HOST)
            stage(job, chunk, from, to);
    }
    return GT_OK;
}

/* Pinned memory is a limited resource, and going without it costs only speed. One core gains
 * nothing by it, since it cannot copy one chunk while it waits for another. */
static bool has_pinned_memory(gt_transfer *transfer) {
    gt_device *device = &transfer->context->device;
    if (device->info.caps.is_cpu || transfer->context->no_pinning || gt_core_count() == 1)
        return false;
    return transfer->pinned.memory ||
           device->backend->pin(device, COPY_THREADS * CHUNK_BYTES, &transfer->pinned) == GT_OK;
}

gt_status gt_transfer_move(gt_transfer *transfer, gt_direction way, const gt_problem *problem,
                           int operand, void *host) {
    const gt_operand *view = &problem->operand[operand];
    int64_t count = gt_operand_elements(view);
    bool dense = gt_operand_is_dense(view);
    movement job = {.device = &transfer->context->device,
                    .way = way,
                    .view = dense ? (gt_operand){.extent = {1, 1, 1, count}} : *view,
                    .element_bytes = gt_dtype_bytes(view->dtype),
                    .bytes = count * gt_dtype_bytes(view->dtype),
                    .host = host,
                    .buffer = transfer->buffers[operand]};
    if (job.bytes >= LEAST_PINNED_BYTES && has_pinned_memory(transfer)) {
        job.staging = transfer->pinned.memory;
        int64_t threads = gt_min(gt_min(COPY_THREADS, gt_core_count()), job.bytes / CHUNK_BYTES);
        return gt_run_shares(move_chunks, &job, (int)threads);
    }
    if (dense)
        return cross_bus(&job, host, 0, job.bytes);
    job.staging = malloc((size_t)gt_min(job.bytes, CHUNK_BYTES));
    gt_status status = job.staging ? move_chunks(&job, 0, 1) : gt_out_of_memory();
    free(job.staging);
    return status;
}
