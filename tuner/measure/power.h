/* The power that a device draws under a steady load.
 *
 * The energy counter stands still between ticks, so reading it before and after the load would be
 * wrong by up to a tick at each end. Instead a thread watches it, and the power is taken between
 * ticks that both fall inside the load:
 *
 *     load      [=============================================]
 *     ticks   |     .     |         |         |         |         |
 *               settling  first                         last
 */
#ifndef GT_POWER_H
#define GT_POWER_H

#include "energy_meter.h"

/* A load this long usually holds enough ticks. */
#define GT_LOAD_SECONDS 0.55

/* A load is kept up for this long before the counter is taken to be stuck. */
#define GT_LONGEST_LOAD_SECONDS 5.0

typedef struct {
    double seconds, joules;
} gt_reading;

/* The ticks among a series of readings. All zeros but for `from` is none yet. */
typedef struct {
    double from; /* earlier ticks do not count */
    int count;
    gt_reading latest, first, last;
} gt_ticks;

void gt_ticks_add(gt_ticks *ticks, gt_reading reading);

/* 0 until there are enough. */
double gt_ticks_watts(const gt_ticks *ticks);

/* Calls `load`, which keeps the device busy for about GT_LOAD_SECONDS, as often as it takes. */
gt_status gt_measure_power(const gt_energy_meter *meter, gt_status (*load)(void *closure),
                           void *closure, double *watts);

#endif
