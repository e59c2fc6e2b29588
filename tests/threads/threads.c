/* Threads that share what the library lets them share, on GPUTUNE_DEVICE or else device 0. */
#include "plan.h"

#include "testing.h"

#include <stdio.h>

enum { THREADS = 8, SIDE = 64, AREA = SIDE * SIDE };

void sgemm_(const char *trans_a, const char *trans_b, const int *m, const int *n, const int *k,
            const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
            const void *beta, void *c, const int *ldc);

static const float a[] = {1, 2, 3, 4};
static const float b[] = {5, 6, 7, 8};
static const float product[] = {19, 22, 43, 50};
static const char *const no_database[] = {"db=", "site_db=", NULL};

static gputune_context *gpu;
static gputune_plan *plan;

typedef struct {
    void (*work)(int number);
    int number;
    pthread_barrier_t *start;
} task;

static void *run_task(void *closure) {
    const task *mine = closure;
    pthread_barrier_wait(mine->start);
    mine->work(mine->number);
    return NULL;
}

static void in_threads(void (*work)(int number)) {
    pthread_barrier_t start;
    pthread_t threads[THREADS];
    task tasks[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        tasks[i] = (task){work, i + 1, &start};
        assert_ok(pthread_create(&threads[i], NULL, run_task, &tasks[i]));
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&start);
}

static void check_multiple(const float *c, int factor) {
    for (int i = 0; i < 4; i++)
        CHECK(c[i] == (float)factor * product[i]);
}

/* A is padded with zeros to `k` columns, so that each k is another plan with the same result. */
static void multiply_arrays(gputune_context *context, int alpha, int k) {
    float wide_a[2 * 256] = {a[0], a[1]};
    float tall_b[2 * 256] = {b[0], b[1], b[2], b[3]};
    float c[4];
    wide_a[k] = a[2];
    wide_a[k + 1] = a[3];
    CHECK(!gputune_gemm_host(context, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, 0, 0, 2, 2, k,
                             &(float){(float)alpha}, wide_a, k, tall_b, 2, &(float){0}, c, 2));
    check_multiple(c, alpha);
}

static void open_multiply_and_close(int number) {
    for (int i = 0; i < 2; i++) {
        gputune_context *own;
        CHECK(!gputune_open(&own, NULL, no_database));
        multiply_arrays(own, number, 2);
        gputune_close(own);
    }
}

/* The first test, so that the threads also race to load the driver. */
TEST(contexts_come_and_go) {
    in_threads(open_multiply_and_close);
}

static void multiply_many_sizes(int number) {
    for (int i = 0; i < 40; i++)
        multiply_arrays(gpu, number, 3 + 2 * ((11 * number + i) % 100));
}

TEST(one_context_with_more_sizes_than_its_plan_cache_holds) {
    assert_ok(gputune_open(&gpu, NULL, no_database));
    in_threads(multiply_many_sizes);
    gputune_close(gpu);
}

static void multiply_refresh_and_record(int number) {
    for (int i = 0; i < 20; i++) {
        multiply_arrays(gpu, number, 249 + 2 * (i % 3));
        if (number % 4 == 0)
            CHECK(!gputune_refresh(gpu));
    }
}

TEST(refreshing_loses_no_call_and_no_count) {
    gputune_recording *recording;
    int count;
    int64_t total = 0;
    assert_ok(gputune_open(&gpu, NULL, no_database));
    assert_ok(gputune_record_start(gpu));
    in_threads(multiply_refresh_and_record);
    assert_ok(gputune_recording_read(&recording, gpu, &count));
    for (int i = 0; i < count; i++) {
        const char *key;
        int64_t runs;
        assert_ok(gputune_recording_problem(recording, i, &key, &runs));
        total += runs;
    }
    assert_int_equal(total, 20 * THREADS);
    gputune_recording_destroy(recording);
    gputune_close(gpu);
}

/* OpenCL keeps a launch's arguments in its kernel, so no two threads may be in one plan's launches.
 * This count is open to the same race, where ThreadSanitizer can see it. */
static const gt_backend *real_backend;
static int launches;

static gt_status count_launch(gt_device *device, void *kernel, const gt_launch *launch,
                              gt_value *values, void *stream) {
    launches++;
    return real_backend->launch(device, kernel, launch, values, stream);
}

static int calls_each;

/* A and B lie in the corners of matrices of zeros, and each call adds to C. */
static void run_the_plan(int number) {
    gt_device *device = &gpu->device;
    const gputune_config *config;
    CHECK(!gputune_plan_config(plan, &config));
    int64_t side = plan->problem.operand[0].extent[3];
    float host[3][AREA] = {{0}};
    gputune_buffer x[3];
    for (int i = 0; i < 4; i++) {
        host[0][i / 2 * side + i % 2] = a[i];
        host[1][i / 2 * side + i % 2] = b[i];
    }
    for (int i = 0; i < 3; i++)
        CHECK(!gt_device_allocate(device, sizeof host[i], &x[i]) &&
              !device->backend->upload(device, x[i], host[i], sizeof host[i]));
    for (int i = 0; i < calls_each; i++)
        CHECK(!gputune_plan_run(plan, x, 3, (float[]){(float)number, 1}, NULL));
    float *c = host[2];
    CHECK(!device->backend->download(device, c, x[2], sizeof host[2]));
    check_multiple((float[]){c[0], c[1], c[side], c[side + 1]}, calls_each * number);
    for (int i = 0; i < 3; i++)
        gt_device_release(device, &x[i]);
}

static void share_a_plan(const char *size, const char *const *options, int calls) {
    gputune_problem *problem;
    assert_ok(gputune_open(&gpu, NULL, no_database));
    assert_ok(gputune_problem_create(&problem, "matmul"));
    assert_ok(gputune_problem_set_text(problem, "size", size));
    assert_ok(gputune_plan_create(&plan, gpu, problem, options));
    real_backend = gpu->device.backend;
    gt_backend counting = *real_backend;
    counting.launch = count_launch;
    gpu->device.backend = &counting;
    calls_each = calls;
    launches = 0;
    in_threads(run_the_plan);
    assert_true(launches >= THREADS * calls);
    gputune_plan_destroy(plan);
    gputune_problem_destroy(problem);
    gputune_close(gpu);
}

TEST(one_plan_with_an_alpha_for_each_thread) {
    share_a_plan("2", NULL, 1000);
}

TEST(one_plan_and_its_workspace) {
    static const char *const split_plan[] = {
        "variant=tiled",
        "params=block_m=32 block_n=32 block_k=8 tile_m=4 tile_n=4 lanes_n=8 order=0 split_k=2",
        NULL};
    share_a_plan("64", split_plan, 20);
}

/* Large enough for the library's own threads: those of the host's code, and the pinned lanes. */
TEST(the_librarys_own_threads) {
    enum { LENGTH = 1500 };
    static const char *const sides[] = {"side=host", "side=device"};
    static float c[LENGTH * LENGTH];
    for (int i = 0; i < GT_COUNT(c); i++)
        c[i] = 1;
    for (int i = 0; i < GT_COUNT(sides); i++) {
        assert_ok(gputune_open(&gpu, NULL, (const char *[]){"db=", "site_db=", sides[i], NULL}));
        assert_ok(gputune_gemm_host(gpu, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, 0, 0, LENGTH, LENGTH, 0,
                                    &(float){1}, NULL, 1, NULL, LENGTH, &(float){2}, c, LENGTH));
        gputune_close(gpu);
    }
    for (int i = 0; i < GT_COUNT(c); i++)
        CHECK(c[i] == 4);
}

static void call_the_blas(int number) {
    const int two = 2;
    for (int i = 0; i < 10; i++) {
        float c[4];
        sgemm_("n", "n", &two, &two, &two, &(float){(float)number}, b, &two, a, &two, &(float){0},
               c, &two);
        check_multiple(c, number);
    }
}

TEST(the_blas_drop_in) {
    in_threads(call_the_blas);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contexts_come_and_go),
        cmocka_unit_test(one_context_with_more_sizes_than_its_plan_cache_holds),
        cmocka_unit_test(refreshing_loses_no_call_and_no_count),
        cmocka_unit_test(one_plan_with_an_alpha_for_each_thread),
        cmocka_unit_test(one_plan_and_its_workspace),
        cmocka_unit_test(the_librarys_own_threads),
        cmocka_unit_test(the_blas_drop_in),
    };
    setenv("GPUTUNE_BLAS", "always", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
