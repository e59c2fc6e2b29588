/* A fixture is a problem with random inputs on the device, and the output that they must give. */
#ifndef GT_FIXTURE_H
#define GT_FIXTURE_H

#include "oracle.h"
#include "plan.h"

/* What a fixture is made from. Equal cases give equal data. */
typedef struct {
    gt_problem problem;
    gt_number scalars[GT_MAX_SCALARS];
    int shift;  /* elements by which every operand starts late, to try less aligned addresses */
    bool timed; /* keep several copies of the operands, so that timing does not run in the cache */
    gt_grading grading;    /* of guarded operands */
    bool compares_on_host; /* for small problems: it needs no kernel, and trusts none */
} gt_case;

bool gt_problem_is_guarded(const gt_problem *problem);

/* One operand on the device. */
typedef struct {
    gputune_buffer slots; /* a slot for each of the fixture's copies */
    int64_t slot_bytes;

    /* Only for an operand that is written. */
    gputune_buffer before, after; /* its slot as a run finds it, if it is read, and must leave it */
    gt_route *compare;
} gt_fixture_operand;

/* What a check of a user's kernel found, beside its verdict. */
typedef struct {
    double difference, tolerance; /* the largest from the reference, and what was allowed there */
    int64_t left_alone;           /* elements of write-only outputs that the pilot does not write */
    bool only_values_differ;      /* it was wrong, but wrote nowhere that it must not */
} gt_findings;

static inline void gt_findings_add(gt_findings *kept, const gt_findings *found) {
    if (found->difference > kept->difference) {
        kept->difference = found->difference;
        kept->tolerance = found->tolerance;
    }
}

typedef struct {
    gt_case of;
    gputune_context *context;
    int copies;
    gt_fixture_operand operands[GT_MAX_OPERANDS];
    gputune_buffer workspace;
    gputune_buffer verdict;

    /* Only for a user's kernel: see kernel_fixture.h. */
    struct gt_kernel_fixture *kernel;
    gputune_buffer (*views)[GT_MAX_OPERANDS]; /* of each copy's operands, or NULL */
    bool measures_differences;                /* the caller's wish, which on a GPU takes longer */
    gt_findings findings;                     /* of the latest check */
} gt_fixture;

/* The scalars' defaults, with a shift if the problem is an unaligned one. */
gt_case gt_plain_case(const gt_problem *problem);
bool gt_case_equal(const gt_case *a, const gt_case *b);

/* Refuses a problem whose fixture cannot fit on the device or the host. */
gt_status gt_fixture_check_fit(const gt_problem *problem, const gt_device_info *device);

gt_status gt_fixture_create(gt_fixture **fixture, gputune_context *context, const gt_case *of);
void gt_fixture_free(gt_fixture *fixture);

/* Runs the plan once on poisoned outputs and workspace, and compares each output in full, with the
 * guard bands around it and the gaps in it. Fails with GT_WRONG_RESULT on any difference. */
gt_status gt_fixture_verify(gt_fixture *fixture, gputune_plan *plan);

/* Enqueues a run of a verified plan on copy `number` (modulo how many there are). */
gt_status gt_fixture_run(const gt_fixture *fixture, gputune_plan *plan, int number, void *stream);

/* For kernel_fixture.c: one copy's slot, and making all copies from one in host memory. */
gputune_buffer gt_fixture_slot(const gt_fixture *fixture, int operand, int copy);
gt_status gt_fixture_place(gt_fixture *fixture, int operand, const void *memory);

#endif
