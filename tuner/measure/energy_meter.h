/* A GPU's counter of the energy that it has used, through NVIDIA's NVML. It only reads. */
#ifndef GT_ENERGY_METER_H
#define GT_ENERGY_METER_H

#include "backend.h"

typedef struct {
    void *device; /* an nvmlDevice_t */
} gt_energy_meter;

/* Fails with GT_UNSUPPORTED, and says why, if the device has no counter. */
gt_status gt_energy_meter_open(gt_energy_meter *meter, const gt_device_info *info);

/* Does nothing for a meter that is all zeros, as it is after a failed open. */
void gt_energy_meter_close(gt_energy_meter *meter);

/* Whether a meter could be opened. */
gt_status gt_energy_meter_check(const gt_device_info *info);

/* The whole board's energy since the driver was loaded. It moves in ticks, about 0.1 s apart. */
gt_status gt_energy_meter_read(const gt_energy_meter *meter, double *joules);

#endif
