#include "candidates.h"

#include "op.h"

#include <math.h>
#include <stdlib.h>

/* The model's time and memory grow with its points. */
enum { MOST_LISTED = 1 << 18 };

/* Up to so many combinations are gone through, whatever that takes; fewer under conditions, which
 * are slower to work out than a built-in variant's checks. A larger space is listed only if its
 * conditions leave few enough to find them all with the effort. */
enum { MOST_COMBINATIONS = 1 << 21, MOST_UNDER_CONDITIONS = 1 << 16 };
enum { LISTING_EFFORT = GT_AMPLE_EFFORT / 2 };

enum { PICKS_PER_SAMPLE = 32 };

static bool list_one(void *points, const gt_config *config) {
    return ((gt_points *)points)->count < MOST_LISTED && gt_points_add(points, config);
}

static gt_model *create_model(const gt_candidates *of, uint64_t seed) {
    return gt_model_create(of->points.positions, of->points.count, of->space.variant->param_count,
                           of->strategy, seed);
}

gt_status gt_candidates_init(gt_candidates *candidates, const gt_problem *problem,
                             const gt_caps *caps, const gt_variant *variant, gt_strategy strategy,
                             uint64_t seed) {
    bool has_conditions =
        problem->op->conditions && problem->op->conditions(problem, variant).count > 0;
    int64_t most = has_conditions ? MOST_UNDER_CONDITIONS : MOST_COMBINATIONS;
    int64_t effort = gt_variant_size(variant) <= most ? INT64_MAX : LISTING_EFFORT;
    *candidates = (gt_candidates){.space = {problem, caps, variant, seed, effort},
                                  .strategy = strategy,
                                  .points.variant = variant,
                                  .tried.points.variant = variant,
                                  .best = -1,
                                  .sampled_best = -1};
    candidates->is_listed = gt_space_list(&candidates->space, list_one, &candidates->points);
    if (!candidates->is_listed) {
        gt_points_free(&candidates->points);
        return GT_OK;
    }
    candidates->model = create_model(candidates, seed);
    return candidates->model ? GT_OK : gt_out_of_memory();
}

static void drop_model(gt_candidates *of) {
    gt_model_free(of->model);
    of->model = NULL;
    gt_points_free(&of->points);
}

void gt_candidates_free(gt_candidates *candidates) {
    drop_model(candidates);
    gt_points_free(&candidates->tried.points);
    free(candidates->tried.costs);
}

static bool add_tried(gt_tried *tried, const gt_config *config) {
    double *costs = realloc(tried->costs, (tried->points.count + 1) * sizeof *costs);
    if (!costs)
        return false;
    tried->costs = costs;
    costs[tried->points.count] = 0;
    return gt_points_add(&tried->points, config);
}

static bool is_accepted(const gt_space *space, const gt_config *config) {
    gt_recipe recipe;
    return !gt_config_build(config, space->problem, space->caps, &recipe);
}

bool gt_candidates_take(gt_candidates *candidates, const gt_config *config) {
    int point = gt_points_find(&candidates->points, config);
    if (gt_points_find(&candidates->tried.points, config) >= 0 ||
        (point < 0 && (candidates->is_listed || !is_accepted(&candidates->space, config))) ||
        !add_tried(&candidates->tried, config))
        return false;
    if (point >= 0)
        gt_model_take(candidates->model, point);
    return true;
}

bool gt_candidates_tell(gt_candidates *candidates, const gt_config *config, double cost) {
    gt_tried *tried = &candidates->tried;
    int number = gt_points_find(&tried->points, config);
    if (number < 0)
        return false;
    tried->costs[number] = cost;
    if (isfinite(cost) && (candidates->best < 0 || cost < tried->costs[candidates->best]))
        candidates->best = number;
    int point = gt_points_find(&candidates->points, config);
    if (point >= 0)
        gt_model_tell(candidates->model, point, cost);
    return true;
}

static void take_new_sample(gt_candidates *of) {
    bool is_guided = of->strategy == GT_BY_MODEL;
    drop_model(of);
    bool made = !is_guided || gt_sample_add_tried(&of->points, &of->tried);
    int known = of->points.count;
    if (made && gt_sample_add_untried(&of->points, &of->space, &of->tried, is_guided))
        of->model = create_model(of, gt_random(&of->space.random));
    if (!of->model) {
        gt_points_free(&of->points);
        return;
    }
    for (int point = 0; point < known; point++) {
        gt_config config = gt_points_config(&of->points, point);
        double cost = of->tried.costs[gt_points_find(&of->tried.points, &config)];
        gt_model_take(of->model, point);
        if (cost != 0)
            gt_model_tell(of->model, point, cost);
    }
    of->picks = 0;
}

/* Candidates compile many at a time, so several steps from one best may each have been a gain. */
static bool join_gains(gt_candidates *of, gt_config *config) {
    return of->strategy == GT_BY_MODEL && of->sampled_best >= 0 &&
           gt_sample_join_gains(&of->space, &of->tried, of->sampled_best, config) &&
           gt_candidates_take(of, config);
}

static bool pick(gt_candidates *of, gt_config *config) {
    int point = of->model ? gt_model_next(of->model) : -1;
    if (point < 0)
        return false;
    of->picks++;
    *config = gt_points_config(&of->points, point);
    return gt_candidates_take(of, config);
}

bool gt_candidates_next(gt_candidates *candidates, gt_config *config) {
    if (candidates->is_listed)
        return pick(candidates, config);
    if (join_gains(candidates, config))
        return true;
    bool is_current =
        candidates->picks < PICKS_PER_SAMPLE && candidates->best == candidates->sampled_best;
    if (is_current && pick(candidates, config))
        return true;
    candidates->sampled_best = candidates->best;
    take_new_sample(candidates);
    return pick(candidates, config);
}
