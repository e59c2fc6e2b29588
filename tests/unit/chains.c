/* CUDA kernels may start before the one ahead of them has ended, and must still see its results.
 * This needs a real GPU: GPUTUNE_DEVICE, or else device 0. */
#include "context.h"

#include "testing.h"

#include <stdio.h>

enum { ROWS = 96, SIDE = 512, BYTES = ROWS * SIDE * sizeof(float), LINKS = 200 };

static gputune_context *gpu;

/* Each link moves every row one place to the right, from one of `data` into the other. */
typedef struct {
    gputune_plan *plan;
    gputune_buffer data[2], shift, workspace;
} chain;

static gputune_buffer on_device(const void *data, int64_t bytes) {
    gputune_buffer buffer;
    assert_ok(gt_device_allocate(&gpu->device, bytes, &buffer));
    if (data)
        assert_ok(gpu->device.backend->upload(&gpu->device, buffer, data, bytes));
    return buffer;
}

static gt_status run_link(void *closure, int number, void *stream) {
    chain *links = closure;
    const gputune_buffer operands[] = {links->data[number % 2], links->shift,
                                       links->data[1 - number % 2]};
    return (gt_status)gputune_plan_run_with(links->plan, operands, 3, NULL, stream,
                                            &links->workspace, NULL);
}

/* Whole numbers that tf32 holds exactly. */
static float value_at(int row, int column) {
    return (float)(row * 7 + (column + SIDE) % SIDE);
}

static chain make_chain(const char *variant, const char *math) {
    static float data[ROWS][SIDE], shift[SIDE][SIDE];
    for (int column = 0; column < SIDE; column++) {
        shift[column][(column + 1) % SIDE] = 1;
        for (int row = 0; row < ROWS; row++)
            data[row][column] = value_at(row, column);
    }
    chain links = {.data = {on_device(data, BYTES), on_device(data, BYTES)},
                   .shift = on_device(shift, sizeof shift)};
    gputune_problem *problem;
    int64_t workspace_bytes;
    assert_ok(gputune_problem_create(&problem, "matmul"));
    assert_ok(gputune_problem_set(problem, "m", ROWS));
    assert_ok(gputune_problem_set(problem, "n", SIDE));
    assert_ok(gputune_problem_set(problem, "k", SIDE));
    assert_ok(gputune_problem_set_text(problem, "math", math));
    assert_ok(gputune_plan_create(&links.plan, gpu, problem, (const char *[]){variant, NULL}));
    gputune_problem_destroy(problem);
    assert_ok(gputune_plan_workspace_bytes(links.plan, &workspace_bytes));
    links.workspace = on_device(NULL, workspace_bytes + 1);
    return links;
}

/* The links are replayed from a graph, where they follow each other most closely. */
static void check_chain(const char *variant, const char *math) {
    static float got[ROWS][SIDE];
    gt_device *device = &gpu->device;
    chain links = make_chain(variant, math);
    double seconds;
    assert_ok(device->backend->time(device, run_link, &links, LINKS, &seconds, 1));
    assert_ok(device->backend->download(device, got, links.data[LINKS % 2], BYTES));
    for (int i = 0; i < ROWS * SIDE; i++)
        require_that(got[i / SIDE][i % SIDE] == value_at(i / SIDE, i % SIDE - LINKS),
                     "%s in %s: element %d is wrong", variant, math, i);
    gputune_plan_destroy(links.plan);
    gt_device_release(device, &links.data[0]);
    gt_device_release(device, &links.data[1]);
    gt_device_release(device, &links.shift);
    gt_device_release(device, &links.workspace);
}

TEST(each_run_sees_the_one_before) {
    check_chain("variant=direct", "strict");
    check_chain("variant=tiled", "strict");
    check_chain("variant=mma", "tf32");
    check_chain("variant=mma", "split");
    if (gpu->device.info.caps.arch == 90) {
        check_chain("variant=hopper", "tf32");
        check_chain("variant=hopper", "split");
    }
}

int main(void) {
    if (gputune_open(&gpu, NULL, (const char *[]){"db=", "site_db=", NULL}) != GPUTUNE_OK)
        return 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_run_sees_the_one_before)};
    int result = SKIPPED;
    if (gpu->device.info.caps.arch >= 90)
        result = cmocka_run_group_tests(tests, NULL, NULL);
    else
        puts("skipped: it needs a CUDA GPU from sm_90 on");
    gputune_close(gpu);
    return result;
}
