/* Compilers, drivers and our own recipes need far more stack than an application's thread, or its
 * coroutine, may have. So every slow path goes through here, and quick ones keep small frames. */
#ifndef GT_STACK_H
#define GT_STACK_H

#include "status.h"

#include <pthread.h>
#include <stdbool.h>

typedef gt_status (*gt_work)(void *closure);

/* Does the work on this thread if its stack has room, and else on a new one, for which it waits.
 * So the work must not rely on a thread's own state, such as its current CUDA context. Either way
 * the caller gets the status and the message, and its floating-point traps and flags are spared. */
gt_status gt_on_large_stack(gt_work work, void *closure);

/* Starts a thread with a large stack, whatever the process's default. */
bool gt_start_thread(pthread_t *thread, void *(*run)(void *), void *closure);

#endif
