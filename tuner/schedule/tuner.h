/* Tuning lists of problems within a budget. The command and libgputune_tune both come in here. It
 * prints nothing and touches no signal. */
#ifndef GT_TUNER_H
#define GT_TUNER_H

#include "report.h"
#include "session.h"
#include "tasks.h"

#define GT_DEFAULT_BUDGET 60.0
#define GT_LEAST_SECONDS 0.001
#define GT_MOST_SECONDS 1e7

typedef struct {
    double start, budget; /* by gt_now, and in seconds from then */
    double each;          /* if not 0, the problems go in order, each with a search this long */
    bool by_weight;       /* or else they get equal shares */
    double timeout;       /* for one candidate; 0 to choose one */
    gt_strategy strategy;
    uint64_t seed;
    bool reports_log;   /* every trial, and not only their counts */
    const char *worker; /* the program that calls gt_worker_main */

    /* Called often with the session under way, and the share of the budget that is spent. It
     * returns false to cancel. */
    bool (*on_progress)(const gt_session *session, double fraction, void *closure);
    /* Called once for each problem that was worked on. May be NULL. */
    void (*on_result)(const gt_session *session, void *closure);
    void *closure;
} gt_tune_options;

/* Tunes a workload for each device, stores trials and winners in `db`, and adds the results to
 * `report`, also when it fails or is cancelled. A problem left without a winner is a failure. */
gt_status gt_tune(const gt_workload *workloads, int count, const gt_tune_options *options,
                  gt_db *db, cJSON *report);

#endif
