/* The CUDA backend while the application captures a graph. */
#include "application.h"

enum { BLOCKING = 0, GLOBAL_MODE = 0 };

static void *begin_capture(unsigned stream_flags) {
    void *stream;
    assert_cuda(cuStreamCreate(&stream, stream_flags));
    assert_cuda(cuStreamBeginCapture_v2(stream, GLOBAL_MODE));
    return stream;
}

/* Fails if anything has spoilt the capture. */
static void *end_capture(void *stream) {
    void *graph;
    void *replay;
    assert_cuda(cuStreamEndCapture(stream, &graph));
    assert_cuda(cuGraphInstantiateWithFlags(&replay, graph, 0));
    return replay;
}

TEST(a_run_in_the_callers_workspace_is_replayed) {
    gputune_context *gpu = open_device("cuda:0");
    gputune_plan *plan = plan_for(gpu, "64", OPTIONS(SPLIT_PLAN));
    int64_t bytes;
    assert_ok(gputune_plan_workspace_bytes(plan, &bytes));
    gputune_buffer x[] = {filled(1, AREA), filled(2, AREA), filled(0, AREA), filled(0, bytes / 4)};
    void *stream = begin_capture(BLOCKING);
    assert_ok(gputune_plan_run_with(plan, x, 3, (float[]){1, 1}, stream, &x[3], NULL));
    void *replay = end_capture(stream);
    for (int i = 0; i < 3; i++) {
        assert_all(x[2].handle, AREA, (float)(i * 2 * SIDE));
        assert_cuda(cuGraphLaunch(replay, stream));
    }
    gputune_plan_destroy(plan);
    gputune_close(gpu);
}

TEST(a_first_call_in_the_callers_workspace_is_replayed_after_its_plan_is_gone) {
    enum { DEPTH = 2001 };
    gputune_context *gpu = open_device("cuda:0");
    gputune_problem *problem = matmul("1x1x2001");
    int64_t bytes;
    assert_ok(gputune_compute_workspace_bytes(gpu, problem, &bytes));
    assert_true(bytes > 0);
    assert_ok(gputune_refresh(gpu));
    gputune_buffer x[] = {filled(1, DEPTH), filled(2, DEPTH), filled(0, 1), filled(0, bytes / 4)};
    long allocations = fake_cuda_count("allocations");
    void *stream = begin_capture(BLOCKING);
    assert_ok(gputune_compute_with(gpu, problem, x, 3, (float[]){1, 1}, stream, &x[3]));
    assert_int_equal(fake_cuda_count("allocations"), allocations);
    assert_fails(gputune_compute_with(gpu, problem, x, 3, NULL, stream, NULL), GPUTUNE_UNSUPPORTED,
                 "needs a workspace");
    assert_fails(gputune_compute_with(gpu, problem, x, 3, NULL, stream,
                                      &(gputune_buffer){x[3].handle, 0, 0}),
                 GPUTUNE_INVALID, "size_bytes");
    assert_fails(gputune_wait(gpu, stream), GPUTUNE_UNSUPPORTED, "being captured");
    assert_fails(gputune_buffer_read(gpu, &bytes, x[2], 4, NULL), GPUTUNE_UNSUPPORTED,
                 "being captured");
    void *replay = end_capture(stream);
    for (int i = 0; i < 3; i++) {
        assert_all(x[2].handle, 1, (float)(i * 2 * DEPTH));
        assert_ok(gputune_refresh(gpu));
        assert_cuda(cuGraphLaunch(replay, stream));
    }
    gputune_problem_destroy(problem);
    gputune_close(gpu);
}

TEST(calls_that_cannot_be_captured_are_refused_and_spoil_nothing) {
    static float host[3][AREA];
    gputune_context *gpu = open_device("cuda:0");
    gputune_problem *problem = matmul("64");
    gputune_plan *plan = plan_for(gpu, "64", OPTIONS(SPLIT_PLAN));
    gputune_buffer x[] = {filled(1, AREA), filled(2, AREA), filled(0, AREA)};
    void *stream = begin_capture(BLOCKING);
    assert_fails(gputune_plan_run(plan, x, 3, NULL, stream), GPUTUNE_UNSUPPORTED,
                 "needs a workspace");
    for (int i = 0; i < 2; i++)
        assert_fails(gputune_compute(gpu, problem, x, 3, NULL, i ? stream : NULL),
                     GPUTUNE_UNSUPPORTED, "a plan of your own");
    assert_fails(
        gputune_compute_host(gpu, problem, (void *[]){host[0], host[1], host[2]}, 3, NULL, NULL),
        GPUTUNE_UNSUPPORTED, "being captured");
    assert_cuda(cuGraphLaunch(end_capture(stream), stream));
    assert_all(x[2].handle, AREA, 0);
    gputune_plan_destroy(plan);
    gputune_problem_destroy(problem);
    gputune_close(gpu);
}

typedef struct {
    gputune_context *gpu;
    gputune_problem *problem;
    gputune_status status;
} errand;

static void *make_a_plan(void *closure) {
    errand *job = closure;
    gputune_plan *plan;
    job->status = gputune_plan_create(&plan, job->gpu, job->problem, OPTIONS(SPLIT_PLAN));
    gputune_plan_destroy(plan);
    return NULL;
}

TEST(planning_on_another_thread_spoils_no_capture) {
    errand job = {open_device("cuda:0"), matmul("64"), GPUTUNE_OK};
    void *stream = begin_capture(BLOCKING);
    on_another_thread(make_a_plan, &job);
    assert_int_equal(job.status, GPUTUNE_OK);
    end_capture(stream);
    gputune_problem_destroy(job.problem);
    gputune_close(job.gpu);
}

TEST(host_arrays_spoil_no_capture_of_a_non_blocking_stream) {
    gputune_context *gpu = open_device("cuda:0");
    void *stream = begin_capture(CU_STREAM_NON_BLOCKING);
    assert_product(gpu);
    end_capture(stream);
    int mode = GLOBAL_MODE;
    assert_cuda(cuThreadExchangeStreamCaptureMode(&mode));
    assert_int_equal(mode, GLOBAL_MODE);
    gputune_close(gpu);
}

TEST(a_run_creates_nothing_and_waits_only_on_the_device) {
    gputune_context *gpu = open_device("cuda:0");
    gputune_plan *plan = plan_for(gpu, "64", OPTIONS(SPLIT_PLAN));
    gputune_buffer x[] = {filled(1, AREA), filled(2, AREA), filled(0, AREA)};
    setenv("FAKE_CUDA_FAIL", "cuMem*:1+:1,cuModule*:1+:1,cu*Create:1+:1,cu*Synchronize:1+:1", 1);
    assert_ok(gputune_plan_run(plan, x, 3, NULL, NULL));
    assert_null(fake_cuda_failed_call());

    /* The fake's streams never overlap, so it shows only that the workspace's event is used. */
    static const char *const ordering[] = {"cuStreamWaitEvent:1:1", "cuEventRecord:1:1"};
    for (int i = 0; i < GT_COUNT(ordering); i++) {
        setenv("FAKE_CUDA_FAIL", ordering[i], 1);
        assert_int_equal(gputune_plan_run(plan, x, 3, NULL, NULL), GPUTUNE_DEVICE_FAILED);
    }
    gputune_plan_destroy(plan);
    gputune_close(gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_APPLICATION(a_run_in_the_callers_workspace_is_replayed),
        IN_APPLICATION(a_first_call_in_the_callers_workspace_is_replayed_after_its_plan_is_gone),
        IN_APPLICATION(calls_that_cannot_be_captured_are_refused_and_spoil_nothing),
        IN_APPLICATION(planning_on_another_thread_spoils_no_capture),
        IN_APPLICATION(host_arrays_spoil_no_capture_of_a_non_blocking_stream),
        IN_APPLICATION(a_run_creates_nothing_and_waits_only_on_the_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
