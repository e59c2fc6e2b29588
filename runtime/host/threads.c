#include "threads.h"

#include "stack.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    gt_share share;
    void *closure;
    int part, parts;
    pthread_t thread;
    bool started;
    gt_status status;
    char message[GT_MESSAGE_SIZE];
} task;

static void *run_task(void *closure) {
    task *mine = closure;
    mine->status = mine->share(mine->closure, mine->part, mine->parts);
    if (mine->status != GT_OK)
        snprintf(mine->message, sizeof mine->message, "%s", gt_message());
    return NULL;
}

gt_status gt_run_shares(gt_share share, void *closure, int parts) {
    task *tasks = parts > 1 ? malloc(parts * sizeof *tasks) : NULL;
    if (!tasks)
        return share(closure, 0, 1);
    for (int i = 0; i < parts; i++) {
        tasks[i] = (task){.share = share, .closure = closure, .part = i, .parts = parts};
        tasks[i].started = i > 0 && gt_start_thread(&tasks[i].thread, run_task, &tasks[i]);
    }
    gt_status status = GT_OK;
    for (int i = 0; i < parts; i++) {
        if (tasks[i].started)
            pthread_join(tasks[i].thread, NULL);
        else
            run_task(&tasks[i]);
        if (tasks[i].status != GT_OK)
            status = gt_fail(tasks[i].status, "%s", tasks[i].message);
    }
    free(tasks);
    return status;
}
