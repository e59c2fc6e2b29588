#include "api.h"

#include "plan_cache.h"

#include <string.h>

const char *gputune_version(void) {
    return GT_VERSION;
}

const char *gputune_last_error(void) {
    return gt_message();
}

static gt_status read_options(const char *const *options, gt_paths *paths) {
    gt_paths_init(paths);
    for (; options && *options; options++) {
        char name[32];
        const char *value;
        GT_TRY(gt_api_split_option(*options, name, &value));
        GT_TRY(gt_paths_set(paths, name, value));
    }
    return GT_OK;
}

gputune_status gputune_open(gputune_context **context, const char *device,
                            const char *const *options) {
    API_REQUIRE(context);
    *context = NULL;
    gt_paths paths;
    gt_device_info info;
    API_TRY(read_options(options, &paths));
    API_TRY(gt_device_find(device, &info));
    return (gputune_status)gt_context_open(context, &info, &paths);
}

static gputune_status adopt(gputune_context **context, const gt_backend *backend, void *native,
                            const char *const *options) {
    gt_paths paths;
    API_TRY(read_options(options, &paths));
    return (gputune_status)gt_context_adopt(context, backend, native, &paths);
}

gputune_status gputune_open_cuda(gputune_context **context, void *cuda_context,
                                 const char *const *options) {
    API_REQUIRE(context);
    *context = NULL;
    return adopt(context, &gt_cuda, cuda_context, options);
}

gputune_status gputune_open_opencl(gputune_context **context, void *queue,
                                   const char *const *options) {
    API_REQUIRE(context);
    *context = NULL;
    API_REQUIRE(queue);
    return adopt(context, &gt_opencl, queue, options);
}

void gputune_close(gputune_context *context) {
    if (context)
        gt_plan_cache_clear(context);
    gt_context_release(context);
}

gputune_status gputune_context_text(const gputune_context *context, const char *name,
                                    const char **text) {
    API_REQUIRE(context);
    API_REQUIRE(name);
    API_REQUIRE(text);
    const gt_device *device = &context->device;
    *text = !strcmp(name, "name")       ? device->info.name
            : !strcmp(name, "backend")  ? device->backend->name
            : !strcmp(name, "driver")   ? device->info.driver
            : !strcmp(name, "compiler") ? device->compiler
                                        : NULL;
    return *text ? GPUTUNE_OK : API_FAIL(GT_INVALID, "a context has no text '%s'", name);
}

gputune_status gputune_context_handles(const gputune_context *context, void **native_context,
                                       void **stream) {
    API_REQUIRE(context);
    if (native_context)
        *native_context = context->device.context;
    if (stream)
        *stream = context->device.stream;
    return GPUTUNE_OK;
}
