/* The device memory that idle plans hold. */
#include "application.h"

static int64_t own_need(const gputune_plan *plan) {
    const gputune_config *config;
    int64_t bytes;
    assert_ok(gputune_plan_config(plan, &config));
    assert_ok(gputune_config_get(config, "workspace_bytes", &bytes));
    return bytes;
}

/* Tensor cores would repack unaligned operands of these sizes, through several MiB for each. */
TEST(the_plans_of_a_model_hold_what_the_largest_needs) {
    enum { PLANS = 128 };
    static const int widths[][2] = {{2304, 768}, {768, 768}, {3072, 768}, {768, 3072}};
    gputune_context *gpu = open_device("cuda:0");
    gputune_plan *plans[PLANS];
    gputune_problem *problem = matmul("1");
    assert_ok(gputune_problem_set_text(problem, "dtype", "f16"));
    long before = fake_cuda_count("bytes");
    int64_t largest = 1 << 20;
    for (int i = 0; i < PLANS; i++) {
        assert_ok(gputune_problem_set(problem, "m", 97 + i / 4));
        assert_ok(gputune_problem_set(problem, "n", widths[i % 4][0]));
        assert_ok(gputune_problem_set(problem, "k", widths[i % 4][1]));
        assert_ok(gputune_plan_create(&plans[i], gpu, problem, NULL));
        largest = gt_max(largest, own_need(plans[i]));
    }
    assert_in_range(fake_cuda_count("bytes") - before, 0, largest);
    for (int i = 0; i < PLANS; i++)
        gputune_plan_destroy(plans[i]);
    assert_int_equal(fake_cuda_count("bytes"), before);
    gputune_problem_destroy(problem);
    gputune_close(gpu);
}

TEST(the_workspace_grows_and_shrinks_under_a_plan_in_use) {
    gputune_context *gpu = open_device("cuda:0");
    gputune_buffer x[] = {filled(1, AREA), filled(2, AREA), filled(0, AREA)};
    long before = fake_cuda_count("bytes");
    gputune_plan *small = plan_for(gpu, "64", OPTIONS(SPLIT_PLAN));
    assert_ok(gputune_plan_run(small, x, 3, (float[]){1, 1}, NULL));

    gputune_plan *large = plan_for(gpu, "128x64x64", OPTIONS(SPLIT_PLAN));
    assert_int_equal(fake_cuda_count("bytes") - before, own_need(large));
    assert_ok(gputune_plan_run(small, x, 3, (float[]){1, 1}, NULL));

    gputune_plan_destroy(large);
    assert_int_equal(fake_cuda_count("bytes") - before, own_need(small));
    assert_ok(gputune_plan_run(small, x, 3, (float[]){1, 1}, NULL));
    assert_all(x[2].handle, AREA, 3 * 2 * SIDE);
    gputune_plan_destroy(small);
    gputune_close(gpu);
}

TEST(a_plan_that_finds_no_room_costs_the_others_nothing) {
    gputune_context *gpu = open_device("cuda:0");
    gputune_buffer x[] = {filled(1, AREA), filled(2, AREA), filled(0, AREA)};
    gputune_plan *small = plan_for(gpu, "64", OPTIONS(SPLIT_PLAN));
    gputune_problem *problem = matmul("128x64x64");
    gputune_plan *large;
    setenv("FAKE_CUDA_FAIL", "cuMemAlloc_v2:1+:2", 1);
    assert_fails(gputune_plan_create(&large, gpu, problem, OPTIONS(SPLIT_PLAN)), GPUTUNE_NO_MEMORY,
                 "not enough memory");
    assert_ok(gputune_plan_run(small, x, 3, NULL, NULL));
    assert_all(x[2].handle, AREA, 2 * SIDE);
    gputune_problem_destroy(problem);
    gputune_plan_destroy(small);
    gputune_close(gpu);
}

TEST(a_plan_without_a_workspace_waits_for_no_other) {
    gputune_context *gpu = open_device("cuda:0");
    gputune_buffer x[] = {filled(1, AREA), filled(2, AREA), filled(0, AREA)};
    gputune_plan *split = plan_for(gpu, "64", OPTIONS(SPLIT_PLAN));
    gputune_plan *whole = plan_for(gpu, "64", OPTIONS("max_workspace=0"));
    assert_ok(gputune_plan_run(split, x, 3, NULL, NULL));
    setenv("FAKE_CUDA_FAIL", "cuStreamWaitEvent:1+:1,cuEventRecord:1+:1", 1);
    assert_ok(gputune_plan_run(whole, x, 3, NULL, NULL));
    gputune_plan_destroy(split);
    gputune_plan_destroy(whole);
    gputune_close(gpu);
}

/* Alpha is 0, so that the fake need not multiply. The key tells which plan ran. */
TEST(one_call_on_unaligned_operands_gets_kernels_of_their_own) {
    enum { LENGTH = 1024, WORDS = LENGTH * LENGTH / 2 + 1 };
    gputune_context *gpu = open_device("cuda:0");
    gputune_buffer x = filled(0, WORDS), y = filled(0, WORDS), c = filled(0, WORDS);
    x.offset_bytes = y.offset_bytes = 2;
    assert_ok(gputune_record_start(gpu));
    assert_ok(gputune_gemm(gpu, GPUTUNE_F16, GPUTUNE_ROW_MAJOR, 0, 0, 128, LENGTH, LENGTH,
                           &(float){0}, x, LENGTH, y, LENGTH, &(float){0}, c, LENGTH, NULL));
    gputune_recording *recording;
    int count;
    const char *key;
    int64_t runs;
    assert_ok(gputune_recording_read(&recording, gpu, &count));
    assert_ok(gputune_recording_problem(recording, 0, &key, &runs));
    assert_string_equal(key, "matmul m=128 n=1024 k=1024 dtype=f16 unaligned=1");
    gputune_recording_destroy(recording);
    gputune_close(gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_APPLICATION(the_plans_of_a_model_hold_what_the_largest_needs),
        IN_APPLICATION(the_workspace_grows_and_shrinks_under_a_plan_in_use),
        IN_APPLICATION(a_plan_that_finds_no_room_costs_the_others_nothing),
        IN_APPLICATION(a_plan_without_a_workspace_waits_for_no_other),
        IN_APPLICATION(one_call_on_unaligned_operands_gets_kernels_of_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
