/* The library's denoising calls, on GPUTUNE_DEVICE or else device 0. */
#include "gputune.h"

#include "op.h"
#include "testing.h"

#include <math.h>
#include <string.h>

/* Large enough for the host to cut it in tiles, which the device does not. */
enum { HEIGHT = 1030, WIDTH = 1040, COUNT = HEIGHT * WIDTH };

static float noisy[COUNT], on_host[COUNT], on_device[COUNT];

static gputune_context *open_on(const char *side) {
    gputune_context *context;
    assert_ok(gputune_open(&context, NULL, (const char *[]){"db=", "site_db=", side, NULL}));
    return context;
}

static double clean_at(int i) {
    return (i / WIDTH / 90 + i % WIDTH / 70) % 2;
}

/* The noise is uniform, with a deviation of 0.058. */
static void draw_picture(void) {
    uint64_t random = 0;
    for (int i = 0; i < COUNT; i++)
        noisy[i] = (float)(clean_at(i) + (double)gt_random_between(&random, -1000, 1000) / 1e4);
}

TEST(the_hosts_tiles_agree_with_the_devices_whole) {
    gputune_context *host = open_on("side=host"), *device = open_on("side=device");
    float sigma;
    assert_ok(gputune_denoise_host(host, GPUTUNE_F32, HEIGHT, WIDTH, 1, noisy, on_host, &sigma));
    assert_ok(gputune_denoise_host(device, GPUTUNE_F32, HEIGHT, WIDTH, 1, noisy, on_device, NULL));
    assert_true(fabs(sigma - 0.058) < 0.004);
    double squares = 0;
    for (int i = 0; i < COUNT; i++) {
        require_that(fabsf(on_host[i] - on_device[i]) < 1e-5F, "pixel %d differs", i);
        squares += pow(on_device[i] - clean_at(i), 2);
    }
    assert_true(sqrt(squares / COUNT) < 0.058 / 4);
    gputune_close(host);
    gputune_close(device);
}

TEST(device_buffers) {
    enum { SIDE = 40, BYTES = SIDE * SIDE * sizeof(float) };
    gputune_context *context = open_on("side=device");
    gputune_buffer input, output, sigma;
    assert_ok(gputune_buffer_allocate(context, BYTES, &input));
    assert_ok(gputune_buffer_allocate(context, BYTES, &output));
    assert_ok(gputune_buffer_allocate(context, sizeof(float), &sigma));
    assert_ok(gputune_buffer_write(context, input, noisy, BYTES, NULL));
    assert_ok(gputune_denoise(context, GPUTUNE_F32, SIDE, SIDE, 1, input, output, sigma, NULL));
    assert_ok(gputune_buffer_read(context, on_device, output, BYTES, NULL));
    assert_ok(gputune_denoise_host(context, GPUTUNE_F32, SIDE, SIDE, 1, noisy, on_host, NULL));
    assert_memory_equal(on_device, on_host, BYTES);
    assert_fails(gputune_denoise(context, GPUTUNE_F32, SIDE, SIDE, 1, input, input, sigma, NULL),
                 GPUTUNE_INVALID, "in place");
    assert_fails(gputune_denoise_host(context, GPUTUNE_F32, 8, 8, 5, noisy, on_host, NULL),
                 GPUTUNE_INVALID, "channels is 5");
    gputune_close(context);
}

TEST(stretching_does_not_hide_an_infinite_sample) {
    enum { SIDE = 200 };
    const char *const sides[] = {"side=host", "side=device"};
    const float white_slope_contrast_top[] = {0, 1, 1, 0};
    gputune_problem *problem;
    float sigma;
    assert_ok(gputune_problem_from_key(&problem, "denoise height=200 width=200 stretch=1"));
    memcpy(on_host, noisy, sizeof(float[SIDE][SIDE]));
    on_host[0] = INFINITY;
    for (int i = 0; i < 2; i++) {
        gputune_context *context = open_on(sides[i]);
        assert_ok(gputune_compute_host(context, problem, (void *[]){on_host, on_device, &sigma}, 3,
                                       white_slope_contrast_top, NULL));
        assert_true(isnan(on_device[0]) && isnan(on_device[SIDE * SIDE - 1]));
        gputune_close(context);
    }
    gputune_problem_destroy(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hosts_tiles_agree_with_the_devices_whole),
        cmocka_unit_test(device_buffers),
        cmocka_unit_test(stretching_does_not_hide_an_infinite_sample),
    };
    draw_picture();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
