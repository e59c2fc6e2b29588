#include "plan_cache.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLANS = 64, MOST_WORKSPACE_BYTES = 256 << 20 };

typedef struct gt_plan_cache {
    int count;
    gputune_plan *plans[MOST_PLANS + 1]; /* the latest used first */
} gt_plan_cache;

static void move_to_front(gt_plan_cache *cache, int place) {
    gputune_plan *plan = cache->plans[place];
    memmove(cache->plans + 1, cache->plans, place * sizeof plan);
    cache->plans[0] = plan;
    plan->holders++;
}

static gputune_plan *find(gt_plan_cache *cache, const gt_problem *problem) {
    for (int i = 0; cache && i < cache->count; i++) {
        gputune_plan *plan = cache->plans[i];
        if (plan->problem.op == problem->op &&
            !memcmp(plan->problem.field, problem->field, sizeof problem->field)) {
            move_to_front(cache, i);
            return plan;
        }
    }
    return NULL;
}

/* Adds the plan and moves others to `evicted`: the oldest of too many, and any that would keep the
 * context's workspace very large. Returns how many. */
static int insert(gt_plan_cache *cache, gputune_plan *plan, gputune_plan **evicted) {
    cache->plans[cache->count] = plan;
    move_to_front(cache, cache->count++);
    int kept = 1;
    int count = 0;
    for (int i = 1; i < cache->count; i++) {
        gputune_plan *older = cache->plans[i];
        if (kept < MOST_PLANS && older->claim.bytes <= MOST_WORKSPACE_BYTES)
            cache->plans[kept++] = older;
        else
            evicted[count++] = older;
    }
    cache->count = kept;
    return count;
}

gt_status gt_plan_cache_get(gputune_context *context, const gt_problem *problem,
                            gputune_plan **plan) {
    GT_TRY(gt_check_not_forked());
    pthread_mutex_lock(&context->lock);
    *plan = find(context->recent_plans, problem);
    pthread_mutex_unlock(&context->lock);
    if (*plan)
        return GT_OK;

    GT_TRY(gt_plan_create(plan, context, problem, &(gt_plan_options){0}));
    gputune_plan *evicted[MOST_PLANS];
    pthread_mutex_lock(&context->lock);
    if (!context->recent_plans)
        context->recent_plans = calloc(1, sizeof *context->recent_plans);
    int count = context->recent_plans ? insert(context->recent_plans, *plan, evicted) : 0;
    pthread_mutex_unlock(&context->lock);
    for (int i = 0; i < count; i++)
        gt_plan_release(evicted[i]);
    return GT_OK;
}

void gt_plan_cache_clear(gputune_context *context) {
    gt_plan_cache *cache = context->recent_plans;
    for (int i = 0; cache && i < cache->count; i++)
        gt_plan_release(cache->plans[i]);
    free(cache);
    context->recent_plans = NULL;
}
