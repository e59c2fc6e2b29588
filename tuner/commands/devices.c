#include "commands.h"

#include "device_list.h"
#include "results.h"

#include <stdio.h>
#include <stdlib.h>

static void add_device(cJSON *list, int index, const gt_listed_device *listed) {
    const gt_device *device = &listed->device;
    const gt_caps *caps = &device->info.caps;
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "index", index);
    cJSON_AddStringToObject(object, "id", listed->device.id_text);
    cJSON_AddStringToObject(object, "name", device->info.name);
    cJSON_AddStringToObject(object, "backend", device->backend->name);
    cJSON_AddStringToObject(object, "type", caps->is_cpu ? "cpu" : "gpu");
    cJSON_AddStringToObject(object, "driver", device->info.driver);
    cJSON_AddStringToObject(object, "compiler", device->compiler);
    if (caps->is_cuda)
        cJSON_AddNumberToObject(object, "arch", caps->arch);
    cJSON_AddNumberToObject(object, "units", caps->compute_units);
    cJSON_AddNumberToObject(object, "group_items", caps->group_items);
    cJSON_AddNumberToObject(object, "shared_bytes", (double)caps->shared_bytes);
    cJSON_AddNumberToObject(object, "memory_bytes", (double)caps->memory_bytes);
    cJSON_AddNumberToObject(object, "largest_buffer_bytes", (double)caps->largest_buffer);
    cJSON_AddBoolToObject(object, "f64", caps->has_f64);
    cJSON_AddItemToArray(list, object);
}

static void print_device(int index, const gt_device *device) {
    const gt_caps *caps = &device->info.caps;
    printf("%d  %s:%d  %s (%s)\n", index, device->backend->name, device->info.ordinal,
           device->info.name, caps->is_cpu ? "CPU" : "GPU");
    printf("   driver %s; compiler %s\n", device->info.driver,
           *device->compiler ? device->compiler : "missing: install NVRTC or set GPUTUNE_NVRTC");
    printf("   %d compute units, %.1f GiB, groups of up to %d items and %" PRId64 " KiB, %s f64\n",
           caps->compute_units, (double)caps->memory_bytes / 0x1p30, caps->group_items,
           caps->shared_bytes >> 10, caps->has_f64 ? "with" : "no");
}

static gt_status list_devices(const gt_arguments *arguments) {
    gputune_devices *devices;
    GT_TRY(gt_list_devices(&devices));
    bool for_people = !gt_has_flag(arguments, "json");
    cJSON *document = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(document, "devices");
    cJSON *absent = cJSON_AddObjectToObject(document, "absent");
    for (int i = 0; i < devices->count; i++) {
        add_device(list, i, &devices->at[i]);
        if (for_people)
            print_device(i, &devices->at[i].device);
    }
    for (int b = 0; b < GT_BACKEND_COUNT; b++)
        if (*devices->absent[b])
            cJSON_AddStringToObject(absent, gt_backends[b]->name, devices->absent[b]);
    free(devices);
    for (cJSON *why = absent && for_people ? absent->child : NULL; why; why = why->next)
        printf("No %s devices: %s\n", why->string, why->valuestring);
    return gt_deliver_json(arguments, document, NULL);
}

const gt_command gt_devices_command = {
    .name = "devices",
    .usage = "[--json]",
    .summary = "List the devices and their limits, and say why a backend is absent.",
    .examples = "  gputune devices\n",
    .run = list_devices,
};
