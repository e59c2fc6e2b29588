/* Timing a plan, on a made-up clock. */
#include "timing.h"

#include "testing.h"

static double first_run, later_runs;
static int runs;

static gt_status made_up_time(gt_device *device, gt_enqueue enqueue, void *closure, int repetitions,
                              double *seconds, int samples) {
    (void)device, (void)enqueue, (void)closure;
    for (int i = 0; i < samples; i++, runs += repetitions)
        seconds[i] = runs == 0 ? first_run : repetitions * later_runs;
    return GT_OK;
}

static double time_with(double first, double later) {
    static const gt_backend backend = {.time = made_up_time};
    static gputune_context context = {.device.backend = &backend};
    double seconds;
    first_run = first, later_runs = later, runs = 0;
    assert_ok(gt_time_plan(&(gt_fixture){.context = &context}, NULL, 0.005, 0.001, &seconds));
    return seconds;
}

TEST(one_pause_does_not_make_a_candidate_hopeless) {
    assert_float_equal(1e6 * time_with(0.004, 25e-6), 25, 0.01);
}

TEST(a_slow_candidate_is_left_after_two_runs_and_a_long_one_after_one) {
    assert_true(time_with(0.004, 0.0039) == 0.004 && runs == 2);
    assert_true(time_with(2, 2) == 2 && runs == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_pause_does_not_make_a_candidate_hopeless),
        cmocka_unit_test(a_slow_candidate_is_left_after_two_runs_and_a_long_one_after_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
