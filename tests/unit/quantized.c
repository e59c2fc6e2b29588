/* Products in 8 and 4 bits, on GPUTUNE_DEVICE or else device 0. */
#include "context.h"
#include "fixture.h"
#include "storage.h"

#include "keys.h"
#include "testing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static gputune_context *gpu;

static gt_problem matmul(const char *fields) {
    char key[GT_KEY_SIZE];
    snprintf(key, sizeof key, "matmul %s", fields);
    return from_key(key);
}

static void compute(const char *fields, void *const *operands, int count) {
    char key[GT_KEY_SIZE];
    gputune_problem *problem;
    snprintf(key, sizeof key, "matmul %s", fields);
    assert_ok((gt_status)gputune_problem_from_key(&problem, key));
    assert_ok((gt_status)gputune_compute_host(gpu, problem, operands, count, NULL,
                                              (const char *[]){NULL}));
    gputune_problem_destroy(problem);
}

TEST(fp8_has_the_values_of_its_specification) {
    static const struct {
        gt_dtype dtype;
        uint8_t bits;
        double value;
    } known[] = {{GT_E4M3, 0x7E, 448},    {GT_E4M3, 0x08, 0x1p-6},   {GT_E4M3, 0x01, 0x1p-9},
                 {GT_E4M3, 0xB9, -1.125}, {GT_E5M2, 0x7B, 57344},    {GT_E5M2, 0x01, 0x1p-16},
                 {GT_E5M2, 0xBD, -1.25},  {GT_E5M2, 0x7C, INFINITY}, {GT_I8, 0x80, -128}};
    for (int i = 0; i < GT_COUNT(known); i++)
        assert_true(gt_load(known[i].dtype, &known[i].bits, 0) == known[i].value);
    assert_true(isnan(gt_load(GT_E4M3, &(uint8_t){0xFF}, 0)));
}

TEST(fp8_rounds_to_the_nearest_and_ties_to_even) {
    for (gt_dtype dtype = GT_E4M3; dtype <= GT_E5M2; dtype++)
        for (uint8_t pair[2] = {0, 1}; isfinite(gt_load(dtype, pair, 1)); pair[0] = pair[1]++) {
            double low = gt_load(dtype, pair, 0), high = gt_load(dtype, pair, 1);
            assert_true(gt_rounded(dtype, -high) == -high);
            assert_true(gt_rounded(dtype, 0.51 * low + 0.49 * high) == low);
            assert_true(gt_rounded(dtype, (low + high) / 2) == (pair[0] % 2 ? high : low));
        }
    assert_true(isnan(gt_rounded(GT_E4M3, 465)));
    assert_true(isinf(gt_rounded(GT_E5M2, 1e6)));
}

TEST(i4_is_packed_as_documented) {
    uint8_t codes[32] = {
        [0] = 1, [8] = 2, [16] = 3, [24] = 4, [1] = 5, [25] = 6, [2] = 7, [31] = 15};
    const uint8_t expected[16] = {0x21, 0x43, 0x05, 0x60, 0x07, [15] = 0xF0};
    assert_ok((gt_status)gputune_pack_i4(codes, 1, 32, codes));
    assert_memory_equal(codes, expected, sizeof expected);
    assert_fails((gt_status)gputune_pack_i4(codes, 1, 32, codes), GT_INVALID, "code 0 is 33");
    assert_fails((gt_status)gputune_pack_i4(codes, 2, 16, codes), GT_INVALID, "multiple of 32");
}

TEST(fields_that_do_not_go_together_are_refused) {
    static const char *const refused[][2] = {
        {"a_dtype=e4m3", "must both be i8"},
        {"a_dtype=i8 b_dtype=e4m3", "must both be i8"},
        {"b_dtype=e4m3 dtype=f64", "dtype is f64"},
        {"b_dtype=i8 dtype=i32", "dtype is i32"},
        {"b_dtype=i8", "needs scale_b"},
        {"scale_a=row b_dtype=e4m3", "scale_a needs a_dtype"},
        {"a_dtype=i8 b_dtype=i8 dtype=i32 scale_b=tensor", "scale_b needs dtype"},
        {"a_dtype=e4m3 b_dtype=e4m3 math=tf32", "math"},
        {"b_dtype=e4m3 trans_b=1 n2=4", "n2"},
        {"zero_points=1", "need b_dtype i4"},
        {"b_dtype=i4 trans_b=1 group_size=48", "group_size is 48"},
        {"b_dtype=i4 trans_b=1", "k is 64"},
        {"b_dtype=i4 group_size=32", "trans_b"},
        {"b_dtype=i4 group_size=32 trans_b=1 batch=2", "batch"},
    };
    for (int i = 0; i < GT_COUNT(refused); i++) {
        char key[GT_KEY_SIZE];
        gt_problem problem;
        snprintf(key, sizeof key, "matmul m=8 n=8 k=64 %s", refused[i][0]);
        assert_ok(gt_problem_from_key(&problem, key));
        assert_fails(gt_problem_resolve(&problem), GT_INVALID, refused[i][1]);
    }
}

/* Each code is alone in its column of B, so that a NaN spoils no other. */
static void check_every_code(gt_dtype stored, const char *dtype, bool a_too) {
    enum { CODES = 256, K = 16 };
    static uint8_t b[CODES][K];
    uint16_t a[K] = {0};
    float c[CODES], one = 1;
    char fields[GT_KEY_SIZE];
    const char *name = gt_dtype_names[stored];
    snprintf(fields, sizeof fields,
             "m=1 n=%d k=%d trans_b=1 dtype=%s out_dtype=f32 b_dtype=%s scale_b=tensor a_dtype=%s "
             "scale_a=%s",
             CODES, K, dtype, name, a_too ? name : "same", a_too ? "tensor" : "none");
    gt_problem problem = matmul(fields);
    for (int code = 0; code < CODES; code++)
        b[code][code % K] = (uint8_t)code;
    for (int i = 0; i < K; i++)
        gt_store(problem.operand[0].dtype, a, i, 1);
    compute(fields, (void *[]){a, b, c, &one, &one}, problem.operand_count);
    for (int code = 0; code < CODES; code++) {
        double expected = gt_load(stored, b[code], code % K);
        require_that(c[code] == expected || (isnan(c[code]) && isnan(expected)),
                     "%s: code %d gives %g, not %g", fields, code, c[code], expected);
    }
}

TEST(every_8_bit_value_is_exact) {
    for (gt_dtype stored = GT_E4M3; stored <= GT_I8; stored++) {
        check_every_code(stored, "f16", false);
        check_every_code(stored, "bf16", false);
        check_every_code(stored, "bf16", true);
    }
}

/* Left to the tensor cores it would be short by several per cent. python/test_gpu.py holds the
 * error that remains against cuBLAS's. */
TEST(a_long_sum_of_fp8_loses_no_more_than_its_sums_of_128) {
    enum { M = 4, N = 8, K = 8192, PARTS = K / 128 };
    static uint8_t a[M][K], masked[M][K], b[N][K];
    float c[M][N], parts[PARTS][M][N];
    uint64_t random = 0;
    for (int i = 0; i < (M + N) * K; i++)
        gt_store(GT_E4M3, i < M * K ? a[i / K] : b[i / K - M], i % K,
                 (double)gt_random_between(&random, 0, 1000) / 1000);
    const char *fields = "m=4 n=8 k=8192 trans_b=1 a_dtype=e4m3 b_dtype=e4m3";
    compute(fields, (void *[]){a, b, c}, 3);
    for (int part = 0; part < PARTS; part++) {
        for (int i = 0; i < M * K; i++)
            masked[i / K][i % K] = i % K / 128 == part ? a[i / K][i % K] : 0;
        compute(fields, (void *[]){masked, b, parts[part]}, 3);
    }
    for (int i = 0; i < M * N; i++) {
        double exact = 0, of_parts = 0;
        for (int depth = 0; depth < K; depth++)
            exact += gt_load(GT_E4M3, a[i / N], depth) * gt_load(GT_E4M3, b[i % N], depth);
        for (int part = 0; part < PARTS; part++)
            of_parts += parts[part][i / N][i % N];
        assert_true(fabs(c[i / N][i % N] - exact) < fabs(of_parts - exact) + 2e-5 * exact);
    }
}

TEST(a_sum_of_i8_does_not_wrap_before_it_is_scaled) {
    enum { K = 1 << 17 };
    static int8_t values[K];
    float c, scale = 0x1p-7F;
    memset(values, INT8_MIN, sizeof values);
    compute("m=1 n=1 k=131072 trans_b=1 a_dtype=i8 b_dtype=i8 scale_a=tensor scale_b=tensor",
            (void *[]){values, values, &c, &scale, &scale}, 5);
    assert_true(c == K);
}

static void verify_every_variant(const char *fields) {
    gt_problem problem = matmul(fields);
    gt_case of = gt_plain_case(&problem);
    gt_fixture *fixture;
    int verified = 0;
    of.scalars[0] = -2;
    of.scalars[1] = 1;
    assert_ok(gt_fixture_create(&fixture, gpu, &of));
    for (int i = 0; i < problem.op->variant_count; i++) {
        gt_config config;
        gputune_plan *plan;
        if (!gt_config_suggest(&problem, &gpu->device.info.caps, problem.op->variants[i], &config,
                               1))
            continue;
        gt_status status = gt_plan_create(&plan, gpu, &problem,
                                          &(gt_plan_options){.config = &config, .bare = true});
        if (status == GT_OK)
            status = gt_fixture_verify(fixture, plan);
        require_that(status == GT_OK, "%s, %s: %s", fields, config.variant->name, gt_message());
        gt_plan_release(plan);
        verified++;
    }
    gt_fixture_free(fixture);
    assert_true(verified >= 3);
}

TEST(every_variant_scales_rows_and_columns) {
    verify_every_variant("m=37 n=40 k=304 trans_b=1 dtype=bf16 a_dtype=e4m3 b_dtype=e5m2 "
                         "scale_a=row scale_b=column bias=1 gated=1 activation=silu");
    verify_every_variant("m=21 n=19 k=275 layout=col batch=2 outer_batch=2 stride_b=0 a_dtype=i8 "
                         "b_dtype=i8 scale_a=row scale_b=tensor residual=1");
}

TEST(every_variant_takes_i4) {
    verify_every_variant("m=9 n=70 k=320 ldb=176 trans_b=1 dtype=f16 b_dtype=i4 group_size=64 "
                         "zero_points=1 bias=1 residual=1");
}

int main(void) {
    if (gputune_open(&gpu, NULL, (const char *[]){"db=", "site_db=", NULL}) != GPUTUNE_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fp8_has_the_values_of_its_specification),
        cmocka_unit_test(fp8_rounds_to_the_nearest_and_ties_to_even),
        cmocka_unit_test(i4_is_packed_as_documented),
        cmocka_unit_test(fields_that_do_not_go_together_are_refused),
        cmocka_unit_test(every_8_bit_value_is_exact),
        cmocka_unit_test(a_long_sum_of_fp8_loses_no_more_than_its_sums_of_128),
        cmocka_unit_test(a_sum_of_i8_does_not_wrap_before_it_is_scaled),
        cmocka_unit_test(every_variant_scales_rows_and_columns),
        cmocka_unit_test(every_variant_takes_i4),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    gputune_close(gpu);
    return failures;
}
