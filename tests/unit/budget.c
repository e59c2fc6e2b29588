/* Dividing a workload's budget. */
#include "budget.h"

#include "testing.h"

TEST(shares_go_by_weight) {
    gt_claim claims[] = {{0, 1, 1, false}, {1, 6, 1, false}, {2, 3, 1, false}};
    gt_sort_claims(claims, 3);
    assert_int_equal(claims[0].task, 1);
    assert_true(gt_first_share(claims, 3, 100) == 60);
    assert_true(gt_first_share(claims + 1, 2, 40) == 30);
}

TEST(a_share_too_small_to_use_goes_to_the_others) {
    gt_claim claims[] = {{0, 1, 3, false}, {1, 1, 3, false}, {2, 1, 3, false}, {3, 0, 3, false}};
    assert_true(gt_first_share(claims, 4, 8) == 4);
    assert_true(gt_first_share(claims, 4, 2) == 0);
    assert_true(gt_first_share(claims + 3, 1, 8) == 0);
}

TEST(what_an_earlier_run_left_unsearched_comes_first) {
    gt_claim claims[] = {{0, 1000, 1, false}, {1, 1, 2, true}};
    gt_sort_claims(claims, 2);
    assert_int_equal(claims[0].task, 1);
    assert_true(gt_first_share(claims, 2, 10) == 2);
    assert_true(gt_first_share(claims, 2, 0.5) == 0.5);
    assert_true(gt_first_share(claims, 2, 0) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_go_by_weight),
        cmocka_unit_test(a_share_too_small_to_use_goes_to_the_others),
        cmocka_unit_test(what_an_earlier_run_left_unsearched_comes_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
