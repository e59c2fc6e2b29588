#include "power.h"

#include "os.h"
#include "stack.h"

#include <stdio.h>

/* Clocks and power take this long to follow a change of load, and the first tick after it still
 * covers some of the time before. */
#define SETTLING_SECONDS 0.1

/* A tick is seen a millisecond or two late, which is under a percent of this. */
#define LEAST_SPAN_SECONDS 0.25
#define POLL_SECONDS 0.001

void gt_ticks_add(gt_ticks *ticks, gt_reading reading) {
    gt_reading before = ticks->latest;
    ticks->latest = reading;
    if (before.seconds == 0 || reading.joules == before.joules || before.seconds < ticks->from)
        return;
    /* A counter that falls has been reset. */
    if (reading.joules < before.joules) {
        ticks->count = 0;
        return;
    }
    ticks->last = (gt_reading){(before.seconds + reading.seconds) / 2, reading.joules};
    if (ticks->count++ == 0)
        ticks->first = ticks->last;
}

double gt_ticks_watts(const gt_ticks *ticks) {
    double span = ticks->last.seconds - ticks->first.seconds;
    bool enough = ticks->count >= 2 && span >= LEAST_SPAN_SECONDS;
    return enough ? (ticks->last.joules - ticks->first.joules) / span : 0;
}

typedef struct {
    const gt_energy_meter *meter;
    pthread_mutex_t lock; /* over the rest */
    gt_ticks ticks;
    bool is_over;
    char failure[GT_MESSAGE_SIZE];
} watch;

static void *watch_counter(void *closure) {
    watch *shared = closure;
    for (bool goes_on = true; goes_on; gt_sleep(POLL_SECONDS)) {
        double joules;
        gt_status status = gt_energy_meter_read(shared->meter, &joules);
        double now = gt_now();
        pthread_mutex_lock(&shared->lock);
        goes_on = !shared->is_over && status == GT_OK;
        if (goes_on)
            gt_ticks_add(&shared->ticks, (gt_reading){now, joules});
        else if (!shared->is_over)
            snprintf(shared->failure, sizeof shared->failure, "%s", gt_message());
        pthread_mutex_unlock(&shared->lock);
    }
    return NULL;
}

gt_status gt_measure_power(const gt_energy_meter *meter, gt_status (*load)(void *closure),
                           void *closure, double *watts) {
    double start = gt_now();
    watch shared = {
        .meter = meter, .lock = PTHREAD_MUTEX_INITIALIZER, .ticks.from = start + SETTLING_SECONDS};
    pthread_t thread;
    if (!gt_start_thread(&thread, watch_counter, &shared))
        return gt_fail(GT_NO_MEMORY, "no thread could be started to watch the energy counter");
    gt_status status = GT_OK;
    while (!shared.is_over) {
        status = load(closure);
        pthread_mutex_lock(&shared.lock);
        *watts = gt_ticks_watts(&shared.ticks);
        shared.is_over = status != GT_OK || *watts > 0 || *shared.failure ||
                         gt_now() > start + GT_LONGEST_LOAD_SECONDS;
        pthread_mutex_unlock(&shared.lock);
    }
    pthread_join(thread, NULL);
    GT_TRY(status);
    if (*shared.failure)
        return gt_fail(GT_DEVICE_FAILED, "%s", shared.failure);
    return *watts > 0 ? GT_OK : gt_fail(GT_DEVICE_FAILED, "the energy counter does not move");
}
