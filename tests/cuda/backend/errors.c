/* The CUDA backend when the driver or the compiler fails. */
#include "application.h"

#include <fnmatch.h>

enum { UNKNOWN_ERROR = 999 };

typedef struct {
    gputune_problem *problem;
    gputune_buffer operands[3];
    float host[3][AREA];
    gputune_status status;
    char message[GT_MESSAGE_SIZE];
} session;

static void open_plan_run_and_close(session *work) {
    const char *const *options = OPTIONS(SPLIT_PLAN, "compile=no");
    void *arrays[] = {work->host[0], work->host[1], work->host[2]};
    gputune_context *gpu;
    gputune_plan *plan = NULL;
    gputune_status status = gputune_open(&gpu, "cuda:0", OPTIONS("db=", "site_db="));
    if (status == GPUTUNE_OK)
        status = gputune_plan_create(&plan, gpu, work->problem, options);
    if (status == GPUTUNE_OK)
        status = gputune_plan_run(plan, work->operands, 3, NULL, NULL);
    if (status == GPUTUNE_OK)
        status = gputune_compute_host(gpu, work->problem, arrays, 3, NULL, options);
    work->status = status;
    snprintf(work->message, sizeof work->message, "%s", gputune_last_error());
    gputune_plan_destroy(plan);
    gputune_close(gpu);
}

/* The failures that may pass in silence: nothing can be done about the first kind, and after the
 * second a plan may take another kernel. */
#define CLEANING_UP "cu@(Ctx*|*Free*|*Destroy*|*Unload|*Release*|*CaptureMode|DeviceGet)"
#define LOADING "cu@(Module|Func)*"

static bool matches(const char *function, const char *pattern) {
    return fnmatch(pattern, function, FNM_EXTMATCH) == 0;
}

static void check_outcome(const session *work, const char *failed, bool leaked) {
    if (work->status == GPUTUNE_OK) {
        assert_all(work->operands[2].handle, AREA, 2 * SIDE);
        assert_all(work->host[2], AREA, 2 * SIDE);
        require_that(matches(failed, CLEANING_UP) || (!leaked && matches(failed, LOADING)),
                     "%s failed unnoticed", failed);
        return;
    }
    require_that(!leaked, "a leak after %s failed", failed);
    require_that(strstr(work->message, failed) || work->status == GPUTUNE_NO_MEMORY ||
                     work->status == GPUTUNE_NOT_COMPILED,
                 "%s failed, but the message is '%s'", failed, work->message);
}

/* Returns the function that failed, or NULL if there were not so many calls. */
static const char *fail_call(session *work, void *own, int number) {
    char rule[32];
    enter_primary_context(0);
    for (int i = 0; i < 3; i++) {
        work->operands[i] = filled((float)i + 1, AREA);
        memcpy(work->host[i], work->operands[i].handle, sizeof work->host[i]);
    }
    assert_cuda(cuCtxPushCurrent_v2(own));
    long before = live_objects();

    snprintf(rule, sizeof rule, "cu*:%d:%d", number, UNKNOWN_ERROR);
    setenv("FAKE_CUDA_FAIL", rule, 1);
    open_plan_run_and_close(work);
    unsetenv("FAKE_CUDA_FAIL");

    const char *failed = fake_cuda_failed_call();
    if (failed)
        check_outcome(work, failed, live_objects() != before);
    if (failed && !strcmp(failed, "cuCtxPopCurrent_v2"))
        assert_cuda(cuCtxPopCurrent_v2(NULL));
    assert_ptr_equal(current_context(), own);
    assert_cuda(cuCtxPopCurrent_v2(NULL));
    leave_primary_context(0);
    while (fake_cuda_count("contexts") > 1)
        assert_cuda(cuDevicePrimaryCtxRelease_v2(0));
    return failed;
}

TEST(each_driver_call_fails_in_turn) {
    static session work;
    work.problem = matmul("64");
    gputune_context *gpu = open_device("cuda:0"); /* to fill the binary cache */
    gputune_plan_destroy(plan_for(gpu, "64", OPTIONS(SPLIT_PLAN)));
    gputune_close(gpu);
    void *own;
    assert_cuda(cuCtxCreate_v2(&own, 0, 0));
    int calls = 0;
    while (fail_call(&work, own, calls + 1))
        calls++;
    assert_true(calls > 100 && work.status == GPUTUNE_OK);
    assert_cuda(cuCtxDestroy_v2(own));
    gputune_problem_destroy(work.problem);
}

TEST(each_compiler_call_fails_in_turn) {
    static const char *const rules[] = {"nvrtcCreateProgram:1:1", "nvrtcCompileProgram:1:6",
                                        "nvrtcGetCUBINSize:1:11", "nvrtcGetCUBIN:1:11"};
    gputune_context *gpu;
    gputune_plan *plan;
    gputune_problem *problem = matmul("2");
    assert_ok(gputune_open(&gpu, "cuda:0", OPTIONS("db=", "site_db=", "cache=")));
    for (int i = 0; i < GT_COUNT(rules); i++) {
        setenv("FAKE_CUDA_FAIL", rules[i], 1);
        gputune_status status = gputune_plan_create(
            &plan, gpu, problem, OPTIONS("variant=per-element", "params=group_m=1 group_n=1"));
        assert_int_equal(status,
                         strstr(rules[i], "Create") ? GPUTUNE_NO_MEMORY : GPUTUNE_COMPILE_FAILED);
    }
    gputune_problem_destroy(problem);
    gputune_close(gpu);
}

/* The last test, since the process cannot use the device again. */
TEST(after_a_sticky_error_calls_fail_and_closing_works) {
    gputune_context *gpu = open_device("cuda:0");
    gputune_plan *plan = plan_for(gpu, "64", OPTIONS(SPLIT_PLAN));
    gputune_buffer x[] = {filled(1, AREA), filled(1, AREA), filled(0, AREA / 2)};
    x[2].size_bytes = 0;
    assert_fails(gputune_plan_run(plan, x, 3, NULL, NULL), GPUTUNE_DEVICE_FAILED, "error 700");
    assert_fails(gputune_plan_run(plan, x, 3, NULL, NULL), GPUTUNE_DEVICE_FAILED, "error 700");
    gputune_plan_destroy(plan);
    gputune_close(gpu);
    assert_int_equal(fake_cuda_count("contexts"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_driver_call_fails_in_turn),
        IN_APPLICATION(each_compiler_call_fails_in_turn),
        IN_APPLICATION(after_a_sticky_error_calls_fail_and_closing_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
