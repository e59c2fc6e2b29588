/* The part of a fixture that is particular to a user's kernel. No host code gives its outputs, so
 * they come from its file, or from a configuration that is trusted: the pilot. */
#ifndef GT_KERNEL_FIXTURE_H
#define GT_KERNEL_FIXTURE_H

#include "difference.h"
#include "fixture.h"

/* On both sides of every array. A group that overruns one stays within it. */
enum { GT_KERNEL_GUARD_BYTES = 65536 };

/* Whole slots in host memory. For an input, only `filled` is there. */
typedef struct {
    char *filled;   /* as the file says */
    char *start;    /* as a checked run finds it: the same, but poison where it must be written */
    char *expected; /* as the run must leave it */
    gt_criterion criterion;
} gt_slot_images;

typedef struct gt_kernel_fixture {
    gt_config pilot; /* no variant until there is one */
    int64_t left_alone;
    gt_slot_images images[GT_MAX_OPERANDS];
    char *got; /* room for any slot */
} gt_kernel_fixture;

gt_status gt_kernel_fixture_fill(gt_fixture *fixture);
void gt_kernel_fixture_free(gt_fixture *fixture);
gt_status gt_kernel_fixture_verify(gt_fixture *fixture, gputune_plan *plan);

/* Runs the pilot, unless it is the fixture's already, and expects its outputs from then on. Fails
 * with GT_WRONG_RESULT if it writes where it must not, or gives nothing to compare with. */
gt_status gt_fixture_follow(gt_fixture *fixture, const gt_config *pilot);

/* The steps of both. The first runs a plan from the outputs' `start`. The second brings a slot into
 * `got`, and fails if any of it has changed that is no output. */
gt_status gt_kernel_fixture_run(gt_fixture *fixture, gputune_plan *plan);
gt_status gt_kernel_fixture_fetch(gt_fixture *fixture, int operand);

#endif
