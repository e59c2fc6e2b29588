/* What the candidates of a user's kernel are compared with. */
#ifndef GT_REFERENCE_H
#define GT_REFERENCE_H

#include "fixture.h"

typedef enum { GT_NO_REFERENCE, GT_BY_FILE, GT_BY_DEFAULT, GT_BY_AGREEMENT } gt_reference_kind;

enum { GT_FULL_VOTE = 12 };

typedef struct {
    gt_reference_kind kind;
    gt_config pilot;                  /* it gives the outputs that the file does not */
    int agreed, compared;             /* configurations that ran soundly, in a vote */
    gt_config agreeing[GT_FULL_VOTE]; /* they are compiled, so their trials cost little */
    gt_findings findings; /* with the largest difference of any right result that was measured */
    char note[GT_MESSAGE_SIZE]; /* on a Default that failed, or on what splits the vote */
} gt_reference;

struct gt_pool;

/* Gives the pool the reference for the tests of this problem that follow. A built-in op needs none.
 * `timeout` is for one candidate, or 0 to choose one. After `hurry_at`, fewer votes will do. */
gt_status gt_pool_settle_reference(struct gt_pool *pool, const gt_problem *problem, double timeout,
                                   double hurry_at);

#endif
