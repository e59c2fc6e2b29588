/* Searching spaces that cannot be listed. Work is counted in checks of conditions, not in seconds.
 */
#include "search.h"
#include "space.h"

#include "keys.h"
#include "made_up_devices.h"
#include "testing.h"

#include <math.h>
#include <string.h>

typedef struct {
    int params, values, count;
    uint32_t reads[GT_MAX_PARAMS];
    bool (*holds)(int condition, const int *values);
} made_up_space;

static const made_up_space *current;
static int64_t checks;
static gt_param params[GT_MAX_PARAMS];

static bool may_hold(const gt_problem *problem, const gt_caps *caps, int condition,
                     const int *values, uint32_t known) {
    (void)problem, (void)caps;
    checks++;
    return current->reads[condition] & ~known || current->holds(condition, values);
}

static gt_conditions conditions(const gt_problem *problem, const gt_variant *variant) {
    (void)problem, (void)variant;
    return (gt_conditions){current->count, current->reads, may_hold};
}

static bool is_valid(const int *values) {
    for (int i = 0; i < current->count; i++)
        if (!current->holds(i, values))
            return false;
    return true;
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    (void)problem, (void)caps, (void)recipe;
    return is_valid(values) ? NULL : "a condition fails";
}

static gt_variant variant = {.name = "made-up", .params = params, .build = build};
static const gt_variant *const variants[] = {&variant};
static const gt_op op = {.variants = variants, .variant_count = 1, .conditions = conditions};
static const gt_problem problem = {.op = &op, .flops = 1};
static gt_caps caps;

/* Each parameter has the values from 1 up. */
static void use(const made_up_space *space) {
    current = space;
    checks = 0;
    caps = made_up_gpu(90);
    variant.param_count = space->params;
    for (int i = 0; i < space->params; i++) {
        params[i] = (gt_param){.name = "p", .default_value = 1, .count = space->values};
        for (int v = 0; v < space->values; v++)
            params[i].values[v] = v + 1;
    }
}

/* Each of the first eight parameters divides one far from it: about one in 10^9 is valid. */
static bool divides(int condition, const int *values) {
    return values[31 - condition] % values[condition] == 0;
}

#define ENDS(i) (1U << (i) | 1U << (31 - (i)))
static const made_up_space widest = {
    32, 64, 8, {ENDS(0), ENDS(1), ENDS(2), ENDS(3), ENDS(4), ENDS(5), ENDS(6), ENDS(7)}, divides};

/* Of 64^5 combinations, 64 * 4 * 4 are valid. */
static bool is_tied(int condition, const int *values) {
    return condition < 2 ? values[condition] == values[condition + 1]
                         : values[condition + 1] % 16 == values[0] % 16;
}

static const made_up_space sparse = {5, 64, 4, {0x3, 0x6, 0x9, 0x11}, is_tied};

/* No 3 values are each less than the next in a circle. */
static bool is_less(int condition, const int *values) {
    return values[10 * condition] < values[10 * ((condition + 1) % 3)];
}

static const made_up_space impossible = {
    32, 64, 3, {1 | 1 << 10, 1 << 10 | 1 << 20, 1 << 20 | 1}, is_less};

/* One condition, which says nothing until all its parameters are known. */
static bool is_small(int condition, const int *values) {
    (void)condition;
    int64_t product = 1;
    for (int i = 0; i < 8; i++)
        product *= values[i];
    return product <= 16384;
}

static const made_up_space opaque = {12, 64, 1, {0xFF}, is_small};

/* A bowl whose bottom, at 1, is valid in the widest space. */
static double cost_of(const gt_config *config) {
    double cost = 1;
    for (int i = 0; i < variant.param_count; i++)
        cost += pow(log2(config->params[i] / (i < 8 ? 4.0 : 24.0)), 2) / (2 + i);
    return cost;
}

typedef struct {
    int trials;
    double best;
    int64_t checks_to_start;
} outcome;

/* Results come some trials late, as they do from many compilers. */
static outcome search_for(int most, gt_strategy strategy, uint64_t seed) {
    enum { MOST = 2000, LATE = 16 };
    static gt_config asked[MOST];
    outcome made = {.best = INFINITY};
    gt_search *search;
    checks = 0;
    assert_ok(gt_search_create(&search, &problem, &caps, NULL, strategy, seed));
    for (int told = 0; made.trials < most;) {
        gt_config *config = &asked[made.trials];
        if (made.trials - told == LATE || !gt_search_next(search, config)) {
            if (told == made.trials)
                break;
            gt_search_tell(search, &asked[told], cost_of(&asked[told]), 0.1);
            told++;
            continue;
        }
        if (made.trials++ == 0)
            made.checks_to_start = checks;
        assert_true(is_valid(config->params));
        for (const gt_config *earlier = asked; earlier < config; earlier++)
            assert_false(gt_config_equal(earlier, config));
        made.best = fmin(made.best, cost_of(config));
    }
    gt_search_free(search);
    return made;
}

TEST(the_model_beats_chance_in_the_widest_space) {
    use(&widest);
    outcome guided = search_for(400, GT_BY_MODEL, 1);
    outcome blind = search_for(400, GT_AT_RANDOM, 1);
    assert_true(guided.trials == 400 && blind.trials == 400);
    assert_true(guided.checks_to_start < GT_AMPLE_EFFORT);
    require_that(guided.best < 0.75 * blind.best, "%g against %g", guided.best, blind.best);
}

TEST(a_thousand_among_a_billion_are_each_tried_once) {
    use(&sparse);
    outcome all = search_for(2000, GT_IN_ORDER, 0);
    assert_int_equal(all.trials, 64 * 4 * 4);
    assert_true(all.checks_to_start < GT_AMPLE_EFFORT);
}

TEST(conditions_that_cannot_be_met_are_soon_seen_to_be) {
    use(&impossible);
    gt_space space = {&problem, &caps, &variant, 0, GT_AMPLE_EFFORT};
    gt_config config;
    assert_false(gt_space_draw(&space, &config));
    assert_true(space.effort > 0);
    assert_int_equal(search_for(10, GT_BY_MODEL, 0).trials, 0);
}

TEST(a_limit_on_a_long_product_is_met) {
    use(&opaque);
    for (int seed = 0; seed < 3; seed++) {
        outcome made = search_for(40, GT_BY_MODEL, seed);
        assert_int_equal(made.trials, 40);
        require_that(made.checks_to_start < GT_AMPLE_EFFORT, "%" PRId64, made.checks_to_start);
    }
}

/* One in 10^9 or so. */
static bool rises(int condition, const int *values) {
    return values[condition] < values[condition + 1];
}

TEST(a_long_chain_is_met) {
    made_up_space chain = {32, 64, 11, .holds = rises};
    for (int i = 0; i < chain.count; i++)
        chain.reads[i] = 3U << i;
    use(&chain);
    outcome made = search_for(40, GT_BY_MODEL, 0);
    assert_true(made.trials == 40 && made.checks_to_start < GT_AMPLE_EFFORT);
}

TEST(mending_changes_only_what_the_kept_parameter_breaks) {
    use(&widest);
    gt_space space = {&problem, &caps, &variant, 0, GT_AMPLE_EFFORT};
    gt_config config = {.variant = &variant};
    for (int i = 0; i < GT_MAX_PARAMS; i++)
        config.params[i] = 6;
    config.params[2] = 37;
    assert_true(gt_space_mend(&space, &config, 1 << 2));
    for (int i = 0; i < GT_MAX_PARAMS; i++)
        assert_int_equal(config.params[i], i == 2 || i == 29 ? 37 : 6);
}

TEST(seeds_and_earlier_trials_need_not_be_in_the_sample) {
    use(&widest);
    gt_search *search;
    gt_config next;
    gt_config known = {.variant = &variant};
    for (int i = 0; i < GT_MAX_PARAMS; i++)
        known.params[i] = 6;
    gt_config seed = known;
    gt_config invalid = known;
    seed.params[15] = invalid.params[0] = 7;
    assert_ok(gt_search_create(&search, &problem, &caps, NULL, GT_BY_MODEL, 0));
    gt_search_tell(search, &known, 1, 0.1);
    gt_search_seed(search, &known);
    gt_search_seed(search, &invalid);
    gt_search_seed(search, &seed);
    assert_true(gt_search_next(search, &next) && gt_config_equal(&next, &seed));
    assert_true(gt_search_next(search, &next));
    int changes = 0;
    for (int i = 0; i < GT_MAX_PARAMS; i++)
        changes += next.params[i] != known.params[i];
    assert_int_equal(changes, 1);
    gt_search_free(search);
}

typedef struct {
    int all, sliced;
} hopper_draws;

static hopper_draws draw_hopper(const char *key) {
    gt_problem product = from_key(key);
    gt_caps hopper = made_up_gpu(90);
    gt_config config;
    assert_ok(gt_config_parse(product.op, "hopper", "", &config));
    gt_space space = {&product, &hopper, config.variant, 0, GT_AMPLE_EFFORT};
    hopper_draws drawn = {0};
    for (; gt_space_draw_evenly(&space, &config); drawn.all++)
        for (int i = 0; i < config.variant->param_count; i++)
            if (!strcmp(config.variant->params[i].name, "warp_k"))
                drawn.sliced += config.params[i] > 1;
    return drawn;
}

TEST(heights_that_need_slices_do_not_crowd_out_the_others) {
    hopper_draws plain = draw_hopper("matmul m=16 n=4096 k=4096 trans_b=1 dtype=bf16");
    assert_in_range(plain.all, 100, INT32_MAX);
    hopper_draws thin = draw_hopper("matmul m=16 n=4096 k=4096 trans_b=1 dtype=bf16 b_dtype=i4");
    assert_in_range(thin.sliced, thin.all / 10, thin.all * 9 / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_model_beats_chance_in_the_widest_space),
        cmocka_unit_test(a_thousand_among_a_billion_are_each_tried_once),
        cmocka_unit_test(conditions_that_cannot_be_met_are_soon_seen_to_be),
        cmocka_unit_test(a_limit_on_a_long_product_is_met),
        cmocka_unit_test(a_long_chain_is_met),
        cmocka_unit_test(mending_changes_only_what_the_kept_parameter_breaks),
        cmocka_unit_test(seeds_and_earlier_trials_need_not_be_in_the_sample),
        cmocka_unit_test(heights_that_need_slices_do_not_crowd_out_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
