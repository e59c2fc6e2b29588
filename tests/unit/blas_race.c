/* The drop-in's break-even, on made-up times. Each test has a type or a size of its own. */
#include "testing.h"

#include "race.h"

static gt_gemm cube(gt_dtype dtype, int side) {
    return (gt_gemm){.dtype = dtype, .m = side, .n = side, .k = side};
}

static void small_calls_have_no_race(void **state) {
    (void)state;
    gt_gemm small = cube(GT_F32, 127), large = cube(GT_F32, 128), huge = cube(GT_C128, INT32_MAX);
    assert_null(gt_race_of(&small));
    assert_non_null(gt_race_of(&large));
    assert_non_null(gt_race_of(&huge));
}

/* Calls take 1/16 s on the host. Returns how many of 20 go to the device. */
static int calls_on_device(const gt_gemm *call, double device_seconds) {
    gt_race *race = gt_race_of(call);
    int count = 0;
    for (int i = 0; i < 20; i++) {
        if (!gt_race_picks_device(race, call))
            gt_race_note_host(race, call, 0.0625);
        else if (count++, device_seconds == 0)
            gt_race_note_failure(race);
        else
            gt_race_note_device(race, call, count == 1 ? 2 : device_seconds);
    }
    return count;
}

static void the_device_stays_only_for_a_clear_gain(void **state) {
    (void)state;
    gt_gemm fast = cube(GT_F32, 512), level = cube(GT_F64, 512), failing = cube(GT_C64, 512);
    assert_int_equal(calls_on_device(&fast, 0.04), 13);
    assert_int_equal(calls_on_device(&level, 0.06), 3);
    assert_int_equal(calls_on_device(&failing, 0), 3);

    gt_gemm thin = {.dtype = GT_F32, .m = 4096, .n = 4096, .k = 8};
    assert_false(gt_race_picks_device(gt_race_of(&thin), &thin));
}

static void a_long_call_is_sampled_once(void **state) {
    (void)state;
    gt_gemm call = cube(GT_F32, 4096);
    gt_race *race = gt_race_of(&call);
    assert_int_equal(gt_race_sample_slices(race, &call), 512);
    gt_race_note_host(race, &call, 0.1);
    assert_int_equal(gt_race_sample_slices(race, &call), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_calls_have_no_race),
        cmocka_unit_test(the_device_stays_only_for_a_clear_gain),
        cmocka_unit_test(a_long_call_is_sampled_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
