#include "batch.h"

#include "modules.h"

#include <stdlib.h>

/* Each compiler takes some 100 MB. */
enum { MOST_THREADS = 32 };

typedef struct gt_batch_item {
    gt_recipe recipe;
    int program;
    uint64_t hash;
    bool is_needed;
} item;

int gt_spare_cores(gputune_context *context) {
    return (int)gt_max(0, gt_min(gt_core_count(), MOST_THREADS) - 1 - context->loading_threads);
}

static bool holds(const gt_batch *batch, uint64_t hash) {
    for (int i = 0; i < batch->count; i++)
        if (batch->items[i]->hash == hash)
            return true;
    return false;
}

void gt_batch_add(gt_batch *batch, const gt_recipe *recipe, bool is_needed) {
    for (int i = 0; i < recipe->program_count && batch->count < GT_COUNT(batch->items); i++) {
        uint64_t hash = gt_program_hash(&recipe->programs[i]);
        if (holds(batch, hash) || gt_module_is_known(batch->context, hash))
            continue;
        item *added = malloc(sizeof *added);
        if (!added)
            return;
        *added = (item){*recipe, i, hash, is_needed};
        batch->items[batch->count++] = added;
    }
}

/* The driver sends a kernel to the device only when it is first asked for. A plan will ask again,
 * and hear of any fault. */
static void touch_kernels(gt_device *device, const item *loaded, void *module) {
    for (int i = 0; i < loaded->recipe.launch_count; i++) {
        const gt_launch *launch = &loaded->recipe.launches[i];
        void *kernel;
        if (launch->program == loaded->program &&
            device->backend->find_kernel(device, module, launch, &kernel) == GT_OK)
            device->backend->release_kernel(kernel);
    }
}

static gt_status load_items(void *closure, int part, int parts) {
    (void)part, (void)parts;
    gt_batch *batch = closure;
    for (int i = batch->next++; i < batch->count; i = batch->next++) {
        const item *next = batch->items[i];
        void *module;
        gt_status status = gt_module_load(batch->context, &next->recipe.programs[next->program],
                                          next->hash, true, &module);
        if (status != GT_OK && next->is_needed) {
            batch->next = batch->count;
            return status;
        }
        if (status == GT_OK && !next->is_needed)
            touch_kernels(&batch->context->device, next, module);
    }
    return GT_OK;
}

gt_status gt_batch_load(gt_batch *batch) {
    if (batch->count == 0)
        return GT_OK;
    gputune_context *context = batch->context;
    int threads = (int)gt_min(batch->count, 1 + gt_spare_cores(context));
    context->loading_threads += threads;
    gt_status status = gt_run_shares(load_items, batch, threads);
    context->loading_threads -= threads;
    for (; batch->count > 0; batch->count--)
        free(batch->items[batch->count - 1]);
    batch->next = 0;
    return status;
}
