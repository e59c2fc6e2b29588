#include "plan_cache.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLANS = 64, MOST_WORKSPACE_BYTES = 256 << 20 };

typedef struct {
    gputune_plan *plan;
    int64_t workspace_bytes; /* as it was asked for */
} entry;

typedef struct gt_plan_cache {
    int count;
    entry entries[MOST_PLANS + 1]; /* the latest used first */
} gt_plan_cache;

static void move_to_front(gt_plan_cache *cache, int place) {
    entry used = cache->entries[place];
    memmove(cache->entries + 1, cache->entries, place * sizeof used);
    cache->entries[0] = used;
    used.plan->holders++;
}

static gputune_plan *find(gt_plan_cache *cache, const gt_problem *problem,
                          int64_t workspace_bytes) {
    for (int i = 0; cache && i < cache->count; i++) {
        gputune_plan *plan = cache->entries[i].plan;
        if (cache->entries[i].workspace_bytes == workspace_bytes &&
            plan->problem.op == problem->op &&
            !memcmp(plan->problem.field, problem->field, sizeof problem->field)) {
            move_to_front(cache, i);
            return plan;
        }
    }
    return NULL;
}

/* Adds the entry and moves other plans to `evicted`: the oldest of too many, and any that would
 * keep the context's workspace very large. Returns how many. */
static int insert(gt_plan_cache *cache, entry added, gputune_plan **evicted) {
    cache->entries[cache->count] = added;
    move_to_front(cache, cache->count++);
    int kept = 1;
    int count = 0;
    for (int i = 1; i < cache->count; i++) {
        entry older = cache->entries[i];
        if (kept < MOST_PLANS && older.plan->claim.bytes <= MOST_WORKSPACE_BYTES)
            cache->entries[kept++] = older;
        else
            evicted[count++] = older.plan;
    }
    cache->count = kept;
    return count;
}

/* A plan that was chosen before the cache was last cleared may have missed a new winner. */
static void keep(gputune_context *context, entry added, unsigned generation) {
    gputune_plan *evicted[MOST_PLANS];
    int count = 0;
    pthread_mutex_lock(&context->lock);
    if (!context->recent_plans)
        context->recent_plans = calloc(1, sizeof *context->recent_plans);
    if (context->recent_plans && context->plan_generation == generation)
        count = insert(context->recent_plans, added, evicted);
    pthread_mutex_unlock(&context->lock);
    for (int i = 0; i < count; i++)
        gt_plan_release(evicted[i]);
}

gt_status gt_plan_cache_get(gputune_context *context, const gt_problem *problem,
                            int64_t workspace_bytes, gputune_plan **plan) {
    GT_TRY(gt_check_not_forked());
    pthread_mutex_lock(&context->lock);
    *plan = find(context->recent_plans, problem, workspace_bytes);
    unsigned generation = context->plan_generation;
    pthread_mutex_unlock(&context->lock);
    if (*plan)
        return GT_OK;

    bool is_callers = workspace_bytes != GT_SHARED_WORKSPACE;
    gt_plan_options options = {.has_workspace_limit = is_callers,
                               .workspace_limit = workspace_bytes,
                               .takes_callers_workspace = is_callers};
    GT_TRY(gt_plan_create(plan, context, problem, &options));
    keep(context, (entry){*plan, workspace_bytes}, generation);
    return GT_OK;
}

void gt_plan_cache_clear(gputune_context *context) {
    /* In a forked child, the lock may belong to a thread that is gone. */
    if (gt_was_forked())
        return;
    pthread_mutex_lock(&context->lock);
    gt_plan_cache *cache = context->recent_plans;
    context->recent_plans = NULL;
    context->plan_generation++;
    pthread_mutex_unlock(&context->lock);
    for (int i = 0; cache && i < cache->count; i++)
        gt_plan_release(cache->entries[i].plan);
    free(cache);
}
