/* The clock of the program with broken kernels. Its tests give a timeout that no sound job can
 * reach on any machine, and this makes that time pass as soon as only hanging jobs are left to wait
 * for. With FAULTY_WAITS set it says so on standard output instead, and the wait goes on. */
#include "process.h"
#include "request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEAP 5e5 /* seconds: past the longest timeout, and far within the budget */

enum { MOST_SOCKETS = 1024 };

static bool hangs[MOST_SOCKETS];
static double leaps;

double real_now(void) __asm__("__real_gt_now");
double now(void) __asm__("__wrap_gt_now");
bool real_send(const gt_process *, const void *, size_t) __asm__("__real_gt_process_send");
bool send_noted(const gt_process *, const void *, size_t) __asm__("__wrap_gt_process_send");
void real_wait(gt_process *const *, int, double, bool *) __asm__("__real_gt_process_wait");
void wait_or_leap(gt_process *const *, int, double, bool *) __asm__("__wrap_gt_process_wait");

double now(void) {
    return real_now() + leaps;
}

bool send_noted(const gt_process *process, const void *message, size_t size) {
    const gt_request *request = message;
    if (size == sizeof *request)
        hangs[process->socket % MOST_SOCKETS] =
            (request->kind == GT_ASK_VERIFY && !strcmp(request->params, "fault=6")) ||
            (request->kind == GT_ASK_COMPILE && !strcmp(request->params, "fault=9"));
    return real_send(process, message, size);
}

void wait_or_leap(gt_process *const *processes, int count, double seconds, bool *ready) {
    bool all_hang = count > 0;
    for (int i = 0; i < count; i++)
        all_hang &= hangs[processes[i]->socket % MOST_SOCKETS];
    real_wait(processes, count, all_hang ? 0.5 : seconds, ready);
    if (all_hang && getenv("FAULTY_WAITS")) {
        puts("hanging");
        fflush(stdout);
    } else if (all_hang) {
        leaps += LEAP;
    }
}
