/* A libnvidia-ml.so.1 for the fake driver's devices. Each draws a constant power, and its counter
 * moves in ticks. It has no function that changes a setting. */
#include "support.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { UNINITIALIZED = 1, NOT_SUPPORTED = 3, NOT_FOUND = 6, MOST_DEVICES = 256 };

#pragma GCC visibility push(default)
int nvmlInit_v2(void);
int nvmlShutdown(void);
const char *nvmlErrorString(int result);
int nvmlDeviceGetHandleByUUID(const char *uuid, void **device);
int nvmlDeviceGetTotalEnergyConsumption(void *device, unsigned long long *millijoules);
#pragma GCC visibility pop

static atomic_int users;
static char devices[MOST_DEVICES];

int nvmlInit_v2(void) {
    int error = injected_error(__func__);
    users += !error;
    return error;
}

int nvmlShutdown(void) {
    return users-- > 0 ? 0 : UNINITIALIZED;
}

const char *nvmlErrorString(int result) {
    return result == NOT_SUPPORTED ? "Not Supported"
           : result == NOT_FOUND   ? "Not Found"
                                   : "Unknown Error";
}

int nvmlDeviceGetHandleByUUID(const char *uuid, void **device) {
    if (users <= 0)
        return UNINITIALIZED;
    for (int i = 0; i < number_setting("FAKE_CUDA_DEVICES", 1) && i < MOST_DEVICES; i++) {
        char own[48];
        snprintf(own, sizeof own, "GPU-fafafafa-fafa-fafa-fafa-fafafafafa%02x", i);
        *device = &devices[i];
        if (!strcmp(uuid, own))
            return injected_error(__func__);
    }
    return NOT_FOUND;
}

int nvmlDeviceGetTotalEnergyConsumption(void *device, unsigned long long *millijoules) {
    enum { TICK_MS = 100 };
    if (users <= 0)
        return UNINITIALIZED;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t ticks = (now.tv_sec * 1000 + now.tv_nsec / 1000000) / TICK_MS;
    int64_t watts = number_setting("FAKE_NVML_WATTS", 100);
    for (const char *earlier = devices; earlier < (const char *)device; earlier++)
        watts *= 1000;
    *millijoules = ticks * TICK_MS * watts;
    return injected_error(__func__);
}
