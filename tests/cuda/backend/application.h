/* For tests that play a CUDA application, which calls the fake driver as well as the library. */
#ifndef GT_APPLICATION_H
#define GT_APPLICATION_H

#include "exports.h"
#include "gputune.h"
#include "util.h"

#include "testing.h"

#include <pthread.h>
#include <stdio.h>

#define assert_cuda(call) assert_int_equal(call, 0)
#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Two launches and a workspace, for a cube of SIDE. unit/library.c compiles the same kernels. */
#define SPLIT_PLAN                                                                                 \
    "variant=tiled",                                                                               \
        "params=block_m=32 block_n=32 block_k=8 tile_m=4 tile_n=4 lanes_n=8 order=0 split_k=2"
enum { SIDE = 64, AREA = SIDE * SIDE };

static inline void *current_context(void) {
    void *current;
    assert_cuda(cuCtxGetCurrent(&current));
    return current;
}

static inline void *enter_primary_context(int device) {
    void *primary;
    assert_cuda(cuDevicePrimaryCtxRetain(&primary, device));
    assert_cuda(cuCtxPushCurrent_v2(primary));
    return primary;
}

/* With the last retain go the test's own buffers, streams and graphs. */
static inline void leave_primary_context(int device) {
    assert_cuda(cuCtxPopCurrent_v2(NULL));
    assert_cuda(cuDevicePrimaryCtxRelease_v2(device));
}

static inline gputune_context *open_device(const char *name) {
    gputune_context *gpu;
    assert_ok(gputune_open(&gpu, name, OPTIONS("db=", "site_db=")));
    return gpu;
}

static inline gputune_problem *matmul(const char *size) {
    gputune_problem *problem;
    assert_ok(gputune_problem_create(&problem, "matmul"));
    assert_ok(gputune_problem_set_text(problem, "size", size));
    return problem;
}

static inline gputune_plan *plan_for(gputune_context *gpu, const char *size,
                                     const char *const *options) {
    gputune_problem *problem = matmul(size);
    gputune_plan *plan;
    assert_ok(gputune_plan_create(&plan, gpu, problem, options));
    gputune_problem_destroy(problem);
    return plan;
}

/* In the current context. */
static inline gputune_buffer filled(float value, int64_t count) {
    gputune_buffer buffer = {NULL, 0, 4 * count};
    unsigned word;
    memcpy(&word, &value, sizeof word);
    assert_cuda(cuMemAlloc_v2(&buffer.handle, buffer.size_bytes));
    assert_cuda(cuMemsetD32Async(buffer.handle, word, count, NULL));
    return buffer;
}

/* The fake's device memory is the host's, and its work is done when a call returns. */
static inline void assert_all(const void *memory, int64_t count, float expected) {
    const float *values = memory;
    for (int64_t i = 0; i < count; i++)
        require_that(values[i] == expected, "element %ld is %g, not %g", i, values[i], expected);
}

/* Multiplies A and B by the library's own choice of kernel. */
static inline void assert_product(gputune_context *gpu) {
    float c[4] = {0};
    assert_ok(gputune_gemm_host(gpu, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, 0, 0, 2, 2, 2, &(float){1},
                                (float[]){1, 2, 3, 4}, 2, (float[]){5, 6, 7, 8}, 2, &(float){0}, c,
                                2));
    assert_floats(c, 19, 22, 43, 50);
}

static inline long live_objects(void) {
    static const char *const kinds[] = {"contexts", "modules", "allocations", "pinned",
                                        "streams",  "events",  "graphs",      "graph_execs"};
    long count = 0;
    for (int i = 0; i < GT_COUNT(kinds); i++)
        count += fake_cuda_count(kinds[i]);
    return count;
}

static inline void on_another_thread(void *(*work)(void *), void *closure) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, work, closure), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
}

/* Each test starts in device 0's primary context, and with no setting that another has made. */
static inline int start_application(void **state) {
    (void)state;
    assert_cuda(cuInit(0));
    enter_primary_context(0);
    return 0;
}

static inline int end_application(void **state) {
    (void)state;
    unsetenv("FAKE_CUDA_FAIL");
    unsetenv("FAKE_CUDA_KERNEL_THREADS");
    unsetenv("FAKE_CUDA_DEVICES");
    leave_primary_context(0);
    return 0;
}

#define IN_APPLICATION(test)                                                                       \
    cmocka_unit_test_setup_teardown(test, start_application, end_application)

#endif
