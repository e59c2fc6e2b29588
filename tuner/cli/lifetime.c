#include "lifetime.h"

#include <signal.h>

static volatile sig_atomic_t stop_signal;
static double start_time;

void gt_lifetime_begin(void) {
    start_time = gt_now();
    signal(SIGXFSZ, SIG_IGN); /* so that a file size limit is an error with a message */
    signal(SIGCHLD, SIG_DFL);
}

double gt_start_time(void) {
    return start_time;
}

static void note_stop(int number) {
    stop_signal = number;
}

void gt_catch_stop_signals(void) {
    struct sigaction action = {.sa_handler = note_stop, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

int gt_stop_signal(void) {
    return stop_signal;
}

static bool has_no_stop_signal(void *closure) {
    (void)closure;
    return !stop_signal;
}

gt_status gt_start_command_pool(gt_pool **pool, const gt_device *device, const gt_paths *paths) {
    gt_catch_stop_signals();
    GT_TRY(gt_pool_start(pool, device, paths, GT_OWN_PROGRAM));
    (*pool)->goes_on = has_no_stop_signal;
    return GT_OK;
}
