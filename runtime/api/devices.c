#include "api.h"

#include "device_list.h"

#include <stdlib.h>
#include <string.h>

const char *gt_api_device_text(const gt_device *device, const char *name) {
    return !strcmp(name, "id")         ? device->id_text
           : !strcmp(name, "name")     ? device->info.name
           : !strcmp(name, "backend")  ? device->backend->name
           : !strcmp(name, "type")     ? (device->info.caps.is_cpu ? "cpu" : "gpu")
           : !strcmp(name, "driver")   ? device->info.driver
           : !strcmp(name, "compiler") ? device->compiler
                                       : NULL;
}

gputune_status gputune_devices_list(gputune_devices **devices, int *count) {
    API_REQUIRE(devices);
    *devices = NULL;
    API_REQUIRE(count);
    API_TRY(gt_list_devices(devices));
    *count = (*devices)->count;
    return GPUTUNE_OK;
}

gputune_status gputune_device_text(const gputune_devices *devices, int device, const char *name,
                                   const char **text) {
    API_REQUIRE(devices);
    API_REQUIRE(name);
    API_REQUIRE(text);
    API_TRY(gt_api_check_index("device", device, devices->count));
    const gt_listed_device *listed = &devices->at[device];
    *text = gt_api_device_text(&listed->device, name);
    return *text ? GPUTUNE_OK : API_FAIL(GT_INVALID, "a device has no text '%s'", name);
}

gputune_status gputune_device_get(const gputune_devices *devices, int device, const char *name,
                                  int64_t *value) {
    API_REQUIRE(devices);
    API_REQUIRE(name);
    API_REQUIRE(value);
    API_TRY(gt_api_check_index("device", device, devices->count));
    const gt_caps *caps = &devices->at[device].device.info.caps;
    const gt_setting values[] = {
        {"arch", caps->arch},
        {"units", caps->compute_units},
        {"group_items", caps->group_items},
        {"shared_bytes", caps->shared_bytes},
        {"memory_bytes", caps->memory_bytes},
        {"largest_buffer_bytes", caps->largest_buffer},
        {"f64", caps->has_f64},
    };
    return gt_api_find_value("a device", values, GT_COUNT(values), name, value);
}

gputune_status gputune_devices_absent(const gputune_devices *devices, const char *backend,
                                      const char **reason) {
    API_REQUIRE(devices);
    API_REQUIRE(backend);
    API_REQUIRE(reason);
    for (int b = 0; b < GT_BACKEND_COUNT; b++)
        if (!strcmp(backend, gt_backends[b]->name)) {
            *reason = devices->absent[b];
            return GPUTUNE_OK;
        }
    return API_FAIL(GT_INVALID, "there is no backend '%s'", backend);
}

void gputune_devices_destroy(gputune_devices *devices) {
    free(devices);
}
