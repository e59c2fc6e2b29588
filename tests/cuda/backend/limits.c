/* The CUDA backend at the limits of kernels, grids and memory. */
#include "application.h"
#include "op.h"

static int64_t of_first_launch(const gputune_plan *plan, const char *name) {
    const gputune_config *config;
    int64_t value;
    assert_ok(gputune_plan_config(plan, &config));
    assert_ok(gputune_launch_get(config, 0, name, &value));
    return value;
}

TEST(a_group_too_large_for_its_kernel_is_refused) {
    setenv("FAKE_CUDA_KERNEL_THREADS", "128", 1);
    gputune_context *gpu = open_device("cuda:0");
    gputune_problem *problem = matmul("2");
    gputune_plan *plan;
    assert_fails(gputune_plan_create(&plan, gpu, problem,
                                     OPTIONS("variant=per-element", "params=group_m=4 group_n=64")),
                 GPUTUNE_UNSUPPORTED, "allows groups of 128, not 256");
    assert_ok(gputune_plan_create(&plan, gpu, problem, NULL));
    assert_in_range(of_first_launch(plan, "group_items"), 1, 128);
    assert_product(gpu);
    gputune_plan_destroy(plan);
    gputune_problem_destroy(problem);
    gputune_close(gpu);
}

TEST(an_empty_product_launches_nothing) {
    gputune_context *gpu = open_device("cuda:0");
    gputune_buffer none = {0};
    long launches = fake_cuda_count("launches");
    assert_ok(gputune_gemm(gpu, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, 0, 0, 0, 2, 2, &(float){1}, none, 2,
                           none, 2, &(float){3}, none, 2, NULL));
    assert_int_equal(fake_cuda_count("launches"), launches);
    gputune_close(gpu);
}

TEST(a_batch_of_65536_images_fits_the_grid) {
    enum { BATCH = 65536 };
    gputune_context *gpu = open_device("cuda:0");
    gputune_problem *problem;
    assert_ok(gputune_problem_create(&problem, "conv2d"));
    assert_ok(gputune_problem_set_text(problem, "size", "2"));
    assert_ok(gputune_problem_set_text(problem, "filter", "2"));
    assert_ok(gputune_problem_set(problem, "batch", BATCH));
    gputune_buffer x[] = {filled(2, 4 * BATCH), filled(3, 4), filled(0, BATCH)};
    assert_ok(gputune_compute(gpu, problem, x, 3, NULL, NULL));
    assert_all(x[2].handle, BATCH, 24);

    /* The library's own choice may put several images in a group. */
    gputune_plan *plan;
    x[2] = filled(0, BATCH);
    assert_ok(
        gputune_plan_create(&plan, gpu, problem, OPTIONS("variant=per-element", "params=items=1")));
    assert_int_equal(of_first_launch(plan, "groups"), BATCH);
    assert_ok(gputune_plan_run(plan, x, 3, NULL, NULL));
    assert_all(x[2].handle, BATCH, 24);
    gputune_plan_destroy(plan);
    gputune_problem_destroy(problem);
    gputune_close(gpu);
}

TEST(every_variant_reaches_the_element_at_2_to_the_31) {
    enum { ONE = 0x3C00, FIVE = 0x4500 };
    const int64_t ldc = INT64_C(1) << 30;
    gputune_context *gpu = open_device("cuda:0");
    gputune_problem *problem = matmul("3x1x1");
    assert_ok(gputune_problem_set_text(problem, "dtype", "f16"));
    assert_ok(gputune_problem_set(problem, "ldc", ldc));
    assert_ok(gputune_problem_set(problem, "unaligned", 1));
    gputune_buffer x[] = {filled(0, 2), filled(0, 1), {0}};
    assert_cuda(cuMemAlloc_v2(&x[2].handle, (2 * ldc + 1) * sizeof(uint16_t)));
    ((uint16_t *)x[0].handle)[2] = FIVE;
    ((uint16_t *)x[1].handle)[0] = ONE;
    uint16_t *third = (uint16_t *)x[2].handle + 2 * ldc;
    const gt_op *op = gt_op_at(0);
    for (int i = 0; i < op->variant_count; i++) {
        char option[64];
        gputune_plan *plan;
        const char *name = op->variants[i]->name;
        if (!strcmp(name, "modular") || !strcmp(name, "halves")) /* they take no f16 */
            continue;
        snprintf(option, sizeof option, "variant=%s", name);
        assert_ok(gputune_plan_create(&plan, gpu, problem, OPTIONS(option)));
        *third = 0;
        assert_ok(gputune_plan_run(plan, x, 3, NULL, NULL));
        require_that(*third == FIVE, "%s gave %#x", option, *third);
        gputune_plan_destroy(plan);
    }
    gputune_problem_destroy(problem);
    gputune_close(gpu);
}

TEST(the_passes_of_a_split_reach_the_elements_at_2_to_the_31) {
    const int64_t ld = INT64_C(1) << 30;
    setenv("FAKE_CUDA_MEMORY", "34359738368", 1);
    gputune_context *gpu = open_device("cuda:0");
    gputune_problem *problem = matmul("3x1x1");
    assert_ok(gputune_problem_set_text(problem, "math", "split"));
    assert_ok(gputune_problem_set(problem, "lda", ld));
    assert_ok(gputune_problem_set(problem, "ldc", ld));
    gputune_buffer x[] = {{0}, filled(3, 1), {0}};
    for (int i = 0; i < 3; i += 2)
        assert_cuda(cuMemAlloc_v2(&x[i].handle, (2 * ld + 1) * sizeof(float)));
    for (int row = 0; row < 3; row++)
        ((float *)x[0].handle)[row * ld] = (float)row;
    gputune_plan *plan;
    assert_ok(gputune_plan_create(&plan, gpu, problem, OPTIONS("variant=halves")));
    assert_ok(gputune_plan_run(plan, x, 3, NULL, NULL));
    assert_floats((float *)x[2].handle + 2 * ld, 6);
    gputune_plan_destroy(plan);
    gputune_problem_destroy(problem);
    gputune_close(gpu);
}

TEST(haar_reaches_the_signal_at_2_to_the_31) {
    const int64_t stride = INT64_C(1) << 31;
    setenv("FAKE_CUDA_MEMORY", "17179869184", 1);
    gputune_context *gpu = open_device("cuda:0");
    gputune_problem *problem;
    assert_ok(gputune_problem_create(&problem, "haar"));
    assert_ok(gputune_problem_set_text(problem, "size", "2x2"));
    assert_ok(gputune_problem_set(problem, "levels", 1));
    assert_ok(gputune_problem_set(problem, "batch", 2));
    assert_ok(gputune_problem_set(problem, "coefficient_stride", stride));
    gputune_buffer x[] = {filled(3, 8), {0}};
    assert_cuda(cuMemAlloc_v2(&x[1].handle, (stride + 4) * sizeof(float)));
    assert_ok(gputune_compute(gpu, problem, x, 2, NULL, NULL));
    assert_floats((float *)x[1].handle + stride, 6, 0, 0, 0);
    gputune_problem_destroy(problem);
    gputune_close(gpu);
}

TEST(with_no_room_for_a_workspace_a_plan_does_without) {
    enum { DEPTH = 2001 };
    gputune_context *gpu = open_device("cuda:0");
    gputune_buffer x[] = {filled(1, DEPTH), filled(2, DEPTH), filled(0, 1)};
    for (int has_room = 1; has_room >= 0; has_room--) {
        int64_t bytes;
        setenv("FAKE_CUDA_FAIL", has_room ? "" : "cuMemAlloc_v2:1+:2", 1);
        gputune_plan *plan = plan_for(gpu, "1x1x2001", NULL);
        assert_ok(gputune_plan_workspace_bytes(plan, &bytes));
        assert_int_equal(bytes > 0, has_room);
        assert_ok(gputune_plan_run(plan, x, 3, (float[]){1, 1}, NULL));
        gputune_plan_destroy(plan);
    }
    assert_all(x[2].handle, 1, 2 * 2 * DEPTH);
    gputune_close(gpu);
}

TEST(a_plan_keeps_no_large_workspace_for_unaligned_operands) {
    gputune_context *gpu = open_device("cuda:0");
    gputune_problem *problem;
    gputune_plan *plan;
    int64_t bytes;
    assert_ok(gputune_problem_create(&problem, "matmul"));
    assert_ok(gputune_problem_set_text(problem, "size", "8192"));
    assert_ok(gputune_problem_set_text(problem, "dtype", "f16"));
    assert_ok(gputune_plan_create(&plan, gpu, problem, OPTIONS("variant=hopper")));
    assert_ok(gputune_plan_workspace_bytes(plan, &bytes));
    assert_int_equal(bytes, 0);
    gputune_plan_destroy(plan);
    gputune_problem_destroy(problem);
    gputune_close(gpu);
}

TEST(a_full_device_refuses_host_arrays_and_recovers) {
    gputune_context *gpu = open_device("cuda:0");
    float x[3][4] = {{0}};
    setenv("FAKE_CUDA_FAIL", "cuMemAlloc_v2:2:2", 1);
    assert_fails(gputune_gemm_host(gpu, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, 0, 0, 2, 2, 2, &(float){1},
                                   x[0], 2, x[1], 2, &(float){0}, x[2], 2),
                 GPUTUNE_NO_MEMORY, "not enough memory on Fake GPU");
    assert_product(gpu);
    gputune_close(gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_APPLICATION(a_group_too_large_for_its_kernel_is_refused),
        IN_APPLICATION(an_empty_product_launches_nothing),
        IN_APPLICATION(a_batch_of_65536_images_fits_the_grid),
        IN_APPLICATION(every_variant_reaches_the_element_at_2_to_the_31),
        IN_APPLICATION(the_passes_of_a_split_reach_the_elements_at_2_to_the_31),
        IN_APPLICATION(haar_reaches_the_signal_at_2_to_the_31),
        IN_APPLICATION(with_no_room_for_a_workspace_a_plan_does_without),
        IN_APPLICATION(a_plan_keeps_no_large_workspace_for_unaligned_operands),
        IN_APPLICATION(a_full_device_refuses_host_arrays_and_recovers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
