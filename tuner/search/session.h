/* Tuning one problem: search (explore.c), then race and check the best (finals.c). */
#ifndef GT_SESSION_H
#define GT_SESSION_H

#include "db.h"
#include "model.h"
#include "pool.h"

typedef struct {
    /* Given by the caller. */
    const gt_problem *problem;
    const gt_device *device;
    const gt_paths *paths;
    const gt_variant *only; /* or NULL */
    gt_pool *pool;
    gt_db *db;
    gt_strategy strategy;
    uint64_t seed;
    double end;          /* when the budget for this problem runs out */
    double timeout;      /* for one candidate; 0 to choose one */
    double least_search; /* seconds after the first good trial, which may put off `end` */
    bool insist;         /* go past `end` until one candidate has worked */
    bool hasty;          /* try the best guesses one by one, and stop at the first that works */

    gt_records trials; /* this run's, and those of earlier runs that still hold */
    int reused;
    bool has_stored;
    gt_config stored;       /* the winner before this run */
    gt_config untuned;      /* what the library would have picked; no variant if nothing */
    double best_us;         /* of the verified trials; infinite before the first */
    double compile_seconds; /* typical of the leading candidates */
    gt_records winner;      /* one record, or none */
    bool winner_is_stored;  /* not with --variant, if another variant stays ahead */
    bool save_failed;       /* the database has the reason */
} gt_session;

/* Loads earlier trials and tries candidates, until it is time for the finals. */
gt_status gt_session_explore(gt_session *session);

/* Picks and stores the winner, if any candidate deserves it. */
gt_status gt_session_finals(gt_session *session);

void gt_session_free(gt_session *session);

/* The rest is shared by the two phases. */

/* The job that times a configuration on the session's problem. */
gt_job gt_session_job(const gt_session *session, const gt_config *config);

/* Keeps and commits a trial. `outcome` is NULL to take it from the reply. */
gt_status gt_session_record(gt_session *session, const gt_config *config, const gt_reply *reply,
                            const char *outcome, double compile_seconds);

/* Commits a record, or notes that it could not. */
void gt_session_save(gt_session *session, gt_table table, const gt_record *record);

/* The record of a configuration's trial, or NULL. */
const gt_record *gt_session_trial(const gt_session *session, const gt_config *config);

/* False if the record names no configuration that the device accepts for the problem. */
bool gt_session_config(const gt_session *session, const gt_record *record, gt_config *config);

/* About how long the finals will take. */
double gt_session_finals_seconds(const gt_session *session);

#endif
