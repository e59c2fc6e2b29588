#include "device.h"

#include "nvrtc.h"
#include "os.h"
#include "stack.h"

#include <string.h>

const gt_backend *const gt_backends[GT_BACKEND_COUNT] = {&gt_cuda, &gt_opencl};

gt_status gt_check_not_forked(void) {
    if (gt_was_forked())
        return gt_fail(GT_UNSUPPORTED, "this process was forked after a device was opened, which "
                                       "GPU drivers do not survive");
    return GT_OK;
}

static gt_status find_in_backend(const gt_backend *backend, const char *ordinal_text,
                                 gt_device_info *info) {
    gt_device_info devices[GT_MAX_DEVICES];
    int count = 0;
    int64_t ordinal = 0;
    if (*ordinal_text && (!gt_parse_int(ordinal_text + 1, &ordinal) || ordinal < 0))
        return gt_fail(GT_INVALID, "device '%s%s' needs a number after the colon", backend->name,
                       ordinal_text);
    if (backend->list(devices, GT_MAX_DEVICES, &count) != GT_OK)
        return gt_fail(GT_NO_DEVICE, "there is no %s device: %s", backend->name, gt_message());
    if (ordinal >= count)
        return gt_fail(GT_NO_DEVICE, "there is no device %s:%" PRId64 "; the last is %s:%d",
                       backend->name, ordinal, backend->name, count - 1);
    *info = devices[ordinal];
    return GT_OK;
}

/* Starts a backend only if the ones before it had no match. */
static gt_status find_by_index_or_name(const char *name, gt_device_info *info) {
    int64_t wanted = 0;
    bool by_index = gt_parse_int(name, &wanted);
    int index = 0;
    char reasons[GT_MESSAGE_SIZE] = "";
    for (int b = 0; b < GT_BACKEND_COUNT; b++) {
        gt_device_info devices[GT_MAX_DEVICES];
        int count = 0;
        if (gt_backends[b]->list(devices, GT_MAX_DEVICES, &count) != GT_OK) {
            gt_append(reasons, sizeof reasons, "; %s: %s", gt_backends[b]->name, gt_message());
            continue;
        }
        for (int i = 0; i < count; i++, index++)
            if (by_index ? index == wanted : strcasestr(devices[i].name, name) != NULL) {
                *info = devices[i];
                return GT_OK;
            }
    }
    if (index == 0)
        return gt_fail(GT_NO_DEVICE, "there is no device%s", reasons);
    return gt_fail(GT_NO_DEVICE, "there is no device '%s'; `gputune devices` lists %d", name,
                   index);
}

/* OpenCL's compiler comes with the driver, so it serves a GPU that no installed NVRTC does. Where
 * the GPU is not listed there, the default device is OpenCL's first. With no NVRTC at all nothing
 * changes, since the binary cache may hold the kernels. */
static void fall_back_to_opencl(gt_device_info *info, bool is_default) {
    gt_device_info devices[GT_MAX_DEVICES];
    int count = 0;
    if (!info->caps.is_cuda || !gt_nvrtc_is_unsuited(gt_cuda_target_of(info)) ||
        gt_opencl.list(devices, GT_MAX_DEVICES, &count) != GT_OK)
        return;
    const gt_device_info *found = is_default ? &devices[0] : NULL;
    for (int i = 0; i < count; i++)
        if (!strcmp(devices[i].identity, info->identity))
            found = &devices[i];
    if (!found)
        return;
    gt_log("no installed NVRTC suits %s; using opencl:%d", info->name, found->ordinal);
    *info = *found;
}

typedef struct {
    const char *name;
    gt_device_info *info;
} search;

static gt_status find(void *closure) {
    const char *name = ((search *)closure)->name;
    gt_device_info *info = ((search *)closure)->info;
    bool is_default = !name && !(name = gt_getenv("GPUTUNE_DEVICE"));
    if (is_default)
        name = "0";
    if (!*name)
        return gt_fail(GT_INVALID, "the device's name is empty");
    size_t prefix = strcspn(name, ":");
    for (int b = 0; b < GT_BACKEND_COUNT; b++)
        if (strlen(gt_backends[b]->name) == prefix && !strncmp(name, gt_backends[b]->name, prefix))
            return find_in_backend(gt_backends[b], name + prefix, info);
    GT_TRY(find_by_index_or_name(name, info));
    fall_back_to_opencl(info, is_default);
    return GT_OK;
}

gt_status gt_device_find(const char *name, gt_device_info *info) {
    GT_TRY(gt_check_not_forked());
    return gt_on_large_stack(find, &(search){name, info});
}

void gt_device_init(gt_device *device, const gt_device_info *info) {
    device->backend = info->caps.is_cuda ? &gt_cuda : &gt_opencl;
    device->info = *info;
    device->id_text[0] = '\0';
    if (info->ordinal >= 0)
        gt_append(device->id_text, sizeof device->id_text, "%s:%d", device->backend->name,
                  info->ordinal);
    device->backend->name_compiler(info, device->compiler, sizeof device->compiler);
}

gt_status gt_device_allocate(gt_device *device, int64_t bytes, gputune_buffer *buffer) {
    *buffer = (gputune_buffer){0};
    if (bytes > device->info.caps.largest_buffer)
        return gt_fail(GT_NO_MEMORY,
                       "not enough memory: a buffer of %" PRId64 " MiB is needed, and %s allows "
                       "%" PRId64 " MiB",
                       gt_ceil_div(bytes, 1 << 20), device->info.name,
                       device->info.caps.largest_buffer >> 20);
    void *handle = NULL;
    gt_status status = device->backend->allocate(device, gt_max(1, bytes), &handle);
    if (status == GT_NO_MEMORY)
        return gt_fail(status, "not enough memory on %s for %" PRId64 " MiB more",
                       device->info.name, gt_ceil_div(bytes, 1 << 20));
    if (status == GT_OK)
        *buffer = (gputune_buffer){handle, 0, bytes};
    return status;
}

void gt_device_release(gt_device *device, gputune_buffer *buffer) {
    if (buffer->handle)
        device->backend->release(device, buffer->handle);
    *buffer = (gputune_buffer){0};
}
