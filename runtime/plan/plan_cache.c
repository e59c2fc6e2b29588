#include "plan_cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum { MOST_PLANS = 512, MOST_WORKSPACE_BYTES = 256 << 20 };

typedef struct entry {
    gputune_plan *plan;
    int64_t workspace_bytes; /* as it was asked for */
    LIST_ENTRY(entry) in_bucket;
    TAILQ_ENTRY(entry) by_age;
} entry;

typedef TAILQ_HEAD(entry_queue, entry) entry_queue;
typedef LIST_HEAD(bucket, entry) bucket;

typedef struct gt_plan_cache {
    int count;
    entry_queue by_age; /* the latest used last */
    entry *largest;     /* one that keeps the context's workspace very large, or NULL */
    bucket buckets[MOST_PLANS];
} gt_plan_cache;

static bucket *bucket_of(gt_plan_cache *cache, const gt_problem *problem) {
    uint64_t sum = 0;
    for (int i = 0; i < problem->op->field_count; i++)
        sum = 31 * sum + (uint64_t)problem->field[i];
    return &cache->buckets[gt_random(&sum) % MOST_PLANS];
}

static entry *find(gt_plan_cache *cache, const gt_problem *problem, int64_t workspace_bytes) {
    entry *next = cache ? LIST_FIRST(bucket_of(cache, problem)) : NULL;
    while (next &&
           (next->workspace_bytes != workspace_bytes || next->plan->problem.op != problem->op ||
            memcmp(next->plan->problem.field, problem->field, sizeof problem->field) != 0))
        next = LIST_NEXT(next, in_bucket);
    return next;
}

static gputune_plan *use(gt_plan_cache *cache, entry *used) {
    TAILQ_REMOVE(&cache->by_age, used, by_age);
    TAILQ_INSERT_TAIL(&cache->by_age, used, by_age);
    used->plan->holders++;
    return used->plan;
}

static void release(entry *gone) {
    if (gone)
        gt_plan_release(gone->plan);
    free(gone);
}

/* Returns the entry that had to go, or NULL: one that would keep the context's workspace very
 * large, or else the oldest of too many. */
static entry *insert(gt_plan_cache *cache, entry *added) {
    entry *evicted = cache->largest;
    if (!evicted && cache->count == MOST_PLANS)
        evicted = TAILQ_FIRST(&cache->by_age);
    if (evicted) {
        LIST_REMOVE(evicted, in_bucket);
        TAILQ_REMOVE(&cache->by_age, evicted, by_age);
        cache->count--;
    }
    LIST_INSERT_HEAD(bucket_of(cache, &added->plan->problem), added, in_bucket);
    TAILQ_INSERT_TAIL(&cache->by_age, added, by_age);
    cache->count++;
    cache->largest = added->plan->claim.bytes > MOST_WORKSPACE_BYTES ? added : NULL;
    return evicted;
}

static gt_plan_cache *create_cache(void) {
    gt_plan_cache *cache = calloc(1, sizeof *cache);
    if (cache)
        TAILQ_INIT(&cache->by_age);
    return cache;
}

/* A plan that was chosen before the cache was last cleared may have missed a new winner. */
static void keep(gputune_plan *plan, int64_t workspace_bytes, unsigned generation) {
    gputune_context *context = plan->context;
    entry *spare = malloc(sizeof *spare);
    if (!spare)
        return;
    *spare = (entry){.plan = plan, .workspace_bytes = workspace_bytes};
    plan->holders++;
    pthread_mutex_lock(&context->lock);
    if (!context->recent_plans)
        context->recent_plans = create_cache();
    if (context->recent_plans && context->plan_generation == generation &&
        !find(context->recent_plans, &plan->problem, workspace_bytes))
        spare = insert(context->recent_plans, spare);
    pthread_mutex_unlock(&context->lock);
    release(spare);
}

gt_status gt_plan_cache_get(gputune_context *context, const gt_problem *problem,
                            int64_t workspace_bytes, gputune_plan **plan) {
    GT_TRY(gt_check_not_forked());
    pthread_mutex_lock(&context->lock);
    entry *found = find(context->recent_plans, problem, workspace_bytes);
    *plan = found ? use(context->recent_plans, found) : NULL;
    unsigned generation = context->plan_generation;
    pthread_mutex_unlock(&context->lock);
    if (*plan)
        return GT_OK;

    bool is_callers = workspace_bytes != GT_SHARED_WORKSPACE;
    gt_plan_options options = {.has_workspace_limit = is_callers,
                               .workspace_limit = workspace_bytes,
                               .takes_callers_workspace = is_callers,
                               .aligned_only = true};
    GT_TRY(gt_plan_create(plan, context, problem, &options));
    keep(*plan, workspace_bytes, generation);
    return GT_OK;
}

void gt_plan_cache_clear(gputune_context *context) {
    /* In a forked child, the lock may belong to a thread that is gone. */
    if (gt_was_forked())
        return;
    gt_memo_clear(&context->memo);
    pthread_mutex_lock(&context->lock);
    gt_plan_cache *cache = context->recent_plans;
    context->recent_plans = NULL;
    context->plan_generation++;
    pthread_mutex_unlock(&context->lock);
    for (entry *next = cache ? TAILQ_FIRST(&cache->by_age) : NULL; next;) {
        entry *gone = next;
        next = TAILQ_NEXT(gone, by_age);
        release(gone);
    }
    free(cache);
}
