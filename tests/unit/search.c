/* The order in which a search asks for configurations. */
#include "search.h"
#include "cost.h"

#include "keys.h"
#include "made_up_devices.h"
#include "testing.h"

TEST(variations_come_after_the_seeds_and_before_the_model) {
    gt_caps caps = made_up_gpu(90);
    gt_problem problem = from_key("matmul m=512 n=48 k=8192");
    gt_config best, next;
    gt_recipe recipe;
    gt_search *search;
    assert_ok(gt_config_parse(
        problem.op, "tiled",
        "block_m=128 block_n=48 block_k=16 tile_m=4 tile_n=12 lanes_n=4 order=2 split_k=3", &best));
    assert_null(gt_config_build(&best, &problem, &caps, &recipe));
    assert_ok(gt_search_create(&search, &problem, &caps, NULL, GT_BY_MODEL, 0));
    gt_search_vary(search, &best, gt_launch_params(&best, &recipe));
    gt_search_seed(search, &best);
    assert_true(gt_search_next(search, &next) && gt_config_equal(&next, &best));

    int last = best.variant->param_count - 1;
    const gt_param *splits = &best.variant->params[last];
    for (int i = 0; i < splits->count; i++) {
        gt_config expected = best;
        expected.params[last] = splits->values[i];
        if (!gt_config_equal(&expected, &best))
            assert_true(gt_search_next(search, &next) && gt_config_equal(&next, &expected));
    }
    assert_true(gt_search_next(search, &next));
    next.params[last] = best.params[last];
    assert_false(gt_config_equal(&next, &best));
    gt_search_free(search);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variations_come_after_the_seeds_and_before_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
