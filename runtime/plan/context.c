#include "context.h"

#include "buffers.h"
#include "modules.h"
#include "stack.h"
#include "transfer.h"

#include <stdlib.h>

/* Either `info`, or a backend and what to adopt, or a lender. */
typedef struct {
    gputune_context **context;
    const gt_paths *paths;
    const gt_device_info *info;
    const gt_backend *backend;
    void *native;
    gputune_context *lender;
} opening;

static gt_status open_device(gt_device *device, const opening *how) {
    if (how->lender) {
        *device = how->lender->device;
        device->adopted = false;
        return device->backend->open_beside(device);
    }
    if (how->info) {
        gt_device_init(device, how->info);
        return device->backend->open(device);
    }
    device->adopted = true;
    GT_TRY(how->backend->adopt(device, how->native));
    gt_device_info info = device->info;
    gt_device_init(device, &info);
    return GT_OK;
}

static gt_status open_context(void *closure) {
    const opening *how = closure;
    gputune_context *made = calloc(1, sizeof *made);
    if (!made)
        return gt_out_of_memory();
    gt_status status = open_device(&made->device, how);
    if (status != GT_OK) {
        free(made);
        return status;
    }
    made->paths = *how->paths;
    made->lender = how->lender;
    made->holders = 1;
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->module_ended, NULL);
    gt_memo_init(&made->memo, &made->device, &made->paths);
    gt_workspace_init(&made->workspace);
    *how->context = made;
    return GT_OK;
}

gt_status gt_context_open(gputune_context **context, const gt_device_info *info,
                          const gt_paths *paths) {
    return gt_on_large_stack(open_context, &(opening){context, paths, .info = info});
}

gt_status gt_context_adopt(gputune_context **context, const gt_backend *backend, void *native,
                           const gt_paths *paths) {
    GT_TRY(gt_check_not_forked());
    return gt_on_large_stack(open_context,
                             &(opening){context, paths, .backend = backend, .native = native});
}

gt_status gt_context_open_beside(gputune_context **context, gputune_context *lender) {
    return gt_on_large_stack(open_context, &(opening){context, &lender->paths, .lender = lender});
}

void gt_context_retain(gputune_context *context) {
    context->holders++;
}

static gt_status destroy(void *closure) {
    gputune_context *context = closure;
    gt_transfer_free(context->spare_transfer);
    gt_free_allocations(context);
    gt_tally_free(&context->recorded);
    gt_workspace_destroy(&context->workspace);
    gt_memo_destroy(&context->memo);
    gt_modules_unload(context);
    context->device.backend->close(&context->device);
    pthread_cond_destroy(&context->module_ended);
    pthread_mutex_destroy(&context->lock);
    free(context);
    return GT_OK;
}

void gt_context_release(gputune_context *context) {
    /* In a forked child any call into the driver may hang. */
    if (context && !gt_was_forked() && --context->holders == 0)
        gt_on_large_stack(destroy, context);
}
