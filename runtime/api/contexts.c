#include "api.h"

#include "host.h"
#include "plan_cache.h"
#include "recording.h"

#include <string.h>

const char *gputune_version(void) {
    return GT_VERSION;
}

const char *gputune_last_error(void) {
    return gt_message();
}

void gputune_set_last_error(const char *message) {
    gt_set_message("%s", message ? message : "");
}

/* Opens the device by `name`, or with a backend, adopts `native`. */
static gputune_status open_context(gputune_context **context, const char *name,
                                   const gt_backend *backend, void *native,
                                   const char *const *options) {
    static const char *const sides[] = {"auto", "host", "device", NULL};
    static const char *const answers[] = {"yes", "no", NULL};
    int side = GT_EITHER_SIDE;
    int no_pinning = 0;
    gt_paths paths;
    API_TRY(gt_paths_init(&paths));
    int no_profiles = !paths.shipped;
    for (; options && *options; options++) {
        char option[32];
        const char *value;
        API_TRY(gt_split_option(*options, option, &value));
        API_TRY(!strcmp(option, "side")      ? gt_read_choice(option, value, sides, &side)
                : !strcmp(option, "pinned")  ? gt_read_choice(option, value, answers, &no_pinning)
                : !strcmp(option, "shipped") ? gt_read_choice(option, value, answers, &no_profiles)
                                             : gt_paths_set(&paths, option, value));
    }
    paths.shipped = !no_profiles;
    if (backend) {
        API_TRY(gt_context_adopt(context, backend, native, &paths));
    } else {
        gt_device_info info;
        API_TRY(gt_device_find(name, &info));
        API_TRY(gt_context_open(context, &info, &paths));
    }
    (*context)->side = (gt_side)side;
    (*context)->no_pinning = no_pinning;
    return GPUTUNE_OK;
}

gputune_status gputune_open(gputune_context **context, const char *device,
                            const char *const *options) {
    API_REQUIRE(context);
    *context = NULL;
    return open_context(context, device, NULL, NULL, options);
}

gputune_status gputune_open_cuda(gputune_context **context, void *cuda_context,
                                 const char *const *options) {
    API_REQUIRE(context);
    *context = NULL;
    API_TRY(gt_check_not_forked());
    if (!cuda_context)
        API_TRY(gt_cuda_current_context(&cuda_context));
    return open_context(context, NULL, &gt_cuda, cuda_context, options);
}

gputune_status gputune_open_opencl(gputune_context **context, void *queue,
                                   const char *const *options) {
    API_REQUIRE(context);
    *context = NULL;
    API_REQUIRE(queue);
    return open_context(context, NULL, &gt_opencl, queue, options);
}

void gputune_close(gputune_context *context) {
    if (context)
        gt_plan_cache_clear(context);
    gt_context_release(context);
    gt_recording_write();
}

gputune_status gputune_refresh(gputune_context *context) {
    API_REQUIRE(context);
    API_TRY(gt_check_not_forked());
    gt_plan_cache_clear(context);
    gt_forget_host_limits(context);
    return GPUTUNE_OK;
}

gputune_status gputune_context_text(const gputune_context *context, const char *name,
                                    const char **text) {
    API_REQUIRE(context);
    API_REQUIRE(name);
    API_REQUIRE(text);
    const gt_paths *paths = &context->paths;
    *text = !strcmp(name, "db")          ? paths->db
            : !strcmp(name, "site_db")   ? paths->site_db
            : !strcmp(name, "cache")     ? paths->cache
            : !strcmp(name, "objective") ? gt_objective_names[paths->objective]
            : !strcmp(name, "shipped")   ? (paths->shipped ? "yes" : "no")
                                         : gt_api_device_text(&context->device, name);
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
