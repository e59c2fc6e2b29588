/* Making plans. plan_run.c runs them. */
#include "plan.h"

#include "config.h"
#include "kernel_check.h"
#include "preload.h"
#include "recipes.h"
#include "recording.h"
#include "stack.h"
#include "verdict.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gt_status list_choices(const gt_device *device, const gt_paths *paths,
                              const gt_problem *problem, const gt_plan_options *options,
                              gt_choice choices[static GT_MAX_CHOICES], int *count) {
    int found = 1;
    if (options->config)
        choices[0] = (gt_choice){*options->config, GT_GIVEN};
    else
        found = gt_select(device, paths, problem, options->variant, choices);
    if (found == 0) {
        /* Ask for the best guess again, this time to hear why it is refused. */
        gt_config *guess = &choices[found++].config;
        guess->variant = options->variant ? options->variant : gt_op_baseline(problem->op);
        gt_config_guess(problem, &device->info.caps, 0, guess);
    }

    const char *refusal = NULL;
    gt_recipe recipe;
    *count = 0;
    for (int i = 0; i < found; i++) {
        refusal = gt_build_within_limit(&choices[i].config, problem, &device->info.caps, options,
                                        &recipe);
        if (!refusal)
            choices[(*count)++] = choices[i];
    }
    if (*count > 0)
        return GT_OK;
    char key[GT_KEY_SIZE];
    gt_problem_key(problem, key);
    return gt_fail(GT_UNSUPPORTED, "%s cannot run %s on %s: %s", choices[0].config.variant->name,
                   key, device->info.name, refusal);
}

static bool is_known_wrong(const gt_device *device, const gt_paths *paths,
                           const gt_problem *problem, const gt_config *config) {
    gt_recipe recipe;
    return gt_needs_verdicts(device) &&
           !gt_config_build(config, problem, &device->info.caps, &recipe) &&
           gt_verdict_find(paths->cache, device, gt_kernels_hash(&recipe, NULL)) == GT_FOUND_WRONG;
}

gt_status gt_plan_choices(const gt_device *device, const gt_paths *paths, const gt_problem *problem,
                          const gt_plan_options *options, gt_choice choices[static GT_MAX_CHOICES],
                          int *count) {
    GT_TRY(list_choices(device, paths, problem, options, choices, count));
    int wrong = 0;
    while (wrong < *count && is_known_wrong(device, paths, problem, &choices[wrong].config))
        wrong++;
    if (wrong == *count)
        return gt_fail_as_wrong(device, choices[0].config.variant->name);
    *count -= wrong;
    memmove(choices, choices + wrong, *count * sizeof *choices);
    return GT_OK;
}

static gt_status load_config(gt_route *route, gputune_context *context, const gt_problem *problem,
                             const gt_config *config, const gt_plan_options *options) {
    const char *refusal =
        gt_build_within_limit(config, problem, &context->device.info.caps, options, &route->recipe);
    if (refusal)
        return gt_fail(GT_UNSUPPORTED, "%s", refusal);
    GT_TRY(gt_route_load(route, context, !options->no_compile));
    if (options->bare)
        return GT_OK;
    gt_status status = gt_check_kernels(context, problem, config, route, options->no_compile);
    if (status != GT_OK)
        gt_route_unload(route, context);
    return status;
}

static gt_status load_unaligned(gputune_plan *plan, const gt_plan_options *options) {
    gt_unaligned_choices list;
    gt_list_unaligned(&list, &plan->problem, &plan->choice.config, plan->workspace_bytes,
                      &plan->context->device.info.caps, options);
    plan->unaligned = calloc(1, sizeof *plan->unaligned);
    if (!plan->unaligned)
        return gt_out_of_memory();
    if (list.count == 0)
        return gt_fail(GT_UNSUPPORTED, "no kernel takes unaligned operands");
    gt_status status = GT_OK;
    for (const gt_config *config = list.configs; config < list.configs + list.count; config++) {
        status = load_config(plan->unaligned, plan->context, &list.problem, config, options);
        if (status == GT_OK)
            break;
        if (status == GT_WRONG_RESULT)
            gt_log("skipping %s for unaligned operands: %s", config->variant->name, gt_message());
    }
    return status;
}

static void unload(gputune_plan *plan) {
    gt_route_unload(&plan->main, plan->context);
    if (plan->unaligned)
        gt_route_unload(plan->unaligned, plan->context);
    free(plan->unaligned);
    plan->unaligned = NULL;
    plan->workspace_bytes = 0;
    gt_workspace_drop(&plan->context->workspace, &plan->context->device, &plan->claim);
}

static gt_status load_choice(gputune_plan *plan, const gt_plan_options *options) {
    GT_TRY(gt_preload(plan->context, &plan->problem, &plan->choice.config, options));
    GT_TRY(load_config(&plan->main, plan->context, &plan->problem, &plan->choice.config, options));
    plan->workspace_bytes = plan->main.recipe.workspace_bytes;
    if (options->bare)
        return GT_OK;
    if (gt_needs_unaligned_route(&plan->main.recipe, options)) {
        GT_TRY(load_unaligned(plan, options));
        plan->workspace_bytes =
            gt_max(plan->workspace_bytes, plan->unaligned->recipe.workspace_bytes);
    }
    if (options->takes_callers_workspace)
        return GT_OK;
    return gt_workspace_claim(&plan->context->workspace, &plan->context->device,
                              plan->workspace_bytes, &plan->claim);
}

/* Takes the first choice that loads. If none does, the reason to tell is that of the best one
 * whose kernels might have served. */
static gt_status load_first(gputune_plan *plan, const gt_choice *choices, int count,
                            const gt_plan_options *options) {
    gt_status first = GT_OK;
    char reason[GT_MESSAGE_SIZE] = "";
    gt_plan_options allowed = *options;
    for (int i = 0; i < count; i++) {
        plan->choice = choices[i];
        gt_status status = load_choice(plan, &allowed);
        if (status == GT_OK)
            return GT_OK;
        gt_log("skipping %s: %s", choices[i].config.variant->name, gt_message());
        if (i == 0 || (first == GT_WRONG_RESULT && status != GT_WRONG_RESULT)) {
            first = status;
            snprintf(reason, sizeof reason, "%s", gt_message());
        }
        /* No kernel is compiled for a workspace as large as one that there was no room for. */
        if (status == GT_NO_MEMORY && plan->workspace_bytes > 0) {
            allowed.has_workspace_limit = true;
            allowed.workspace_limit = plan->workspace_bytes - 1;
        }
        unload(plan);
    }
    return gt_fail(first, "%s", reason);
}

static void log_choice(const gputune_plan *plan) {
    char key[GT_KEY_SIZE];
    char params[GT_PARAMS_SIZE];
    gt_problem_key(&plan->problem, key);
    gt_config_text(&plan->choice.config, params);
    gt_log("%s: %s %s (%s)", key, plan->choice.config.variant->name, params,
           gt_origin_name(plan->choice.origin));
}

static gt_status choose_and_load(gputune_plan *plan, const gt_plan_options *options) {
    gputune_context *context = plan->context;
    if (!options->variant && !options->config &&
        gt_memo_choose(&context->memo, &plan->problem, &plan->choice)) {
        if (load_choice(plan, options) == GT_OK)
            return GT_OK;
        unload(plan);
    }
    gt_choice choices[GT_MAX_CHOICES];
    int count;
    GT_TRY(
        list_choices(&context->device, &context->paths, &plan->problem, options, choices, &count));
    gt_status status = load_first(plan, choices, count, options);
    if (status != GT_NOT_COMPILED)
        return status;
    /* Kernels that assume no alignment serve any size, and earlier plans have loaded some. */
    plan->problem.field[GT_FIELD_UNALIGNED] = 1;
    return load_first(plan, choices, count, options);
}

static gt_status create(gputune_plan **plan, gputune_context *context, const gt_problem *problem,
                        const gt_plan_options *options) {
    gputune_plan *made = calloc(1, sizeof *made);
    if (!made)
        return gt_out_of_memory();
    gt_context_retain(context);
    made->context = context;
    made->problem = *problem;
    made->holders = 1;
    pthread_mutex_init(&made->lock, NULL);
    gt_status status = choose_and_load(made, options);
    if (status != GT_OK) {
        gt_plan_release(made);
        return status;
    }
    if (gt_is_logging() && !context->lender)
        log_choice(made);
    made->runs = options->bare ? NULL : gt_recording_counter(problem, &context->paths);
    *plan = made;
    return GT_OK;
}

typedef struct {
    gputune_plan **plan;
    gputune_context *context;
    const gt_problem *problem;
    const gt_plan_options *options;
} request;

static gt_status create_requested(void *closure) {
    const request *asked = closure;
    return create(asked->plan, asked->context, asked->problem, asked->options);
}

gt_status gt_plan_create(gputune_plan **plan, gputune_context *context, const gt_problem *problem,
                         const gt_plan_options *options) {
    GT_TRY(gt_check_not_forked());
    return gt_on_large_stack(create_requested, &(request){plan, context, problem, options});
}

void gt_plan_release(gputune_plan *plan) {
    if (!plan || gt_was_forked() || --plan->holders > 0)
        return;
    unload(plan);
    gt_config_free(plan->description);
    gt_context_release(plan->context);
    pthread_mutex_destroy(&plan->lock);
    free(plan);
}
