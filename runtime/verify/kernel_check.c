#include "kernel_check.h"

#include "fixture.h"
#include "os.h"
#include "small_problem.h"
#include "verdict.h"

/* As gt_relative_size counts. */
enum { LARGEST_QUICK_SIZE = 8 };

static gt_status verify_case(gputune_plan *plan, gt_case of) {
    of.compares_on_host = true; /* the same compiler would build a kernel that compares */
    gt_fixture *fixture;
    GT_TRY(gt_fixture_create(&fixture, plan->context, &of));
    gt_status status = gt_fixture_verify(fixture, plan);
    gt_fixture_free(fixture);
    return status;
}

static bool launches_without_alpha(const gt_recipe *recipe) {
    for (int i = 0; i < recipe->launch_count; i++)
        if (recipe->launches[i].condition == GT_IF_NO_ALPHA)
            return true;
    return false;
}

/* Between them, the cases reach every launch, and the paths for any scalars and addresses. */
static gt_status verify_cases(gputune_plan *plan) {
    const gt_recipe *recipe = &plan->main.recipe;
    gt_case plain = gt_plain_case(&plan->problem);
    gt_case hard = plain;
    hard.shift = recipe->aligned_operands == 0;
    for (int i = 0; i < plan->problem.op->scalar_count; i++)
        hard.scalars[i] = i % 2 ? 2 : -2;
    GT_TRY(verify_case(plan, plain));
    if (!gt_case_equal(&hard, &plain))
        GT_TRY(verify_case(plan, hard));
    hard.scalars[0] = 0;
    return launches_without_alpha(recipe) ? verify_case(plan, hard) : GT_OK;
}

/* The caller's queue may hold hours of work, or wait for something that follows this call. */
static gt_status verify(gputune_context *context, const gt_problem *small,
                        const gt_config *config) {
    gputune_context *beside;
    GT_TRY(gt_context_open_beside(&beside, context));
    gputune_plan *plan = NULL;
    gt_plan_options options = {.config = config, .no_compile = true, .bare = true};
    gt_status status = gt_plan_create(&plan, beside, small, &options);
    if (status == GT_OK)
        status = verify_cases(plan);
    gt_plan_release(plan);
    gt_context_release(beside);
    return status;
}

static gt_status check_anew(gputune_context *context, const gt_problem *problem,
                            const gt_config *config, bool must_be_quick) {
    gt_problem small = gt_small_problem(problem, config, &context->device.info.caps);
    if (must_be_quick && gt_relative_size(&small) > LARGEST_QUICK_SIZE)
        return gt_fail(GT_NOT_COMPILED,
                       "no kernel for the problem has been checked on this driver");
    char key[GT_KEY_SIZE];
    gt_problem_key(&small, key);
    double start = gt_now();
    gt_status status = verify(context, &small, config);
    if (status != GT_OK)
        return gt_fail(status, "checking the kernels of %s on %s: %s", config->variant->name, key,
                       gt_message());
    gt_log("checked the kernels of %s on %s in %d ms", config->variant->name, key,
           (int)(1e3 * (gt_now() - start)));
    return GT_OK;
}

gt_status gt_check_kernels(gputune_context *context, const gt_problem *problem,
                           const gt_config *config, const gt_route *route, bool must_be_quick) {
    const gt_device *device = &context->device;
    /* Only tuning can check a user's kernel, since that takes runs of other configurations. */
    if (!gt_needs_verdicts(device) || route->recipe.launch_count == 0 || problem->op->kernel)
        return GT_OK;
    uint64_t kernels = gt_kernels_hash(&route->recipe, route->program_hashes);
    gt_verdict known = gt_verdict_find(context->paths.cache, device, kernels);
    if (known != GT_UNCHECKED)
        return known == GT_FOUND_RIGHT ? GT_OK : gt_fail_as_wrong(device, config->variant->name);
    gt_status status = check_anew(context, problem, config, must_be_quick);
    if (status == GT_OK || status == GT_WRONG_RESULT)
        gt_verdict_store(context->paths.cache, device, kernels,
                         status == GT_OK ? GT_FOUND_RIGHT : GT_FOUND_WRONG);
    return status;
}
