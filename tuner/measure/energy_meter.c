#include "energy_meter.h"

#include "os.h"
#include "util.h"

#include <pthread.h>
#include <stdio.h>

typedef struct {
    int (*nvmlInit_v2)(void);
    int (*nvmlShutdown)(void);
    const char *(*nvmlErrorString)(int result);
    int (*nvmlDeviceGetHandleByUUID)(const char *uuid, void **device);
    int (*nvmlDeviceGetTotalEnergyConsumption)(void *device, unsigned long long *millijoules);
} functions;

static functions nvml;
static bool is_loaded;
static char why_absent[200];

#define SYMBOL(name)                                                                               \
    { #name, offsetof(functions, name) }

static void load(void) {
    static const char *const files[] = {"libnvidia-ml.so.1", NULL};
    static const gt_symbol symbols[] = {SYMBOL(nvmlInit_v2), SYMBOL(nvmlShutdown),
                                        SYMBOL(nvmlErrorString), SYMBOL(nvmlDeviceGetHandleByUUID),
                                        SYMBOL(nvmlDeviceGetTotalEnergyConsumption)};
    is_loaded =
        gt_load_library(files, symbols, GT_COUNT(symbols), &nvml, why_absent, sizeof why_absent);
}

static gt_status refuse(const gt_device_info *info, const char *what, const char *why) {
    return gt_fail(GT_UNSUPPORTED,
                   "the objective 'energy' needs an NVIDIA GPU's energy counter, and %s has none: "
                   "%s (%s)",
                   info->name, what, why);
}

/* NVML numbers the devices in another order than CUDA and OpenCL do, so only the UUID finds one. */
static gt_status find_counter(gt_energy_meter *meter, const gt_device_info *info) {
    const char *digits = info->identity;
    char uuid[48];
    void *device;
    unsigned long long millijoules;
    snprintf(uuid, sizeof uuid, "GPU-%.8s-%.4s-%.4s-%.4s-%.12s", digits, digits + 8, digits + 12,
             digits + 16, digits + 20);
    int result = nvml.nvmlDeviceGetHandleByUUID(uuid, &device);
    if (result)
        return refuse(info, "NVML knows no whole GPU with its UUID", nvml.nvmlErrorString(result));
    if ((result = nvml.nvmlDeviceGetTotalEnergyConsumption(device, &millijoules)))
        return refuse(info, "NVML cannot read it", nvml.nvmlErrorString(result));
    meter->device = device;
    return GT_OK;
}

gt_status gt_energy_meter_open(gt_energy_meter *meter, const gt_device_info *info) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    *meter = (gt_energy_meter){0};
    if (info->caps.is_cpu)
        return refuse(info, "it is a CPU", "tune it for time");
    pthread_once(&once, load);
    if (!is_loaded)
        return refuse(info, "NVML does not load", why_absent);
    int result = nvml.nvmlInit_v2();
    if (result)
        return refuse(info, "NVML does not start", nvml.nvmlErrorString(result));
    gt_status status = find_counter(meter, info);
    if (status != GT_OK)
        nvml.nvmlShutdown();
    return status;
}

void gt_energy_meter_close(gt_energy_meter *meter) {
    if (meter->device)
        nvml.nvmlShutdown();
    meter->device = NULL;
}

gt_status gt_energy_meter_check(const gt_device_info *info) {
    gt_energy_meter meter;
    GT_TRY(gt_energy_meter_open(&meter, info));
    gt_energy_meter_close(&meter);
    return GT_OK;
}

gt_status gt_energy_meter_read(const gt_energy_meter *meter, double *joules) {
    unsigned long long millijoules = 0;
    int result = nvml.nvmlDeviceGetTotalEnergyConsumption(meter->device, &millijoules);
    *joules = (double)millijoules / 1e3;
    return result ? gt_fail(GT_DEVICE_FAILED, "the energy counter cannot be read: %s",
                            nvml.nvmlErrorString(result))
                  : GT_OK;
}
