#include "modules.h"

#include "cache.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct gt_module {
    struct gt_module *next;
    uint64_t hash;
    void *handle; /* NULL while a thread is loading it */
} gt_module;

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

/* The loaded one, else one that is being loaded. */
static gt_module *find(const gputune_context *context, uint64_t hash) {
    gt_module *found = NULL;
    for (gt_module *module = context->modules; module; module = module->next)
        if (module->hash == hash && (!found || module->handle))
            found = module;
    return found;
}

bool gt_module_is_known(gputune_context *context, uint64_t hash) {
    pthread_mutex_lock(&context->lock);
    bool is_known = find(context, hash) != NULL;
    pthread_mutex_unlock(&context->lock);
    return is_known;
}

static void remove_module(gputune_context *context, gt_module *module) {
    gt_module **link = &context->modules;
    while (*link != module)
        link = &(*link)->next;
    *link = module->next;
    free(module);
}

/* It has the context's lock, but not while it compiles or waits. A caller that may not compile does
 * not wait for one that does. */
static gt_status find_or_load(gputune_context *context, const gt_program *program, uint64_t hash,
                              bool may_compile, void **module) {
    const gt_module *known;
    while ((known = find(context, hash)) && !known->handle && may_compile)
        pthread_cond_wait(&context->module_ended, &context->lock);
    if (known && known->handle) {
        *module = known->handle;
        return GT_OK;
    }
    gt_module *added = malloc(sizeof *added);
    if (!added)
        return gt_out_of_memory();
    *added = (gt_module){context->modules, hash, NULL};
    context->modules = added;
    pthread_mutex_unlock(&context->lock);
    gt_status status = load_new(context, program, hash, may_compile, module);
    pthread_mutex_lock(&context->lock);
    if (status == GT_OK)
        added->handle = *module;
    else
        remove_module(context, added);
    pthread_cond_broadcast(&context->module_ended);
    return status;
}

gt_status gt_module_load(gputune_context *context, const gt_program *program, uint64_t hash,
                         bool may_compile, void **module) {
    if (context->lender)
        context = context->lender;
    /* Others would wait forever for a thread that was cancelled here. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&context->lock);
    gt_status status = find_or_load(context, program, hash, may_compile, module);
    pthread_mutex_unlock(&context->lock);
    pthread_setcancelstate(cancel_state, &cancel_state);
    return status;
}

void gt_modules_unload(gputune_context *context) {
    while (context->modules) {
        context->device.backend->unload(&context->device, context->modules->handle);
        remove_module(context, context->modules);
    }
}
