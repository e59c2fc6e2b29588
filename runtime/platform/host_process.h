/* The process belongs to the application. Drivers and compilers forget that: as they start, they
 * replace its signal handlers, and they tear themselves down before its exit handlers have run. */
#ifndef GT_HOST_PROCESS_H
#define GT_HOST_PROCESS_H

#include "status.h"

#include <signal.h>
#include <stdbool.h>

typedef enum {
    GT_DRIVER_STARTS, /* signals that the application handles wait until its handlers are back */
    GT_DRIVER_WORKS   /* for what may take long: no signal waits */
} gt_driver_phase;

typedef struct {
    struct sigaction actions[NSIG];
    stack_t signal_stack;
    sigset_t mask;
    const char *hwloc_plugins;
} gt_process_state;

/* Put these around calls in which a driver or a compiler may start, on one thread. The second
 * undoes what the driver did to the signal handlers, the signal stack and the environment. */
void gt_save_process_state(gt_process_state *state, gt_driver_phase phase);
void gt_restore_process_state(const gt_process_state *state);

/* Whether exit() may have run destructors of the drivers and compilers that were started so. */
bool gt_is_exiting(void);
gt_status gt_check_not_exiting(void);

#endif
