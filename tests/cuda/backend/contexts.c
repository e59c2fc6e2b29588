/* The CUDA backend among an application's own contexts and threads. */
#include "application.h"

TEST(the_callers_context_stays_current) {
    void *own;
    assert_cuda(cuCtxCreate_v2(&own, 0, 0));
    gputune_context *gpu = open_device("cuda:0");
    assert_ptr_equal(current_context(), own);
    assert_product(gpu);
    assert_ptr_equal(current_context(), own);
    gputune_close(gpu);
    assert_ptr_equal(current_context(), own);
    assert_cuda(cuCtxDestroy_v2(own));
}

typedef struct {
    gputune_context *gpu;
    gputune_status status, adopting;
    float c;
    void *current;
} errand;

static void *multiply_with_no_context(void *closure) {
    errand *job = closure;
    gputune_context *adopted;
    job->status =
        gputune_gemm_host(job->gpu, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, 0, 0, 1, 1, 2, &(float){1},
                          (float[]){1, 2}, 2, (float[]){5, 7}, 1, &(float){0}, &job->c, 1);
    job->adopting = gputune_open_cuda(&adopted, NULL, NULL);
    cuCtxGetCurrent(&job->current);
    return NULL;
}

TEST(a_new_thread_needs_no_context_and_is_left_with_none) {
    errand job = {.gpu = open_device("cuda:0")};
    on_another_thread(multiply_with_no_context, &job);
    assert_true(job.status == GPUTUNE_OK && job.c == 19);
    assert_null(job.current);
    assert_int_equal(job.adopting, GPUTUNE_INVALID);
    gputune_close(job.gpu);
}

static void *adopt_the_current_context(void *context) {
    gputune_context *gpu;
    void *used = NULL;
    cuCtxPushCurrent_v2(context);
    if (gputune_open_cuda(&gpu, NULL, NULL) == GPUTUNE_OK)
        gputune_context_handles(gpu, &used, NULL);
    gputune_close(gpu);
    cuCtxPopCurrent_v2(NULL);
    return used;
}

TEST(a_thread_with_a_small_stack_adopts_its_current_context) {
    pthread_attr_t attributes;
    pthread_t thread;
    void *used;
    assert_ok(pthread_attr_init(&attributes));
    assert_ok(pthread_attr_setstacksize(&attributes, 64 << 10));
    assert_ok(pthread_create(&thread, &attributes, adopt_the_current_context, current_context()));
    assert_ok(pthread_join(thread, &used));
    assert_ptr_equal(used, current_context());
    pthread_attr_destroy(&attributes);
}

TEST(an_adopted_context_is_used_and_outlives_the_library) {
    void *own;
    void *used;
    gputune_context *gpu;
    setenv("FAKE_CUDA_DEVICES", "2", 1);
    enter_primary_context(1);
    assert_cuda(cuCtxCreate_v2(&own, 0, 1));
    gputune_buffer x[] = {filled(1, AREA), filled(2, AREA), filled(0, AREA)};
    assert_cuda(cuCtxPopCurrent_v2(NULL));
    long before = live_objects();

    assert_ok(gputune_open_cuda(&gpu, own, OPTIONS("db=", "site_db=")));
    assert_ok(gputune_context_handles(gpu, &used, NULL));
    assert_ptr_equal(used, own);
    gputune_plan *plan = plan_for(gpu, "64", OPTIONS(SPLIT_PLAN));
    assert_ok(gputune_plan_run(plan, x, 3, NULL, NULL));
    gputune_plan_destroy(plan);
    gputune_close(gpu);
    assert_int_equal(live_objects(), before);
    assert_all(x[2].handle, AREA, 2 * SIDE);
    assert_cuda(cuCtxDestroy_v2(own));
    leave_primary_context(1);
}

TEST(what_is_no_context_is_not_swapped_for_the_current_one) {
    int not_a_context;
    gputune_context *gpu;
    assert_fails(gputune_open_cuda(&gpu, &not_a_context, NULL), GPUTUNE_DEVICE_FAILED,
                 "invalid device context");
}

TEST(twins_share_binaries_and_no_handles) {
    setenv("FAKE_CUDA_DEVICES", "2", 1);
    gputune_context *twins[] = {open_device("cuda:0"), open_device("1")};
    for (int device = 0; device < 2; device++) {
        void *used;
        assert_ok(gputune_context_handles(twins[device], &used, NULL));
        assert_ptr_equal(used, enter_primary_context(device));
        gputune_buffer x[] = {filled(1, AREA), filled(2, AREA), filled(0, AREA)};
        gputune_plan *plan =
            plan_for(twins[device], "64", OPTIONS(SPLIT_PLAN, device ? "compile=no" : NULL));
        assert_ok(gputune_plan_run(plan, x, 3, NULL, NULL));
        assert_all(x[2].handle, AREA, 2 * SIDE);
        gputune_plan_destroy(plan);
        leave_primary_context(device);
    }
    gputune_close(twins[0]);
    gputune_close(twins[1]);
}

TEST(opening_and_closing_leak_nothing_and_free_nothing_of_the_callers) {
    gputune_buffer kept = filled(7, 4);
    long before = live_objects();
    for (int i = 0; i < 200; i++) {
        gputune_context *gpu = open_device("cuda:0");
        assert_product(gpu);
        gputune_close(gpu);
        assert_int_equal(live_objects(), before);
    }
    assert_all(kept.handle, 4, 7);
}

TEST(cached_plans_share_a_workspace_that_goes_with_them) {
    gputune_context *gpu = open_device("cuda:0");
    gputune_buffer x[] = {filled(1, AREA), filled(1, AREA), filled(0, 1)};
    long before = fake_cuda_count("allocations");
    for (int k = 2001; k < 2200; k += 2)
        assert_ok(gputune_gemm(gpu, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, 0, 0, 1, 1, k, &(float){0},
                               x[0], k, x[1], 1, &(float){0}, x[2], 1, NULL));
    assert_int_equal(fake_cuda_count("allocations") - before, 1); /* the workspace */
    gputune_close(gpu);
    assert_int_equal(fake_cuda_count("allocations"), before);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_APPLICATION(the_callers_context_stays_current),
        IN_APPLICATION(a_new_thread_needs_no_context_and_is_left_with_none),
        IN_APPLICATION(a_thread_with_a_small_stack_adopts_its_current_context),
        IN_APPLICATION(an_adopted_context_is_used_and_outlives_the_library),
        IN_APPLICATION(what_is_no_context_is_not_swapped_for_the_current_one),
        IN_APPLICATION(twins_share_binaries_and_no_handles),
        IN_APPLICATION(opening_and_closing_leak_nothing_and_free_nothing_of_the_callers),
        IN_APPLICATION(cached_plans_share_a_workspace_that_goes_with_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
