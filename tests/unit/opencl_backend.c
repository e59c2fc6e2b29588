/* What is particular to OpenCL: the caller's queues and buffers, and a kernel's own limit. */
#include "opencl_loader.h"

#include "context.h"

#include "testing.h"

enum { SIDE = 64, AREA = SIDE * SIDE };

/* Vector loads and a workspace. library.c compiles the same kernels. */
static const char *const split_plan[] = {
    "variant=tiled",
    "params=block_m=32 block_n=32 block_k=8 tile_m=4 tile_n=4 lanes_n=8 order=0 split_k=2", NULL};
static const char *const no_database[] = {"db=", "site_db=", NULL};

static gputune_context *gpu;
static gputune_problem *problem;
static void *native, *queue;

static _Alignas(4096) float arrays[3][AREA + 1024];

/* Over `arrays`, from element `first` on. */
static void wrap_arrays(gputune_buffer *buffers, int first) {
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < AREA; j++)
            arrays[i][first + j] = 1;
        buffers[i] = (gputune_buffer){.handle = gt_cl.clCreateBuffer(native, CL_MEM_USE_HOST_PTR,
                                                                     AREA * sizeof(float),
                                                                     &arrays[i][first], NULL)};
        assert_non_null(buffers[i].handle);
    }
}

static void check_and_release(gputune_buffer *buffers, float expected) {
    static float c[AREA];
    assert_ok(CL_CALL(clEnqueueReadBuffer, queue, buffers[2].handle, CL_TRUE, 0, sizeof c, c, 0,
                      NULL, NULL));
    for (int i = 0; i < AREA; i++)
        assert_true(c[i] == expected);
    for (int i = 0; i < 3; i++)
        gt_cl.clReleaseMemObject(buffers[i].handle);
}

/* The tests below put these in the loader's table, in front of the driver's own functions. */
static gt_opencl_loader driver;
static int waits;
static cl_kernel launched;

static cl_int allow_32_items(cl_kernel kernel, cl_device_id id, cl_kernel_work_group_info name,
                             size_t size, void *value, size_t *used) {
    cl_int result = driver.clGetKernelWorkGroupInfo(kernel, id, name, size, value, used);
    if (name == CL_KERNEL_WORK_GROUP_SIZE)
        *(size_t *)value = 32;
    return result;
}

static cl_int count_waits(cl_command_queue waiting, cl_uint count, const cl_event *events,
                          cl_event *event) {
    waits += (int)count;
    return driver.clEnqueueBarrierWithWaitList(waiting, count, events, event);
}

static cl_int note_first_kernel(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    launched = launched ? launched : kernel;
    return driver.clSetKernelArg(kernel, index, size, value);
}

static int restore_driver(void **state) {
    (void)state;
    gt_cl = driver;
    return 0;
}

TEST(a_group_too_large_for_its_kernel_is_refused) {
    gputune_plan *plan;
    gt_cl.clGetKernelWorkGroupInfo = allow_32_items;
    assert_fails(gputune_plan_create(&plan, gpu, problem, split_plan), GPUTUNE_UNSUPPORTED,
                 "allows groups of 32, not 64");
}

TEST(a_buffer_over_unaligned_host_memory_gets_no_vector_loads) {
    gputune_plan *plan;
    cl_kernel kernels[2];
    assert_ok(gputune_plan_create(&plan, gpu, problem, split_plan));
    gt_cl.clSetKernelArg = note_first_kernel;
    for (int first = 0; first < 2; first++) {
        gputune_buffer x[3];
        wrap_arrays(x, first);
        launched = NULL;
        assert_ok(gputune_plan_run(plan, x, 3, NULL, NULL));
        kernels[first] = launched;
        check_and_release(x, SIDE);
    }
    assert_ptr_not_equal(kernels[0], kernels[1]);
    gputune_plan_destroy(plan);
}

TEST(runs_on_two_queues_are_ordered_by_their_workspace) {
    gputune_plan *plan;
    gputune_buffer x[3];
    cl_device_id id;
    assert_ok(gt_opencl_device_id(0, &id));
    cl_command_queue other = gt_cl.clCreateCommandQueue(native, id, 0, NULL);
    assert_ok(gputune_plan_create(&plan, gpu, problem, split_plan));
    wrap_arrays(x, 0);
    gt_cl.clEnqueueBarrierWithWaitList = count_waits;
    for (int i = 1; i <= 10; i++)
        assert_ok(gputune_plan_run(plan, x, 3, (float[]){1, 1}, i % 2 ? other : queue));
    check_and_release(x, 1 + 10 * SIDE);
    assert_int_equal(waits, 9);
    gputune_plan_destroy(plan);
    gt_cl.clReleaseCommandQueue(other);
}

TEST(a_queue_of_another_context_is_refused) {
    gputune_context *stranger;
    gputune_buffer x[3];
    void *foreign;
    assert_ok(gputune_open(&stranger, "opencl:0", no_database));
    assert_ok(gputune_context_handles(stranger, NULL, &foreign));
    wrap_arrays(x, 0);
    assert_fails(gputune_compute(gpu, problem, x, 3, NULL, foreign), GPUTUNE_INVALID,
                 "another device or context");
    check_and_release(x, 1);
    gputune_close(stranger);
}

/* main() asks PoCL for two devices. With no cache, each of them must compile. */
TEST(each_device_of_one_context_compiles) {
    cl_device_id ids[2] = {0};
    cl_platform_id platform = NULL;
    cl_uint count = 0;
    assert_ok(CL_CALL(clGetDeviceInfo, gpu->device.id, CL_DEVICE_PLATFORM, sizeof platform,
                      &platform, NULL));
    assert_ok(CL_CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 2, ids, &count));
    if (count < 2)
        skip();
    cl_context shared = gt_cl.clCreateContext(NULL, 2, ids, NULL, NULL, NULL);
    for (int i = 0; i < 2; i++) {
        cl_command_queue own = gt_cl.clCreateCommandQueue(shared, ids[i], 0, NULL);
        gputune_context *adopted;
        float c[4] = {0};
        assert_ok(gputune_open_opencl(&adopted, own,
                                      (const char *[]){"db=", "site_db=", "cache=", NULL}));
        assert_ok(gputune_gemm_host(adopted, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, 0, 0, 2, 2, 2,
                                    &(float){1}, (float[]){1, 2, 3, 4}, 2, (float[]){5, 6, 7, 8}, 2,
                                    &(float){0}, c, 2));
        assert_floats(c, 19, 22, 43, 50);
        gputune_close(adopted);
        gt_cl.clReleaseCommandQueue(own);
    }
    gt_cl.clReleaseContext(shared);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_group_too_large_for_its_kernel_is_refused, restore_driver),
        cmocka_unit_test_teardown(a_buffer_over_unaligned_host_memory_gets_no_vector_loads,
                                  restore_driver),
        cmocka_unit_test_teardown(runs_on_two_queues_are_ordered_by_their_workspace,
                                  restore_driver),
        cmocka_unit_test(a_queue_of_another_context_is_refused),
        cmocka_unit_test(each_device_of_one_context_compiles),
    };
    setenv("POCL_DEVICES", "pthread pthread", 1);
    if (gputune_open(&gpu, "opencl:0", no_database) == GPUTUNE_NO_DEVICE)
        return SKIPPED;
    if (gputune_context_handles(gpu, &native, &queue) ||
        gputune_problem_create(&problem, "matmul") ||
        gputune_problem_set_text(problem, "size", "64"))
        return 1;
    driver = gt_cl;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    gputune_problem_destroy(problem);
    gputune_close(gpu);
    return failures;
}
