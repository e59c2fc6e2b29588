/* A plan is a problem made ready to run on a context. */
#ifndef GT_PLAN_H
#define GT_PLAN_H

#include "route.h"
#include "select.h"

typedef struct {
    const gt_variant *variant; /* only this one, or NULL */
    const gt_config *config;   /* exactly this one, or NULL */
    bool no_compile;
    bool has_workspace_limit;
    int64_t workspace_limit;
    bool takes_callers_workspace; /* in every run, so it makes no claim on the context's */
    bool aligned_only;            /* it keeps no kernels for unaligned operands */
    bool bare; /* for measuring: unchecked, with no claim and no route for unaligned operands */
} gt_plan_options;

struct gputune_plan {
    gputune_context *context;
    gt_problem problem;
    gt_choice choice;
    gt_route main;
    gt_route *unaligned; /* for operands less aligned than `main` needs; or NULL */
    int64_t workspace_bytes;
    gt_workspace_need claim; /* on the context's workspace */
    atomic_int holders;
    atomic_llong *runs; /* the count for GPUTUNE_RECORD, or NULL */

    pthread_mutex_t lock;        /* over launching, and all below */
    bool launched[2][2];         /* on each route, without and with alpha */
    atomic_llong *recorded_runs; /* the count in the context's recording, once it has run in one */
    gputune_config *description;
};

/* The choices that the options allow, best first, starting with one whose kernels are not known to
 * be wrong. Fails, with the reason, if there are none. */
gt_status gt_plan_choices(const gt_device *device, const gt_paths *paths, const gt_problem *problem,
                          const gt_plan_options *options, gt_choice choices[static GT_MAX_CHOICES],
                          int *count);

/* `problem` must be resolved. */
gt_status gt_plan_create(gputune_plan **plan, gputune_context *context, const gt_problem *problem,
                         const gt_plan_options *options);
void gt_plan_release(gputune_plan *plan);

/* Checks the operands and launches. `workspace` and `event` may be NULL. */
gt_status gt_plan_run(gputune_plan *plan, const gputune_buffer *operands, const gt_number *scalars,
                      void *stream, const gputune_buffer *workspace, void **event);

/* Whether these operands are as aligned as the plan's main kernels need. */
bool gt_plan_is_aligned_for(const gputune_plan *plan, const gputune_buffer *operands);

#endif
