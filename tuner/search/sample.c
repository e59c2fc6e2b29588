#include "sample.h"

#include "op.h"

#include <math.h>

enum { BEST_KEPT = 128, LATEST_KEPT = 128, PARENTS = 8 };
enum { CHILDREN = 512, DRAWS = 512 };

/* Of a parameter with more values, a step tries those at a distance that is a power of two. */
enum { FEW_VALUES = 12 };

/* For each kind of addition, so that a sample is made between two trials without delaying them. */
enum { EFFORT = GT_AMPLE_EFFORT / 16 };

typedef struct {
    gt_points *sample;
    gt_space *space;
    const gt_tried *tried;
    bool lacked_memory;
} sampling;

/* Lists the numbers of the configurations of least cost that have worked, best first. */
static int list_best(const gt_tried *tried, int *best, int most) {
    int count = 0;
    for (int point = 0; point < tried->points.count; point++) {
        double cost = tried->costs[point];
        if (cost == 0 || isinf(cost) || (count == most && cost >= tried->costs[best[most - 1]]))
            continue;
        count += count < most;
        int place = count - 1;
        for (; place > 0 && cost < tried->costs[best[place - 1]]; place--)
            best[place] = best[place - 1];
        best[place] = point;
    }
    return count;
}

static bool add_once(gt_points *sample, const gt_config *config) {
    return gt_points_find(sample, config) >= 0 || gt_points_add(sample, config);
}

static void offer(sampling *run, const gt_config *config) {
    if (gt_points_find(&run->tried->points, config) < 0)
        run->lacked_memory |= !add_once(run->sample, config);
}

static int random_below(gt_space *space, int limit) {
    return (int)gt_random_between(&space->random, 0, limit - 1);
}

/* Where conditions tie other parameters to the one that changes, they follow it. */
static void offer_steps(sampling *run, const gt_config *best, int param) {
    const gt_param *values = &best->variant->params[param];
    int own = gt_param_position(values, best->params[param]);
    for (int place = 0; place < values->count; place++) {
        int distance = place > own ? place - own : own - place;
        bool is_step = values->count <= FEW_VALUES || (distance & (distance - 1)) == 0;
        gt_config config = *best;
        config.params[param] = values->values[place];
        if (distance > 0 && is_step && gt_space_mend(run->space, &config, 1U << param))
            offer(run, &config);
    }
}

/* The best with some values of another good one, and one value at random. */
static void offer_child(sampling *run, const gt_config *best, const gt_config *other) {
    gt_space *space = run->space;
    const gt_variant *variant = best->variant;
    gt_config child = *best;
    for (int param = 0; param < variant->param_count; param++)
        if (random_below(space, 2))
            child.params[param] = other->params[param];
    int param = random_below(space, variant->param_count);
    const gt_param *values = &variant->params[param];
    child.params[param] = values->values[random_below(space, values->count)];
    if (gt_space_mend(space, &child, 1U << param))
        offer(run, &child);
}

static void offer_near(sampling *run, const int *parents, int count) {
    gt_space *space = run->space;
    gt_config best = gt_points_config(&run->tried->points, parents[0]);
    int params = best.variant->param_count;
    for (int param = 0; param < params; param++) {
        space->effort = 2 * EFFORT / params;
        offer_steps(run, &best, param);
    }
    space->effort = EFFORT;
    for (int i = 0; i < CHILDREN && space->effort > 0; i++) {
        gt_config other = gt_points_config(&run->tried->points, parents[i % count]);
        offer_child(run, &best, &other);
    }
}

static void offer_draws(sampling *run) {
    gt_config config;
    run->space->effort = EFFORT;
    for (int i = 0; i < DRAWS && gt_space_draw(run->space, &config); i++)
        offer(run, &config);
}

static bool is_waiting(const gt_tried *tried) {
    for (int point = 0; point < tried->points.count; point++)
        if (tried->costs[point] == 0)
            return true;
    return false;
}

bool gt_sample_add_untried(gt_points *sample, gt_space *space, const gt_tried *tried,
                           bool is_guided) {
    sampling run = {sample, space, tried, false};
    int before = sample->count;
    int parents[PARENTS];
    int count = is_guided ? list_best(tried, parents, PARENTS) : 0;
    if (count > 0)
        offer_near(&run, parents, count);
    offer_draws(&run);

    /* With no trial under way, the variant's search ends if nothing is found. That is worth a
     * longer look, which otherwise would only hold up those trials. */
    gt_config config;
    space->effort = is_waiting(tried) ? 0 : 4 * (int64_t)GT_AMPLE_EFFORT;
    while (sample->count == before && !run.lacked_memory && gt_space_draw(space, &config))
        offer(&run, &config);
    return !run.lacked_memory;
}

bool gt_sample_add_tried(gt_points *sample, const gt_tried *tried) {
    int kept[BEST_KEPT + LATEST_KEPT];
    int count = list_best(tried, kept, BEST_KEPT);
    for (int age = 1; age <= gt_min(LATEST_KEPT, tried->points.count); age++)
        kept[count++] = tried->points.count - age;
    for (int i = 0; i < count; i++) {
        gt_config config = gt_points_config(&tried->points, kept[i]);
        if (!add_once(sample, &config))
            return false;
    }
    return true;
}

bool gt_sample_join_gains(gt_space *space, const gt_tried *tried, int base, gt_config *joined) {
    enum { MOST_GAINS = 32, FEW_CHANGES = 3 };
    int best[MOST_GAINS];
    int count = list_best(tried, best, MOST_GAINS);
    gt_config from = gt_points_config(&tried->points, base);
    uint32_t changed = 0;
    *joined = from;
    for (int i = 0; i < count && tried->costs[best[i]] < tried->costs[base]; i++) {
        gt_config gain = gt_points_config(&tried->points, best[i]);
        uint32_t changes = 0;
        for (int param = 0; param < from.variant->param_count; param++)
            changes |= (uint32_t)(gain.params[param] != from.params[param]) << param;
        /* Of many changes at once, nothing says which were the good ones. */
        if (changes & changed || (i > 0 && __builtin_popcount(changes) > FEW_CHANGES))
            continue;
        changed |= changes;
        for (int param = 0; param < from.variant->param_count; param++)
            if (changes >> param & 1)
                joined->params[param] = gain.params[param];
    }
    space->effort = EFFORT;
    return gt_space_mend(space, joined, 0) && gt_points_find(&tried->points, joined) < 0;
}
