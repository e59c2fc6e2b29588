/* A tournament times a few configurations in turns, round after round, so that drifting clocks and
 * a busy host treat all alike. The search's own times cannot decide: each is a single reading from
 * another moment, and the least of many readings is a lucky one. */
#ifndef GT_TOURNAMENT_H
#define GT_TOURNAMENT_H

#include "session.h"

enum { GT_INCUMBENTS = 3, GT_CHALLENGERS = 4, GT_ROUNDS = 7 };

typedef struct {
    gt_config config;
    bool is_incumbent; /* it stays ahead unless another beats it in the race */
    gt_status failure; /* what put it out, or GT_OK */
    bool is_resting;   /* it is too far behind to be worth more turns */
    bool fades;        /* its lead did not hold under sustained load */
    int rounds;
    double costs[GT_ROUNDS], times[GT_ROUNDS];
    double cost; /* by the objective: its trial's until it has run, and infinite without one */
    double time; /* microseconds, likewise */
    double sustained_time; /* microseconds, or 0 if not measured */
} gt_runner;

/* The incumbents come first, the one with the best claim before the others. */
typedef struct {
    gt_session *session;
    gt_runner runners[GT_INCUMBENTS + GT_CHALLENGERS];
    int count;
} gt_tournament;

/* Runs rounds until `end`, or a little longer while that would change the leader. Records each
 * runner's figures or failure as its trial. */
gt_status gt_tournament_run(gt_tournament *race, double end);

/* About how long all the rounds of the challengers take. */
double gt_tournament_seconds(const gt_session *session);

/* Runs a job for a runner, and puts the runner out if it fails. `context` is added to the note. */
gt_status gt_tournament_test(gt_tournament *race, gt_runner *who, const gt_job *job,
                             const char *context, gt_reply *reply);

/* The first incumbent, or whichever has clearly beaten it. NULL if all are out. */
gt_runner *gt_tournament_leader(gt_tournament *race);

/* The runner with the least cost, of one variant or (NULL) of all. NULL if all are out. */
gt_runner *gt_tournament_best(gt_tournament *race, const gt_variant *only);

#endif
