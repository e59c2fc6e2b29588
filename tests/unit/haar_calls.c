/* The library's Haar calls, on GPUTUNE_DEVICE or else device 0. */
#include "context.h"
#include "fixture.h"

#include "keys.h"
#include "testing.h"

#include <math.h>

/* 1 2 3        The last row and column repeat, so the blocks are  1 2  3 3  7 8  9 9
 * 4 5 6                                                           4 5  6 6  7 8  9 9
 * 7 8 9 */
static const float square[] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
static const float bands[] = {6, 9, -1, 0, 15, 18, -1, 0, -3, -3, 0, 0, 0, 0, 0, 0};

static gputune_context *open_on(const char *side) {
    gputune_context *context;
    assert_ok(gputune_open(&context, NULL, (const char *[]){"db=", "site_db=", side, NULL}));
    return context;
}

TEST(host_arrays_on_either_side) {
    static const char *const sides[] = {"side=host", "side=device"};
    for (int i = 0; i < GT_COUNT(sides); i++) {
        gputune_context *context = open_on(sides[i]);
        float got[16];
        float back[10] = {[9] = -1};
        assert_ok(gputune_haar_host(context, GPUTUNE_F32, GPUTUNE_FORWARD, 3, 3, 1, square, got));
        assert_memory_equal(got, bands, sizeof bands);
        assert_ok(gputune_haar_host(context, GPUTUNE_F32, GPUTUNE_INVERSE, 3, 3, 1, got, back));
        assert_memory_equal(back, square, sizeof square);
        assert_true(back[9] == -1);
        gputune_close(context);
    }
}

TEST(device_buffers) {
    gputune_context *context = open_on(NULL);
    gt_device *device = &context->device;
    gputune_buffer input;
    gputune_buffer output;
    float got[16];
    assert_ok(gt_device_allocate(device, sizeof square, &input));
    assert_ok(gt_device_allocate(device, sizeof got, &output));
    assert_ok(device->backend->upload(device, input, square, sizeof square));
    assert_ok(gputune_haar(context, GPUTUNE_F32, GPUTUNE_FORWARD, 3, 3, GPUTUNE_ALL_LEVELS, input,
                           output, NULL));
    assert_ok(device->backend->download(device, got, output, sizeof got));
    assert_memory_equal(got, bands, sizeof bands);

    /* A buffer of the signal's size is too small for the coefficients of an odd one. */
    assert_int_equal(
        gputune_haar(context, GPUTUNE_F32, GPUTUNE_FORWARD, 3, 3, 1, output, input, NULL),
        GPUTUNE_INVALID);
    gt_device_release(device, &input);
    gt_device_release(device, &output);
    gputune_close(context);
}

/* Passes of three levels would take three launches for nine. */
TEST(a_square_tile_finishes_the_last_six_levels) {
    gputune_context *context = open_on(NULL);
    gt_problem problem = from_key("haar height=601 width=1100 levels=9 batch=2");
    gt_config config;
    gt_fixture *fixture;
    gputune_plan *plan;
    assert_ok(gt_config_parse(problem.op, "fused",
                              "items=64 item_samples=16 tile_levels=3 register_levels=2 staged=0",
                              &config));
    gt_case of = gt_plain_case(&problem);
    assert_ok(gt_fixture_create(&fixture, context, &of));
    assert_ok(gt_plan_create(&plan, context, &problem, &(gt_plan_options){.config = &config}));
    assert_int_equal(plan->main.recipe.launch_count, 2);
    assert_ok(gt_fixture_verify(fixture, plan));
    gt_plan_release(plan);
    gt_fixture_free(fixture);
    gputune_close(context);
}

/* Long enough for several threads and for three passes. A constant is all in one average. */
TEST(every_level_of_a_long_row_on_the_host) {
    enum { LEVELS = 22, LENGTH = 1 << LEVELS };
    gputune_context *context = open_on("side=host");
    double *signal = malloc(2 * sizeof(double) * LENGTH);
    require_that(signal, "out of memory");
    double *got = signal + LENGTH;
    for (int i = 0; i < 2 * LENGTH; i++)
        signal[i] = 3;
    assert_ok(gputune_haar_host(context, GPUTUNE_F64, GPUTUNE_FORWARD, 1, LENGTH,
                                GPUTUNE_ALL_LEVELS, signal, got));
    assert_true(fabs(got[0] - 3 * sqrt(LENGTH)) < 1e-10);
    for (int i = 1; i < LENGTH; i++)
        require_that(got[i] == 0, "detail %d is %g", i, got[i]);
    free(signal);
    gputune_close(context);
}

TEST(shapes) {
    int64_t height;
    int64_t width;
    assert_ok(gputune_haar_shape(5, 7, 2, &height, &width));
    assert_true(height == 7 && width == 8);
    assert_ok(gputune_haar_shape(1, 101, 3, &height, &width));
    assert_true(height == 1 && width == 13 + 13 + 26 + 51);
    assert_int_equal(gputune_haar_shape(5, 7, 3, &height, &width), GPUTUNE_INVALID);
    assert_int_equal(gputune_haar_shape(5, 7, 0, &height, &width), GPUTUNE_INVALID);
}

/* The packed places are those of pywt.coeffs_to_array. A step of 0 stands for a refusal. */
TEST(where_bands_lie) {
    static const struct {
        const char *size, *layout;
        int level;
        const char *name;
        gputune_band band;
    } cases[] = {
        {"37x50", "packed", 3, "aa", {0, 0, 5, 7, 1}},
        {"37x50", "packed", 2, "ad", {0, 14, 10, 13, 1}},
        {"37x50", "packed", 2, "da", {10, 0, 10, 13, 1}},
        {"37x50", "packed", 1, "dd", {20, 27, 19, 25, 1}},
        {"101", "packed", 1, "d", {0, 52, 1, 51, 1}},
        {"16x24", "interleaved", 3, "aa", {0, 0, 2, 3, 8}},
        {"16x24", "interleaved", 2, "da", {2, 0, 4, 6, 4}},
        {"37x50", "packed", 2, "aa", {0}},
        {"37x50", "packed", 4, "dd", {0}},
        {"101", "packed", 1, "dd", {0}},
    };
    for (int i = 0; i < GT_COUNT(cases); i++) {
        gputune_problem *problem;
        gputune_band band = {0};
        assert_ok(gputune_problem_create(&problem, "haar"));
        assert_ok(gputune_problem_set(problem, "levels", 3));
        assert_ok(gputune_problem_set_text(problem, "size", cases[i].size));
        assert_ok(gputune_problem_set_text(problem, "layout", cases[i].layout));
        assert_int_equal(gputune_haar_band(problem, cases[i].level, cases[i].name, &band),
                         cases[i].band.step ? GPUTUNE_OK : GPUTUNE_INVALID);
        assert_memory_equal(&band, &cases[i].band, sizeof band);
        gputune_problem_destroy(problem);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_arrays_on_either_side),
        cmocka_unit_test(device_buffers),
        cmocka_unit_test(a_square_tile_finishes_the_last_six_levels),
        cmocka_unit_test(every_level_of_a_long_row_on_the_host),
        cmocka_unit_test(shapes),
        cmocka_unit_test(where_bands_lie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
