/* A pool of workers: several that compile, and one, the tester, that runs candidates on the device.
 * A worker that crashes, hangs or fails on the device is replaced, and only its job fails. */
#ifndef GT_POOL_H
#define GT_POOL_H

#include "process.h"
#include "reference.h"
#include "request.h"
#include "turns.h"

enum { GT_MOST_COMPILERS = 31, GT_MOST_QUEUED = 2 * GT_MOST_COMPILERS };

/* A job on its way through the compilers. */
typedef struct {
    gt_job job;
    int tag; /* the caller's */
    gt_reply reply;
    enum { GT_FREE, GT_WAITING, GT_COMPILING, GT_COMPILED } state;
    int64_t serial;
} gt_ticket;

typedef struct {
    gt_process process;
    bool busy;
    double started, deadline;
    gt_ticket *ticket;
} gt_worker;

typedef struct gt_pool {
    /* The caller may change these at any time. */
    double timeout;                 /* seconds that one job may take */
    double stop_at;                 /* when waits end with GT_INTERRUPTED */
    bool (*goes_on)(void *closure); /* asked often while waiting, if not NULL; false cancels */
    void *closure;

    bool cancelled;         /* for good: every wait ends with GT_INTERRUPTED */
    gt_reference reference; /* for the problem under test */
    const char *program;
    gt_request request;
    bool temporary_cache;
    gt_turns turns;
    int compiler_count;
    bool compilers_are_paused;
    gt_worker workers[1 + GT_MOST_COMPILERS]; /* the tester first */
    int tests_by_tester;
    gt_reply tester_reply;
    gt_ticket tickets[GT_MOST_QUEUED];
    int64_t next_serial;
} gt_pool;

/* Workers start when first needed, as runs of `program`. If the cache cannot be written, a
 * temporary one is used. */
gt_status gt_pool_start(gt_pool **pool, const gt_device *device, const gt_paths *paths,
                        const char *program);
void gt_pool_stop(gt_pool *pool);

/* Whether another job would keep a core busy. */
bool gt_pool_has_room(const gt_pool *pool);
int gt_pool_queued(const gt_pool *pool);
void gt_pool_queue(gt_pool *pool, const gt_job *job, int tag);

/* Waits for a queued job to be compiled, or to fail at it as its reply says, and takes it off. */
gt_status gt_pool_take(gt_pool *pool, gt_ticket *ticket);

/* Asks `goes_on`, as every wait does. */
gt_status gt_pool_poll_cancel(gt_pool *pool);

/* Drops every queued job. */
void gt_pool_clear(gt_pool *pool);

/* Runs a job. The reply says how it went; if this call fails, the candidate has not run. */
gt_status gt_pool_test(gt_pool *pool, const gt_job *job, gt_reply *reply);

#endif
