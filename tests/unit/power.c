/* Power from the readings of a counter that moves in ticks. */
#include "power.h"

#include "testing.h"

#include <math.h>

enum { IDLE_WATTS = 100, BUSY_WATTS = 400 };

/* The load begins at 10 s. The counter moves every 0.1 s, from `phase` on. */
static double counter(double now, double phase) {
    double tick = phase + 0.1 * floor((now - phase) / 0.1);
    return IDLE_WATTS * fmin(tick, 10) + BUSY_WATTS * fmax(0, tick - 10);
}

static gt_ticks watch(double seconds, double phase) {
    gt_ticks ticks = {.from = 10.1};
    for (int poll = 0; poll < seconds / 0.003; poll++) {
        double now = 10 + 0.003 * poll;
        gt_ticks_add(&ticks, (gt_reading){now, counter(now, phase)});
    }
    return ticks;
}

TEST(the_power_is_the_same_wherever_the_ticks_fall) {
    const double one_poll_in_the_span = 0.003 / 0.25;
    for (int phase = 0; phase < 100; phase++) {
        gt_ticks ticks = watch(GT_LOAD_SECONDS, phase / 1e3);
        double watts = gt_ticks_watts(&ticks);
        require_that(fabs(watts / BUSY_WATTS - 1) < one_poll_in_the_span, "%g W at %d ms", watts,
                     phase);
    }
}

TEST(a_short_load_tells_nothing) {
    gt_ticks ticks = watch(0.3, 0.05);
    assert_true(ticks.count == 2 && gt_ticks_watts(&ticks) == 0);
}

TEST(a_counter_that_is_reset_starts_the_count_again) {
    gt_ticks ticks = watch(GT_LOAD_SECONDS, 0);
    gt_ticks_add(&ticks, (gt_reading){11, 0});
    assert_true(gt_ticks_watts(&ticks) == 0);
    for (int second = 1; second <= 2; second++)
        gt_ticks_add(&ticks, (gt_reading){11 + second, 50 * second});
    assert_true(gt_ticks_watts(&ticks) == 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_power_is_the_same_wherever_the_ticks_fall),
        cmocka_unit_test(a_short_load_tells_nothing),
        cmocka_unit_test(a_counter_that_is_reset_starts_the_count_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
