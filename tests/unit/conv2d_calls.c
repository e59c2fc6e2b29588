/* Conv2d's one-call forms on a real device: GPUTUNE_DEVICE, or else device 0. */
#include "context.h"

#include "testing.h"

#include <math.h>

/* 1 to 9 as 3x3, with a pitch of 4. */
static const float image[] = {1, 2, 3, NAN, 4, 5, 6, NAN, 7, 8, 9};

static int open_context(void **state) {
    return gputune_open((gputune_context **)state, NULL, (const char *[]){"db=", "site_db=", NULL});
}

static int close_context(void **state) {
    gputune_close(*state);
    return 0;
}

static void each_border_fills_the_corner_its_own_way(void **state) {
    /* Only the first tap counts, so Y is the top left corner of the padded image. */
    const float w[25] = {1};
    static const float expected[][9] = {
        [GPUTUNE_BORDER_ZERO] = {0, 0, 0, 0, 0, 0, 0, 0, 1},
        [GPUTUNE_BORDER_EDGE] = {1, 1, 1, 1, 1, 1, 1, 1, 1},
        [GPUTUNE_BORDER_REFLECT] = {9, 8, 7, 6, 5, 4, 3, 2, 1},
        [GPUTUNE_BORDER_SYMMETRIC] = {5, 4, 4, 2, 1, 1, 2, 1, 1},
    };
    for (int border = GPUTUNE_BORDER_ZERO; border <= GPUTUNE_BORDER_SYMMETRIC; border++) {
        float y[9];
        assert_ok(gputune_conv2d_host(*state, GPUTUNE_F32, border, 3, 3, 5, 5, image, 4, w, y, 3));
        assert_memory_equal(y, expected[border], sizeof y);
    }
}

static void the_constants_are_the_values_of_the_field(void **state) {
    static const char *const names[] = {[GPUTUNE_BORDER_ZERO] = "zero",
                                        [GPUTUNE_BORDER_EDGE] = "edge",
                                        [GPUTUNE_BORDER_REFLECT] = "reflect",
                                        [GPUTUNE_BORDER_SYMMETRIC] = "symmetric"};
    gputune_problem *problem;
    (void)state;
    assert_ok(gputune_problem_create(&problem, "conv2d"));
    assert_ok(gputune_problem_set_text(problem, "size", "8"));
    assert_ok(gputune_problem_set_text(problem, "pad", "same"));
    for (int border = GPUTUNE_BORDER_ZERO; border <= GPUTUNE_BORDER_SYMMETRIC; border++) {
        int64_t value;
        assert_ok(gputune_problem_set_text(problem, "border", names[border]));
        assert_ok(gputune_problem_get(problem, "border", &value));
        assert_int_equal(value, border);
    }
    assert_fails(gputune_problem_set(problem, "border", GPUTUNE_BORDER_NONE), GPUTUNE_INVALID,
                 "border is -1");
    gputune_problem_destroy(problem);
}

static void weights_change_between_runs_and_gaps_stay(void **state) {
    gputune_context *context = *state;
    gt_device *device = &context->device;
    static const float filters[][4] = {{1, 2, 3, 4}, {4, 3, 2, 1}};
    static const float expected[][5] = {{37, 47, -1, 67, 77}, {23, 33, -1, 53, 63}};
    float y[] = {-1, -1, -1, -1, -1};
    const void *data[] = {image, filters[0], y};
    const int64_t bytes[] = {sizeof image, sizeof filters[0], sizeof y};
    gputune_buffer buffers[3];
    for (int i = 0; i < 3; i++) {
        assert_ok(gt_device_allocate(device, bytes[i], &buffers[i]));
        assert_ok(device->backend->upload(device, buffers[i], data[i], bytes[i]));
    }
    for (int run = 0; run < 2; run++) {
        assert_ok(device->backend->upload(device, buffers[1], filters[run], bytes[1]));
        assert_ok(gputune_conv2d(context, GPUTUNE_F32, GPUTUNE_BORDER_NONE, 3, 3, 2, 2, buffers[0],
                                 4, buffers[1], buffers[2], 3, NULL));
        assert_ok(device->backend->download(device, y, buffers[2], sizeof y));
        assert_memory_equal(y, expected[run], sizeof y);
    }
    for (int i = 0; i < 3; i++)
        gt_device_release(device, &buffers[i]);
}

static void refusals_name_the_value(void **state) {
    const gputune_border none = GPUTUNE_BORDER_NONE;
    const float w[16] = {0};
    float y[9];
    assert_fails(gputune_conv2d_host(*state, GPUTUNE_F32, none, 3, 3, 4, 4, image, 4, w, y, 3),
                 GPUTUNE_INVALID, "filter (4x4) is larger");
    assert_fails(gputune_conv2d_host(*state, GPUTUNE_F32, 5, 3, 3, 2, 2, image, 4, w, y, 3),
                 GPUTUNE_INVALID, "border is 5");
    assert_fails(gputune_conv2d_host(*state, GPUTUNE_F32, none, 3, 3, 2, 2, image, 2, w, y, 3),
                 GPUTUNE_INVALID, "x_pitch is 2");
    assert_fails(gputune_conv2d_host(*state, GPUTUNE_F32, none, 3, 3, 2, 2, image, 4, NULL, y, 3),
                 GPUTUNE_INVALID, "W is NULL");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_border_fills_the_corner_its_own_way),
        cmocka_unit_test(the_constants_are_the_values_of_the_field),
        cmocka_unit_test(weights_change_between_runs_and_gaps_stay),
        cmocka_unit_test(refusals_name_the_value),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
