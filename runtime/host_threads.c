#include "host.h"

enum { MOST_THREADS = 64 };

/* Starting a thread costs about as much as this many flops, or a tenth as many bytes. */
#define WORK_PER_THREAD 8e6

typedef struct {
    const gt_problem *problem;
    const gt_host_data *data;
    int part, parts;
    gt_status status;
    pthread_t thread;
    bool started;
} share;

static void *compute_share(void *closure) {
    share *mine = closure;
    mine->status =
        mine->problem->op->compute_on_host(mine->problem, mine->data, mine->part, mine->parts);
    return NULL;
}

gt_status gt_compute_on_host(const gt_problem *problem, const gt_host_data *data) {
    double worth = (problem->flops + 10 * problem->bytes) / WORK_PER_THREAD;
    int parts = (int)gt_min(gt_core_count(), worth < MOST_THREADS ? (int)worth : MOST_THREADS);
    if (parts <= 1)
        return problem->op->compute_on_host(problem, data, 0, 1);

    share shares[MOST_THREADS];
    for (int i = 0; i < parts; i++) {
        shares[i] = (share){.problem = problem, .data = data, .part = i, .parts = parts};
        shares[i].started =
            i > 0 && pthread_create(&shares[i].thread, NULL, compute_share, &shares[i]) == 0;
    }
    gt_status status = GT_OK;
    for (int i = 0; i < parts; i++) {
        if (shares[i].started)
            pthread_join(shares[i].thread, NULL);
        else
            compute_share(&shares[i]);
        if (shares[i].status != GT_OK)
            status = gt_out_of_memory(); /* the only way for a share to fail */
    }
    return status;
}
