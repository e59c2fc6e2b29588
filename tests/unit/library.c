/* The public library on a real device: GPUTUNE_DEVICE, or else device 0. */
#include "context.h"

#include "testing.h"

#include <math.h>
#include <sys/wait.h>

static const float a[] = {1, 2, 3, 4};
static const float b[] = {5, 6, 7, 8};
static const float product[] = {19, 22, 43, 50};
static const char *const no_database[] = {"db=", "site_db=", NULL};

static gputune_context *gpu;

static int open_device(void **state) {
    (void)state;
    return gputune_open(&gpu, NULL, no_database);
}

static int close_device(void **state) {
    (void)state;
    gputune_close(gpu);
    return 0;
}

static gputune_buffer on_device(const void *data, int64_t bytes) {
    gputune_buffer buffer;
    assert_ok(gt_device_allocate(&gpu->device, bytes, &buffer));
    assert_ok(gpu->device.backend->upload(&gpu->device, buffer, data, bytes));
    return buffer;
}

static gputune_buffer filled(float value, int64_t count) {
    gputune_buffer buffer;
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    assert_ok(gt_device_allocate(&gpu->device, 4 * count, &buffer));
    assert_ok(gpu->device.backend->fill(&gpu->device, buffer, word, 4 * count));
    return buffer;
}

static void fetch(void *to, gputune_buffer from, int64_t bytes) {
    assert_ok(gpu->device.backend->download(&gpu->device, to, from, bytes));
}

static void release_all(gputune_buffer *buffers) {
    for (int i = 0; i < 3; i++)
        gt_device_release(&gpu->device, &buffers[i]);
}

static gputune_status multiply(gputune_context *context, int64_t m, int64_t k, float alpha,
                               const float *left, float beta, float *c) {
    return gputune_gemm_host(context, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, GPUTUNE_NO_TRANS,
                             GPUTUNE_NO_TRANS, m, 2, k, &alpha, left, 2, b, 2, &beta, c, 2);
}

static gputune_problem *matmul(const char *size) {
    gputune_problem *problem;
    assert_ok(gputune_problem_create(&problem, "matmul"));
    assert_ok(gputune_problem_set_text(problem, "size", size));
    return problem;
}

static gputune_plan *plan_for(gputune_problem *problem, const char *const *options) {
    gputune_plan *plan;
    assert_ok(gputune_plan_create(&plan, gpu, problem, options));
    gputune_problem_destroy(problem);
    return plan;
}

TEST(zero_scalars_read_nothing) {
    const float nans[] = {NAN, NAN, NAN, NAN};
    float c[] = {NAN, NAN, NAN, NAN};
    assert_ok(multiply(gpu, 2, 2, 1, a, 0, c));
    assert_floats(c, 19, 22, 43, 50);
    assert_ok(multiply(gpu, 2, 2, 0, nans, 2, c));
    assert_floats(c, 38, 44, 86, 100);
    assert_ok(multiply(gpu, 2, 2, 0, NULL, 0, c));
    assert_floats(c, 0, 0, 0, 0);
}

/* The host-array call uploads no operand that it will not read, so the kernels need their own test.
 */
TEST(zero_scalars_read_nothing_on_the_device) {
    gputune_buffer x[] = {on_device(a, 16), on_device(b, 16), filled(NAN, 4)};
    gputune_plan *plan = plan_for(matmul("2"), NULL);
    float c[4];
    assert_ok(gputune_plan_run(plan, x, 3, NULL, NULL));
    gt_device_release(&gpu->device, &x[0]);
    x[0] = filled(NAN, 4);
    assert_ok(gputune_plan_run(plan, x, 3, (float[]){0, 2}, NULL));
    fetch(c, x[2], sizeof c);
    assert_floats(c, 38, 44, 86, 100);
    release_all(x);
    gputune_plan_destroy(plan);
}

TEST(nan_and_infinity_propagate) {
    const float left[] = {INFINITY, 0, NAN, 0};
    float c[4];
    assert_ok(multiply(gpu, 2, 2, 1, left, 0, c));
    assert_true(isinf(c[0]) && isinf(c[1]) && isnan(c[2]) && isnan(c[3]));
}

TEST(empty_dimensions) {
    float c[] = {1, 2, 3, 4};
    assert_ok(multiply(gpu, 2, 0, 1, NULL, 3, c));
    assert_floats(c, 3, 6, 9, 12);
    assert_ok(multiply(gpu, 0, 2, 1, NULL, 3, NULL));
    assert_fails(multiply(gpu, -1, 2, 1, a, 0, c), GPUTUNE_INVALID, "m is -1");
    assert_fails(multiply(gpu, 0, 3, 1, a, 0, c), GPUTUNE_INVALID, "lda is 2");
    assert_fails(multiply(gpu, 2, 2, 1, NULL, 0, c), GPUTUNE_INVALID, "A is NULL");
}

TEST(views_keep_their_gaps_and_are_checked) {
    const float one = 1;
    const float zero = 0;
    const float spread_a[] = {NAN, 1, 3, NAN, NAN, NAN, 2, 4};
    const float columns_b[] = {5, 7, 6, 8};
    float c[] = {-1, -1, -1, -1, -1, -1, -1};
    gputune_buffer x[] = {gt_buffer_at(on_device(spread_a, 32), 4), on_device(columns_b, 16),
                          on_device(c, sizeof c)};
    assert_ok(gputune_gemm_host(gpu, GPUTUNE_F32, GPUTUNE_COL_MAJOR, 0, 0, 2, 2, 2, &one,
                                spread_a + 1, 5, columns_b, 2, &zero, c, 5));
    assert_floats(c, 19, 43, -1, -1, -1, 22, 50);
    assert_ok(gputune_gemm(gpu, GPUTUNE_F32, GPUTUNE_COL_MAJOR, 0, 0, 2, 2, 2, &one, x[0], 5, x[1],
                           2, &zero, x[2], 5, NULL));
    memset(c, 0, sizeof c);
    fetch(c, x[2], sizeof c);
    assert_floats(c, 19, 43, -1, -1, -1, 22, 50);
    x[0].size_bytes = 28;
    assert_fails(gputune_gemm(gpu, GPUTUNE_F32, GPUTUNE_COL_MAJOR, 0, 0, 2, 2, 2, &one, x[0], 5,
                              x[1], 2, &zero, x[2], 5, NULL),
                 GPUTUNE_INVALID, "A needs 28 bytes from offset 4");
    release_all(x);
}

static void assert_all(gputune_buffer buffer, int count, float expected) {
    float *values = test_malloc(count * sizeof *values);
    fetch(values, buffer, count * (int64_t)sizeof *values);
    for (int i = 0; i < count; i++)
        assert_true(values[i] == expected);
    test_free(values);
}

static const char *const split_plan[] = {
    "variant=tiled",
    "params=block_m=32 block_n=32 block_k=8 tile_m=4 tile_n=4 lanes_n=8 order=0 split_k=2", NULL};

TEST(a_vector_plan_takes_unaligned_operands) {
    gputune_plan *plan = plan_for(matmul("64"), split_plan);
    const gputune_config *config;
    int64_t alignment;
    assert_ok(gputune_plan_config(plan, &config));
    assert_ok(gputune_config_get(config, "alignment", &alignment));
    assert_int_equal(alignment, 16);
    gputune_buffer x[3];
    for (int i = 0; i < 3; i++)
        x[i] = gt_buffer_at(filled(1, 64 * 64 + 1), 4);
    assert_ok(gputune_plan_run(plan, x, 3, NULL, NULL));
    assert_all(x[2], 64 * 64, 64);

    assert_fails(gputune_plan_run(plan, x, 2, NULL, NULL), GPUTUNE_INVALID, "3 operands");
    gputune_buffer small = filled(0, 4);
    assert_fails(gputune_plan_run_with(plan, x, 3, NULL, NULL, &small, NULL), GPUTUNE_INVALID,
                 "the workspace needs");
    gputune_buffer in_place[] = {x[0], x[1], x[0]};
    assert_fails(gputune_plan_run(plan, in_place, 3, NULL, NULL), GPUTUNE_INVALID, "in place");
    x[1].offset_bytes = 2;
    assert_fails(gputune_plan_run(plan, x, 3, NULL, NULL), GPUTUNE_INVALID, "not aligned");
    gt_device_release(&gpu->device, &small);
    release_all(x);
    gputune_plan_destroy(plan);
}

/* All ones, with every operand one element into its buffer and rows one longer than they need be.
 */
static void check_spread_product(int64_t side, int64_t k) {
    const int64_t pitch = k + 1;
    const int count = (int)(pitch * pitch + 1);
    gputune_problem *problem = matmul("1");
    static const char *const names[] = {"m", "n", "k", "lda", "ldb", "ldc", "unaligned"};
    const int64_t values[] = {side, side, k, pitch, pitch, pitch, 1};
    for (int i = 0; i < GT_COUNT(names); i++)
        assert_ok(gputune_problem_set(problem, names[i], values[i]));
    gputune_plan *plan = plan_for(problem, split_plan);
    gputune_buffer x[3];
    for (int i = 0; i < 3; i++)
        x[i] = gt_buffer_at(filled(i < 2 ? 1 : -1, count), 4);
    assert_ok(gputune_plan_run(plan, x, 3, NULL, NULL));
    float *c = test_malloc(count * sizeof *c);
    fetch(c, gt_buffer_at(x[2], -4), count * (int64_t)sizeof *c);
    for (int i = 0; i < count; i++) {
        bool is_inside = i > 0 && (i - 1) / pitch < side && (i - 1) % pitch < side;
        require_that(c[i] == (is_inside ? (float)k : -1), "word %d is %g", i, c[i]);
    }
    test_free(c);
    release_all(x);
    gputune_plan_destroy(plan);
}

TEST(a_vector_configuration_takes_odd_leading_dimensions) {
    check_spread_product(128, 128);
}

TEST(ragged_tiles_write_no_guard_word) {
    check_spread_product(64, 65);
    check_spread_product(50, 65);
}

typedef struct {
    gputune_plan *plan;
    gputune_buffer operands[3];
    float alpha;
    int failures;
} caller;

static void *call_often(void *closure) {
    caller *mine = closure;
    for (int i = 0; i < 100; i++)
        mine->failures +=
            gputune_plan_run(mine->plan, mine->operands, 3, (float[]){mine->alpha, 1}, NULL) != 0;
    return NULL;
}

TEST(threads_share_a_plan_and_its_workspace) {
    enum { THREADS = 8 };
    gputune_plan *plan = plan_for(matmul("64"), split_plan);
    caller callers[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        callers[i] = (caller){
            plan, {filled((float)i, 4096), filled(1, 4096), filled(0, 4096)}, (float)i + 1, 0};
    for (int i = 0; i < THREADS; i++)
        assert_ok(pthread_create(&threads[i], NULL, call_often, &callers[i]));
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(callers[i].failures, 0);
        assert_all(callers[i].operands[2], 4096, (float)(100 * 64 * i * (i + 1)));
        release_all(callers[i].operands);
    }
    gputune_plan_destroy(plan);
}

TEST(grids_longer_than_65535_groups) {
    enum { LONG_SIDE = 8388609 };
    static const char *const sizes[] = {"1x8388609x1", "8388609x1x1"};
    for (int i = 0; i < 2; i++) {
        gputune_plan *plan = plan_for(matmul(sizes[i]), NULL);
        gputune_buffer x[] = {filled(2, i ? LONG_SIDE : 1), filled(3, i ? 1 : LONG_SIDE),
                              filled(0, LONG_SIDE)};
        assert_ok(gputune_plan_run(plan, x, 3, NULL, NULL));
        assert_all(x[2], LONG_SIDE, 6);
        release_all(x);
        gputune_plan_destroy(plan);
    }
}

/* In f16, since few devices allow one buffer of over 8 GiB. Only three pages are touched. */
TEST(offsets_past_32_bits) {
    enum { ONE = 0x3C00, TWO = 0x4000, THREE = 0x4200, FIVE = 0x4500, FIFTEEN = 0x4B80 };
    const int64_t ldc = INT64_C(1) << 30;
    const int64_t last = 2 * ldc * (int64_t)sizeof(uint16_t);
    gputune_buffer x[] = {
        on_device(&(uint16_t){FIVE}, 2), on_device((uint16_t[]){ONE, TWO, THREE}, 6), {0}};
    if (gt_device_allocate(&gpu->device, last + 2, &x[2]) != GT_OK) {
        release_all(x);
        print_message("the device has no room for a 4 GiB buffer\n");
        skip();
    }
    assert_ok(gputune_gemm(gpu, GPUTUNE_F16, GPUTUNE_COL_MAJOR, 0, 0, 1, 3, 1, &(float){1}, x[0], 1,
                           x[1], 1, &(float){0}, x[2], ldc, NULL));
    uint16_t third;
    fetch(&third, gt_buffer_at(x[2], last), sizeof third);
    assert_int_equal(third, FIFTEEN);
    x[2].size_bytes = last;
    assert_fails(gputune_gemm(gpu, GPUTUNE_F16, GPUTUNE_COL_MAJOR, 0, 0, 1, 3, 1, &(float){1}, x[0],
                              1, x[1], 1, &(float){0}, x[2], ldc, NULL),
                 GPUTUNE_INVALID, "C needs 4294967298 bytes");
    release_all(x);
    assert_fails(gt_device_allocate(&gpu->device, gpu->device.info.caps.largest_buffer + 1, &x[2]),
                 GT_NO_MEMORY, "allows");
}

TEST(compile_no_uses_only_what_is_ready) {
    static const char *const bare[] = {"db=", "site_db=", "cache=", NULL};
    static const char *const one_kernel[] = {"variant=per-element", NULL};
    static const char *const no_compile[] = {"compile=no", NULL};
    gputune_context *fresh;
    gputune_plan *plan;
    gputune_problem *problem = matmul("512");
    assert_ok(gputune_open(&fresh, NULL, bare));
    assert_fails(gputune_plan_create(&plan, fresh, problem, no_compile), GPUTUNE_NOT_COMPILED,
                 "no kernel");
    assert_ok(gputune_plan_create(&plan, fresh, problem, one_kernel));
    gputune_plan_destroy(plan);
    assert_ok(gputune_problem_set_text(problem, "size", "700x513x301"));
    assert_ok(gputune_plan_create(&plan, fresh, problem, no_compile));
    gputune_close(fresh); /* before its plan, which keeps it alive */
    gputune_plan_destroy(plan);
    gputune_problem_destroy(problem);
}

TEST(lookup_describes_the_launches) {
    gputune_problem *problem = matmul("100x64x64");
    gputune_config *config;
    const char *text;
    int64_t value;
    gputune_argument_kind kind;
    assert_ok(gputune_lookup(&config, gpu, problem, split_plan));
    assert_ok(gputune_config_text(config, "problem", &text));
    assert_string_equal(text, "matmul m=100 n=64 k=64");
    assert_ok(gputune_config_get(config, "workspace_bytes", &value));
    assert_int_equal(value, 2 * 100 * 64 * 4);
    assert_ok(gputune_launch_get(config, 0, "groups", &value));
    assert_int_equal(value, 4 * 2 * 2);
    assert_ok(gputune_launch_text(config, 0, "source", &text));
    assert_non_null(strstr(text, "#define BLOCK_M 32\n"));
    const char *backend;
    assert_ok(gputune_context_text(gpu, "backend", &backend));
    assert_ok(gputune_launch_text(config, 0, "options", &text));
    assert_true(strcmp(backend, "cuda") == 0 ? strstr(text, "-arch=sm_") == text : !*text);
    assert_ok(gputune_launch_argument(config, 0, 0, &kind, &value));
    assert_true(kind == GPUTUNE_ARG_INT64 && value == 100);
    assert_fails(gputune_launch_get(config, 9, "groups", &value), GPUTUNE_INVALID, "launch 9");
    gputune_config_destroy(config);

    const char *limited[] = {split_plan[0], split_plan[1], "max_workspace=0", NULL};
    assert_fails(gputune_lookup(&config, gpu, problem, limited), GPUTUNE_UNSUPPORTED, "workspace");
    assert_fails(gputune_lookup(&config, gpu, problem, (const char *[]){"workspace=mine", NULL}),
                 GPUTUNE_INVALID, "'mine'");
    assert_fails(gputune_lookup(&config, gpu, problem, (const char *[]){"speed=11", NULL}),
                 GPUTUNE_INVALID, "'speed'");
    gputune_problem_destroy(problem);
}

TEST(contexts_come_and_go) {
    for (int i = 0; i < 20; i++) {
        gputune_context *context;
        float c[4];
        assert_ok(gputune_open(&context, NULL, no_database));
        assert_ok(multiply(context, 2, 2, 1, a, 0, c));
        assert_memory_equal(c, product, sizeof c);
        gputune_close(context);
    }
}

TEST(more_sizes_than_the_plan_cache_holds) {
    enum { ROWS = 150 };
    float left[2 * ROWS];
    float c[2 * ROWS];
    for (int i = 0; i < 2 * ROWS; i++)
        left[i] = a[i % 4];
    for (int rows = 1; rows <= ROWS; rows++) {
        assert_ok(multiply(gpu, rows, 2, 1, left, 0, c));
        assert_true(c[2 * rows - 1] == product[(2 * rows - 1) % 4]);
    }
}

TEST(a_forked_child_gets_an_error) {
    float c[4];
    pid_t child = fork();
    if (child == 0) {
        alarm(600); /* only so that a hang ends */
        bool refused = multiply(gpu, 2, 2, 1, a, 0, c) == GPUTUNE_UNSUPPORTED;
        gputune_close(gpu);
        _exit(refused ? 0 : 1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_ok(multiply(gpu, 2, 2, 1, a, 0, c));
    assert_memory_equal(c, product, sizeof c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zero_scalars_read_nothing),
        cmocka_unit_test(zero_scalars_read_nothing_on_the_device),
        cmocka_unit_test(nan_and_infinity_propagate),
        cmocka_unit_test(empty_dimensions),
        cmocka_unit_test(views_keep_their_gaps_and_are_checked),
        cmocka_unit_test(a_vector_plan_takes_unaligned_operands),
        cmocka_unit_test(a_vector_configuration_takes_odd_leading_dimensions),
        cmocka_unit_test(ragged_tiles_write_no_guard_word),
        cmocka_unit_test(threads_share_a_plan_and_its_workspace),
        cmocka_unit_test(grids_longer_than_65535_groups),
        cmocka_unit_test(offsets_past_32_bits),
        cmocka_unit_test(compile_no_uses_only_what_is_ready),
        cmocka_unit_test(lookup_describes_the_launches),
        cmocka_unit_test(contexts_come_and_go),
        cmocka_unit_test(more_sizes_than_the_plan_cache_holds),
        cmocka_unit_test(a_forked_child_gets_an_error),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
