/* Worker processes and the sockets to them. The tuner's own signals are left alone. */
#ifndef GT_PROCESS_H
#define GT_PROCESS_H

#include "status.h"

#include <stdbool.h>
#include <stddef.h>

#define GT_WORKER_FLAG "--worker"

/* A process, with a socket to it. All zeros is none. */
typedef struct {
    int pid;
    int socket;
} gt_process;

/* By exec, since drivers do not survive a fork. The worker dies with the calling thread. */
gt_status gt_process_spawn(gt_process *process, const char *program);

/* In a worker: the socket to the parent. */
gt_process gt_process_parent(void);

/* Kills the worker and anything that it started. `how`, if given, says how it had ended. */
void gt_process_kill(gt_process *process, char *how, size_t size);

/* Stops the worker and anything that it started, or lets them go on. */
void gt_process_pause(const gt_process *process, bool is_paused);

/* Whole messages. False if the other side is gone. */
bool gt_process_send(const gt_process *process, const void *message, size_t size);
bool gt_process_receive(const gt_process *process, void *message, size_t size);

/* Waits until one of the processes has a message or is gone, a signal comes, or the time passes. */
void gt_process_wait(gt_process *const *processes, int count, double seconds, bool *ready);

#endif
