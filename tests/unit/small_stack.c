/* The public calls on a thread with little stack, with every cache empty. */
#include "gputune.h"

#include "folders.h"
#include "testing.h"
#include "util.h"

#include <pthread.h>
#include <ucontext.h>

/* The sanitizers' frames and threads are several times as large. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { STACK_BYTES = 1 << 20 };
#else
enum { STACK_BYTES = 64 << 10 };
#endif

enum { SIDE = 256, AREA = SIDE * SIDE };

static char folder[] = "/tmp/gputune-test-XXXXXX";

static void compute_on_arrays(const char *side) {
    static float ones[AREA], result[AREA];
    for (int i = 0; i < AREA; i++)
        ones[i] = 1;
    gputune_context *gpu;
    CHECK(!gputune_open(&gpu, NULL, (const char *[]){side, NULL}));
    CHECK(!gputune_gemm_host(gpu, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, 0, 0, SIDE, SIDE, SIDE,
                             &(float){1}, ones, SIDE, ones, SIDE, &(float){0}, result, SIDE));
    CHECK(result[AREA - 1] == SIDE);
    CHECK(!gputune_conv2d_host(gpu, GPUTUNE_F32, GPUTUNE_BORDER_EDGE, 9, 9, 3, 3, ones, 9, ones,
                               result, 9));
    CHECK(result[80] == 9);
    CHECK(!gputune_haar_host(gpu, GPUTUNE_F32, GPUTUNE_FORWARD, 2, 2, 1, ones, result));
    CHECK(result[0] == 2);
    gputune_close(gpu);
}

static void plan_and_describe(void) {
    gputune_context *gpu;
    gputune_problem *problem;
    gputune_plan *plan;
    gputune_config *config;
    const gputune_config *planned;
    CHECK(!gputune_open(&gpu, NULL, NULL));
    CHECK(!gputune_problem_create(&problem, "matmul"));
    CHECK(!gputune_problem_set_text(problem, "size", "2"));
    CHECK(!gputune_lookup(&config, gpu, problem, NULL));
    CHECK(!gputune_plan_create(&plan, gpu, problem, NULL));
    CHECK(!gputune_plan_config(plan, &planned));
    gputune_config_destroy(config);
    gputune_close(gpu);
    gputune_plan_destroy(plan);
    gputune_problem_destroy(problem);
}

static void serve_a_binding(void) {
    gputune_devices *devices;
    gputune_context *gpu;
    gputune_problem *problem;
    gputune_config *config;
    gputune_buffer x[3];
    int count;
    double microseconds;
    float value = 3;
    CHECK(!gputune_devices_list(&devices, &count) && count > 0);
    gputune_devices_destroy(devices);
    CHECK(!gputune_open(&gpu, NULL, NULL));
    CHECK(!gputune_record_start(gpu));
    CHECK(!gputune_problem_from_key(&problem, "matmul m=1 n=1 k=1"));
    CHECK(!gputune_lookup(&config, gpu, problem, NULL));
    CHECK(!gputune_stored_time(gpu, config, &microseconds));
    for (int i = 0; i < 3; i++)
        CHECK(!gputune_buffer_allocate(gpu, sizeof value, &x[i]) &&
              !gputune_buffer_write(gpu, x[i], &value, sizeof value, NULL));
    for (int alpha = 1; alpha >= 0; alpha--)
        CHECK(!gputune_compute_with(gpu, problem, x, 3, (float[]){(float)alpha, 2}, NULL, NULL));
    CHECK(!gputune_refresh(gpu) && !gputune_wait(gpu, NULL));
    CHECK(!gputune_buffer_read(gpu, &value, x[2], sizeof value, NULL) && value == 30);
    gputune_config_destroy(config);
    gputune_problem_destroy(problem);
    gputune_close(gpu);
}

static void call_everything(void) {
    serve_a_binding();
    compute_on_arrays("side=auto");
    compute_on_arrays("side=host");
    plan_and_describe();

    gputune_context *gpu;
    CHECK(gputune_open(&gpu, "no such device", NULL) == GPUTUNE_NO_DEVICE);
    CHECK(strstr(gputune_last_error(), "no such device"));
}

static void *run_thread(void *done) {
    call_everything();
    *(bool *)done = true;
    return NULL;
}

TEST(on_a_thread) {
    pthread_attr_t attributes;
    pthread_t thread;
    bool done = false;
    assert_ok(pthread_attr_init(&attributes));
    assert_ok(pthread_attr_setstacksize(&attributes, STACK_BYTES));
    /* A large frame could step over a guard of one page. */
    assert_ok(pthread_attr_setguardsize(&attributes, 1 << 20));
    assert_ok(pthread_create(&thread, &attributes, run_thread, &done));
    assert_ok(pthread_join(thread, NULL));
    pthread_attr_destroy(&attributes);
    assert_true(done);
}

/* Its thread has a large stack, which the library must not take for the one in use. */
TEST(in_a_coroutine) {
    static struct { char below[1 << 20], stack[STACK_BYTES]; } memory;
    ucontext_t caller, coroutine;
    assert_ok(getcontext(&coroutine));
    coroutine.uc_stack = (stack_t){.ss_sp = memory.stack, .ss_size = STACK_BYTES};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, plan_and_describe, 0);
    assert_ok(swapcontext(&caller, &coroutine));
    for (int i = 0; i < GT_COUNT(memory.below); i++)
        assert_int_equal(memory.below[i], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(on_a_thread),
                                       cmocka_unit_test(in_a_coroutine)};
    char record[sizeof folder + 16];
    if (!mkdtemp(folder))
        return 1;
    snprintf(record, sizeof record, "%s/record.csv", folder);
    setenv("GPUTUNE_RECORD", record, 1);
    setenv("GPUTUNE_CACHE", folder, 1);
    setenv("POCL_CACHE_DIR", folder, 1);
    setenv("GPUTUNE_SHIPPED", "yes", 1);
    setenv("GPUTUNE_LOG", "1", 1);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_tree(folder);
    return failures;
}
