/* Each variant has its own space and model. Time goes to the variants by how close they are to the
 * leader, and a variant is left once it has long stopped improving. */
#include "search.h"

#include "candidates.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SEEDS = 64 };

/* Trials without a gain after which a variant is left: one near the leader, and one far behind. A
 * user's kernel has no good guesses to start from, so its best may lie far from the first gains. */
enum { PATIENCE_NEAR = 200, PATIENCE_FAR = 12, PATIENCE_UNGUESSED = 2000 };
#define GAIN 0.995

typedef struct {
    const gt_variant *variant;
    gt_candidates candidates;
    int asked, told, fruitless;
    double best, seconds;
    bool exhausted;
    bool waits; /* it found nothing more, but will look again after its next result */
} space;

struct gt_search {
    bool gives_up; /* on a variant that has stopped improving */
    int patience;  /* with the leader */
    gt_config seeds[MOST_SEEDS];
    int seed_count, seeds_used;
    gt_config varied;
    unsigned varied_params;
    int space_count;
    space spaces[];
};

gt_status gt_search_create(gt_search **search, const gt_problem *problem, const gt_caps *caps,
                           const gt_variant *only, gt_strategy strategy, uint64_t seed) {
    const gt_op *op = problem->op;
    gt_search *made = calloc(1, sizeof *made + op->variant_count * sizeof(space));
    if (!made)
        return gt_out_of_memory();
    made->gives_up = strategy == GT_BY_MODEL;
    made->patience = op->kernel ? PATIENCE_UNGUESSED : PATIENCE_NEAR;
    for (int i = 0; i < op->variant_count; i++) {
        if (only && op->variants[i] != only)
            continue;
        space *added = &made->spaces[made->space_count++];
        added->variant = op->variants[i];
        added->best = INFINITY;
        if (gt_candidates_init(&added->candidates, problem, caps, added->variant, strategy, seed) !=
            GT_OK) {
            gt_search_free(made);
            return GT_NO_MEMORY;
        }
    }
    *search = made;
    return GT_OK;
}

void gt_search_free(gt_search *search) {
    for (int i = 0; search && i < search->space_count; i++)
        gt_candidates_free(&search->spaces[i].candidates);
    free(search);
}

static space *space_of(gt_search *search, const gt_config *config) {
    for (space *in = search->spaces; in < search->spaces + search->space_count; in++)
        if (in->variant == config->variant)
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
        int patience = closeness > 0.6 ? search->patience : PATIENCE_FAR;
        if (in->exhausted || in->waits ||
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
    space *in = space_of(search, config);
    if (!in || in->exhausted || !gt_candidates_take(&in->candidates, config))
        return false;
    in->asked++;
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
    while (search->seeds_used < search->seed_count) {
        *config = search->seeds[search->seeds_used++];
        if (take_if_new(search, config))
            return true;
    }
    if (next_variation(search, config))
        return true;
    for (space *in; (in = neediest(search));) {
        if (gt_candidates_next(&in->candidates, config)) {
            in->asked++;
            return true;
        }
        in->waits = in->asked > in->told;
        in->exhausted = !in->waits;
    }
    return false;
}

void gt_search_tell(gt_search *search, const gt_config *config, double cost, double seconds) {
    space *in = space_of(search, config);
    if (!in)
        return;
    in->asked += gt_candidates_take(&in->candidates, config);
    if (!gt_candidates_tell(&in->candidates, config, cost))
        return;
    in->told++;
    in->waits = false;
    in->seconds += seconds;
    in->fruitless = cost < GAIN * in->best ? 0 : in->fruitless + 1;
    in->best = fmin(in->best, cost);
}
