#include "context.h"

#include "buffers.h"
#include "cache.h"
#include "stack.h"
#include "transfer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct gt_module {
    struct gt_module *next;
    uint64_t hash;
    void *handle;
} gt_module;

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

static void unload_modules(gputune_context *context) {
    while (context->modules) {
        gt_module *module = context->modules;
        context->modules = module->next;
        context->device.backend->unload(&context->device, module->handle);
        free(module);
    }
}

static gt_status destroy(void *closure) {
    gputune_context *context = closure;
    gt_transfer_free(context->spare_transfer);
    gt_free_allocations(context);
    gt_tally_free(&context->recorded);
    gt_workspace_destroy(&context->workspace);
    unload_modules(context);
    context->device.backend->close(&context->device);
    pthread_mutex_destroy(&context->lock);
    free(context);
    return GT_OK;
}

void gt_context_release(gputune_context *context) {
    /* In a forked child any call into the driver may hang. */
    if (context && !gt_was_forked() && --context->holders == 0)
        gt_on_large_stack(destroy, context);
}

static gt_status compile(gt_device *device, const gt_program *program, gt_binary *binary) {
    char *text = gt_program_text(program);
    if (!text)
        return gt_out_of_memory();
    double start = gt_now();
    gt_status status = device->backend->compile(device, text, program, binary);
    gt_log("compiled a program in %d ms", (int)(1e3 * (gt_now() - start)));
    free(text);
    return status;
}

gt_status gt_precompile(gt_device *device, const char *cache, const gt_program *program) {
    uint64_t hash = gt_program_hash(program);
    gt_binary binary = {0};
    gt_status status = GT_OK;
    if (!gt_cache_read(cache, device, hash, &binary)) {
        status = compile(device, program, &binary);
        if (status == GT_OK && !gt_cache_write(cache, device, hash, &binary))
            status = gt_fail(GT_IO_FAILED, "cannot write to the binary cache '%s': %s", cache,
                             strerror(errno));
    }
    free(binary.bytes);
    return status;
}

static gt_status load_new(gputune_context *context, const gt_program *program, uint64_t hash,
                          bool may_compile, void **module) {
    gt_device *device = &context->device;
    gt_binary binary = {0};
    if (gt_cache_read(context->paths.cache, device, hash, &binary)) {
        gt_status status = device->backend->load(device, &binary, module);
        free(binary.bytes);
        if (status == GT_OK)
            return GT_OK;
        gt_log("a cached binary did not load: %s", gt_message());
    }
    if (!may_compile)
        return gt_fail(GT_NOT_COMPILED, "no kernel for the problem is loaded or cached");
    GT_TRY(compile(device, program, &binary));
    gt_status status = device->backend->load(device, &binary, module);
    if (status == GT_OK && *context->paths.cache &&
        !gt_cache_write(context->paths.cache, device, hash, &binary))
        gt_log("cannot write to the binary cache '%s': %s", context->paths.cache, strerror(errno));
    free(binary.bytes);
    return status;
}

gt_status gt_context_load(gputune_context *context, const gt_program *program, uint64_t hash,
                          bool may_compile, void **module) {
    if (context->lender)
        context = context->lender;
    pthread_mutex_lock(&context->lock);
    gt_module *known = context->modules;
    while (known && known->hash != hash)
        known = known->next;
    pthread_mutex_unlock(&context->lock);
    if (known) {
        *module = known->handle;
        return GT_OK;
    }

    /* Compiling holds no lock, so that it delays no other thread. Two may load the same program. */
    gt_module *added = malloc(sizeof *added);
    if (!added)
        return gt_out_of_memory();
    gt_status status = load_new(context, program, hash, may_compile, module);
    if (status != GT_OK) {
        free(added);
        return status;
    }
    pthread_mutex_lock(&context->lock);
    *added = (gt_module){context->modules, hash, *module};
    context->modules = added;
    pthread_mutex_unlock(&context->lock);
    return GT_OK;
}
