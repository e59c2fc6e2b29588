/* Each variant has its own space and model. Time goes to the variants by how close they are to the
 * leader, and a variant is left once it has long stopped improving. */
#include "search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SEEDS = 64 };

/* Trials without a gain after which a variant is left: one near the leader, and one far behind. */
enum { PATIENCE_NEAR = 200, PATIENCE_FAR = 12 };
#define GAIN 0.995

typedef struct {
    const gt_variant *variant;
    uint8_t *positions;
    int count;
    gt_model *model;
    int asked, told, fruitless;
    double best, seconds;
    bool exhausted;
} space;

struct gt_search {
    bool gives_up; /* on a variant that has stopped improving */
    gt_config seeds[MOST_SEEDS];
    int seed_count, seeds_used;
    gt_config varied;
    unsigned varied_params;
    int space_count;
    space spaces[];
};

static void locate(const gt_config *config, uint8_t *position) {
    for (int i = 0; i < config->variant->param_count; i++)
        position[i] = (uint8_t)gt_param_position(&config->variant->params[i], config->params[i]);
}

static gt_config config_at(const space *in, int point) {
    gt_config config = {.variant = in->variant};
    int axes = in->variant->param_count;
    for (int i = 0; i < axes; i++)
        config.params[i] = in->variant->params[i].values[in->positions[(size_t)point * axes + i]];
    return config;
}

static gt_status fill_space(space *made, const gt_problem *problem, const gt_caps *caps,
                            gt_strategy strategy, uint64_t seed) {
    int axes = made->variant->param_count;
    int64_t size = gt_variant_size(made->variant);
    gt_recipe recipe;
    made->best = INFINITY;
    if (!(made->positions = malloc((size_t)size * axes + 1)))
        return gt_out_of_memory();
    for (int64_t i = 0; i < size; i++) {
        gt_config config = gt_variant_config(made->variant, i);
        if (!gt_config_build(&config, problem, caps, &recipe))
            locate(&config, made->positions + (size_t)made->count++ * axes);
    }
    made->model = gt_model_create(made->positions, made->count, axes, strategy, seed);
    return made->model ? GT_OK : gt_out_of_memory();
}

gt_status gt_search_create(gt_search **search, const gt_problem *problem, const gt_caps *caps,
                           const gt_variant *only, gt_strategy strategy, uint64_t seed) {
    const gt_op *op = problem->op;
    gt_search *made = calloc(1, sizeof *made + op->variant_count * sizeof(space));
    if (!made)
        return gt_out_of_memory();
    made->gives_up = strategy == GT_BY_MODEL;
    for (int i = 0; i < op->variant_count; i++) {
        if (only && op->variants[i] != only)
            continue;
        space *added = &made->spaces[made->space_count++];
        added->variant = op->variants[i];
        if (fill_space(added, problem, caps, strategy, seed) != GT_OK) {
            gt_search_free(made);
            return GT_NO_MEMORY;
        }
    }
    *search = made;
    return GT_OK;
}

void gt_search_free(gt_search *search) {
    for (int i = 0; search && i < search->space_count; i++) {
        gt_model_free(search->spaces[i].model);
        free(search->spaces[i].positions);
    }
    free(search);
}

/* The configuration's space and its point there; NULL if it is in none. */
static space *find(gt_search *search, const gt_config *config, int *point) {
    uint8_t position[GT_MAX_PARAMS];
    int axes = config->variant->param_count;
    locate(config, position);
    for (space *in = search->spaces; in < search->spaces + search->space_count; in++)
        for (*point = 0; in->variant == config->variant && *point < in->count; ++*point)
            if (!memcmp(in->positions + (size_t)*point * axes, position, axes))
                return in;
    return NULL;
}

void gt_search_seed(gt_search *search, const gt_config *config) {
    if (search->seed_count < MOST_SEEDS)
        search->seeds[search->seed_count++] = *config;
}

void gt_search_vary(gt_search *search, const gt_config *config, unsigned params) {
    search->varied = *config;
    search->varied_params = params;
}

void gt_search_leave(gt_search *search, const gt_variant *variant) {
    for (int i = 0; i < search->space_count; i++)
        search->spaces[i].exhausted |= search->spaces[i].variant == variant;
}

static void take(space *in, int point) {
    gt_model_take(in->model, point);
    in->asked++;
}

static double leading_cost(const gt_search *search) {
    double best = INFINITY;
    for (int i = 0; i < search->space_count; i++)
        best = fmin(best, search->spaces[i].best);
    return best;
}

/* The variant that has had the least time for what it promises, or NULL. */
static space *neediest(gt_search *search) {
    double leader = leading_cost(search);
    space *pick = NULL;
    double least = INFINITY;
    for (space *in = search->spaces; in < search->spaces + search->space_count; in++) {
        double closeness = isfinite(in->best) ? leader / in->best : in->told ? 0 : 0.5;
        int patience = closeness > 0.6 ? PATIENCE_NEAR : PATIENCE_FAR;
        if (in->exhausted ||
            (search->gives_up && in->fruitless + (in->asked - in->told) >= patience))
            continue;
        double seconds_each = (in->seconds + 0.05) / (in->told + 1);
        double had = (in->asked + 1) * seconds_each / fmax(0.04, pow(closeness, 4));
        if (had < least) {
            least = had;
            pick = in;
        }
    }
    return pick;
}

static bool take_if_new(gt_search *search, const gt_config *config) {
    int point;
    space *in = find(search, config, &point);
    if (!in || in->exhausted || gt_model_is_taken(in->model, point))
        return false;
    take(in, point);
    return true;
}

static bool next_variation(gt_search *search, gt_config *config) {
    for (int i = 0; i < GT_MAX_PARAMS && search->varied_params >> i; i++) {
        const gt_param *param = &search->varied.variant->params[i];
        for (int v = 0; search->varied_params >> i & 1 && v < param->count; v++) {
            *config = search->varied;
            config->params[i] = param->values[v];
            if (take_if_new(search, config))
                return true;
        }
    }
    search->varied_params = 0;
    return false;
}

bool gt_search_next(gt_search *search, gt_config *config) {
    int point;
    while (search->seeds_used < search->seed_count) {
        *config = search->seeds[search->seeds_used++];
        if (take_if_new(search, config))
            return true;
    }
    if (next_variation(search, config))
        return true;
    for (space *in; (in = neediest(search)); in->exhausted = true)
        if ((point = gt_model_next(in->model)) >= 0) {
            take(in, point);
            *config = config_at(in, point);
            return true;
        }
    return false;
}

void gt_search_tell(gt_search *search, const gt_config *config, double cost, double seconds) {
    int point;
    space *in = find(search, config, &point);
    if (!in)
        return;
    if (!gt_model_is_taken(in->model, point))
        take(in, point);
    gt_model_tell(in->model, point, cost);
    in->told++;
    in->seconds += seconds;
    in->fruitless = cost < GAIN * in->best ? 0 : in->fruitless + 1;
    in->best = fmin(in->best, cost);
}
