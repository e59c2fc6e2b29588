/* Moving operands between views in host memory and dense buffers on the device. */
#ifndef GT_TRANSFER_H
#define GT_TRANSFER_H

#include "context.h"

/* Device buffers and pinned memory, both slow to get, so a context keeps one set between calls. */
typedef struct gt_transfer {
    gputune_context *context;
    gputune_buffer buffers[GT_MAX_OPERANDS];
    gt_pinned pinned;
} gt_transfer;

typedef enum { GT_TO_DEVICE, GT_TO_HOST } gt_direction;

/* The context's set, or a new one while another thread has that. NULL without memory. */
gt_transfer *gt_transfer_borrow(gputune_context *context);
void gt_transfer_give_back(gt_transfer *transfer);
void gt_transfer_free(gt_transfer *transfer);

/* Makes an operand's buffer at least this large. */
gt_status gt_transfer_reserve(gt_transfer *transfer, int operand, int64_t bytes);

/* Returns when the data has arrived. */
gt_status gt_transfer_move(gt_transfer *transfer, gt_direction way, const gt_problem *problem,
                           int operand, void *host);

#endif
