/* Tuning one problem: search (explore.c and second_looks.c), then race the best (tournament.c), and
 * check and store the winner (finals.c). blame.c tells a failing candidate from a failing device.
 */
#ifndef GT_SESSION_H
#define GT_SESSION_H

#include "db.h"
#include "model.h"
#include "pool.h"

/* With fewer trials, nothing has been compared. */
enum { GT_LEAST_SEARCH_TRIALS = 2 };

typedef struct {
    /* Given by the caller. */
    const gt_problem *problem;
    const gt_device *device;
    const gt_paths *paths;  /* with the objective */
    const gt_variant *only; /* or NULL */
    gt_pool *pool;
    gt_db *db;
    gt_strategy strategy;
    uint64_t seed;
    double end;          /* when the budget for this problem runs out */
    double timeout;      /* for one candidate; 0 to choose one */
    double least_search; /* seconds after the first good trial, which may put off `end` */
    int least_trials;    /* go past `end` until there are so many, and one has worked */
    bool first_valid;    /* no search: try the best guesses one by one, until one works */

    gt_records trials; /* this run's, and those of earlier runs that still hold */
    int reused;
    gt_records stored_winner; /* the one before this run: one record, or none */
    gt_config stored;         /* its configuration; no variant if there is none */
    gt_config untuned;        /* what the library would pick without it; no variant if nothing */
    bool searched;            /* in this run or an earlier one; else the winner is only a guess */
    double best_cost;         /* of the verified trials; infinite before the first */
    double best_us;           /* that trial's time */
    double longest_trial;     /* seconds, of those that worked in this run; 0 before the first */
    double compile_seconds;   /* typical of the leading candidates */
    gt_records winner;        /* one record, or none */
    bool winner_is_stored;    /* not with --variant, if another variant stays ahead */
    gt_reference reference;   /* of a user's kernel */
    bool save_failed;         /* the database has the reason */
} gt_session;

/* Loads earlier trials and tries candidates, until it is time for the finals. */
gt_status gt_session_explore(gt_session *session);

/* Picks and stores the winner, if any candidate deserves it. */
gt_status gt_session_finals(gt_session *session);

void gt_session_free(gt_session *session);

/* The rest is shared by the two phases. */

/* A filter for the database that names the session's problem, device and objective. */
gt_record gt_session_subject(const gt_session *session, char key[static GT_KEY_SIZE]);

static inline bool gt_session_is_for_energy(const gt_session *session) {
    return session->paths->objective == GT_ENERGY;
}

/* A reply's time in microseconds or its energy in microjoules, as the objective is; infinite if it
 * has none. */
double gt_session_cost(const gt_session *session, const gt_reply *reply);

/* The job that times a configuration on the session's problem. */
gt_job gt_session_job(const gt_session *session, const gt_config *config);

/* Runs a job. A crash, a hang or a wrong result is in the reply only if a known good kernel runs
 * right after it; else the call fails, since the device is at fault. A crash must also happen
 * twice. So must a hang if `is_finalist`, the second time with a longer timeout. */
gt_status gt_session_test(gt_session *session, const gt_job *job, bool is_finalist,
                          gt_reply *reply);

/* Keeps and commits a trial. `outcome` is NULL to take it from the reply. */
gt_status gt_session_record(gt_session *session, const gt_config *config, const gt_reply *reply,
                            const char *outcome, double compile_seconds);

/* Commits a record, or notes that it could not. */
void gt_session_save(gt_session *session, gt_table table, const gt_record *record);

/* The record of a configuration's trial, or NULL. */
const gt_record *gt_session_trial(const gt_session *session, const gt_config *config);

/* False if the record names no configuration that the device accepts for the problem. */
bool gt_session_config(const gt_session *session, const gt_record *record, gt_config *config);

/* How much of a problem's time goes to second looks; 0 if there are none. */
double gt_session_second_looks_seconds(const gt_session *session, double all_seconds);

/* Times the hopeful trials again, until `end` at the latest. */
gt_status gt_session_second_looks(gt_session *session, double end);

/* About how long the finals will take. */
double gt_session_finals_seconds(const gt_session *session);

#endif
