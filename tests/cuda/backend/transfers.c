/* Large host arrays, which go through pinned memory in chunks and on several threads. */
#include "application.h"

#include "os.h"

/* Over 8 MiB, in rows that straddle the chunks. */
enum { ROWS = 2101, COLUMNS = 1001, PITCH = COLUMNS + 2 };

static float c[ROWS * PITCH];

static gputune_status double_c(gputune_context *gpu) {
    for (int i = 0; i < GT_COUNT(c); i++)
        c[i] = (float)i;
    return gputune_gemm_host(gpu, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, 0, 0, ROWS, COLUMNS, 0,
                             &(float){1}, NULL, 1, NULL, COLUMNS, &(float){2}, c, PITCH);
}

static void assert_doubles_c(gputune_context *gpu, long pinned) {
    assert_ok(double_c(gpu));
    for (int i = 0; i < GT_COUNT(c); i++)
        require_that(c[i] == (float)(i % PITCH < COLUMNS ? 2 * i : i), "c[%d] is %g", i, c[i]);
    assert_int_equal(fake_cuda_count("pinned"), pinned);
}

TEST(chunks_reach_their_places_even_after_one_has_failed) {
    long before = live_objects();
    gputune_context *gpu = open_device("cuda:0");
    setenv("FAKE_CUDA_FAIL", "cuMemcpyHtoDAsync_v2:4:999", 1);
    assert_fails(double_c(gpu), GPUTUNE_DEVICE_FAILED, "cuMemcpyHtoDAsync_v2");
    assert_doubles_c(gpu, gt_core_count() > 1);
    gputune_close(gpu);
    assert_int_equal(live_objects(), before);
}

TEST(a_refusal_to_pin_costs_only_speed) {
    gputune_context *gpu = open_device("cuda:0");
    setenv("FAKE_CUDA_FAIL", "cuMemAllocHost_v2:1+:2", 1);
    assert_doubles_c(gpu, 0);
    gputune_close(gpu);
}

TEST(pinning_can_be_turned_off) {
    gputune_context *gpu;
    assert_ok(gputune_open(&gpu, "cuda:0", OPTIONS("db=", "site_db=", "pinned=no")));
    assert_doubles_c(gpu, 0);
    gputune_close(gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_APPLICATION(chunks_reach_their_places_even_after_one_has_failed),
        IN_APPLICATION(a_refusal_to_pin_costs_only_speed),
        IN_APPLICATION(pinning_can_be_turned_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
