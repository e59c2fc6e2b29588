/* Fields, keys and configurations, for every op. No device is needed. */
#include "op.h"
#include "oracle.h"

#include "keys.h"
#include "made_up_devices.h"
#include "testing.h"

#include <math.h>

static void assert_key(const char *fields, const char *expected) {
    char key[GT_KEY_SIZE];
    gt_problem problem = from_key(fields);
    gt_problem_key(&problem, key);
    assert_string_equal(key, expected);
}

TEST(keys_hold_what_changes_the_kernel_and_no_more) {
    assert_key("matmul size=8 dtype=float32 batch=1 lda=12", "matmul m=8 n=8 k=8");
    assert_key("matmul size=8 lda=9", "matmul m=8 n=8 k=8 unaligned=1");
    assert_key("matmul size=7 lda=9", "matmul m=7 n=7 k=7");
    assert_key("matmul dtype=f64 trans-b=true layout=col size=1x2x3 batch=4",
               "matmul m=1 n=2 k=3 batch=4 layout=col trans_b=1 dtype=f64");
}

TEST(bad_problems_name_their_cause) {
    static const char *const cases[][2] = {
        {"matmul m=1 n=1", "needs a value for k"},
        {"matmul size=-4", "m is -4"},
        {"matmul size=4x4", "MxNxK"},
        {"matmul size=99999999999999999999", "whole numbers"},
        {"matmul size=1099511627776", "too large"},
        {"matmul size=4 ldb=3", "ldb is 3"},
        {"matmul size=4 batch=2 stride_c=15", "overlap"},
        {"matmul size=4 dtype=f8", "f32, f64, i32"},
        {"matmul size=4 colour=red", "no field 'colour'"},
    };
    for (int i = 0; i < GT_COUNT(cases); i++) {
        gt_problem problem;
        gt_status status = gt_problem_from_key(&problem, cases[i][0]);
        assert_fails(status ? status : gt_problem_resolve(&problem), GT_INVALID, cases[i][1]);
    }
    from_key("matmul size=4 batch=2 ldc=8 stride_c=4"); /* side by side */
}

TEST(stored_parameters_are_checked) {
    const gt_op *op = from_key("matmul size=8").op;
    gt_config config;
    assert_ok(gt_config_parse(op, "per-row", "tile_n=4 group_m=8", &config));
    assert_true(config.params[0] == 8 && config.params[1] == 4);
    assert_fails(gt_config_parse(op, "per-row", "group_m=7 tile_n=4", &config), GT_INVALID, "'7'");
    assert_ok(gt_config_parse(op, "per-row", "group_m=8", &config));
    assert_int_equal(config.params[1], config.variant->params[1].default_value);
    assert_fails(gt_config_parse(op, "per-row", "-DX=1", &config), GT_INVALID, "no parameter");
    assert_fails(gt_config_parse(op, "quick", "", &config), GT_INVALID, "no variant");
}

static void for_random_problems(int count, void (*check)(const gt_problem *)) {
    uint64_t random = 1;
    for (int i = 0; gt_op_at(i); i++)
        for (int n = 0; n < count; n++) {
            const gt_field *types = &gt_op_at(i)->fields[GT_FIELD_DTYPE];
            gt_problem problem;
            gt_problem_init(&problem, gt_op_at(i));
            problem.field[GT_FIELD_DTYPE] = gt_random_between(&random, types->least, types->most);
            problem.op->randomize(&problem, &random);
            assert_ok(gt_problem_resolve(&problem));
            check(&problem);
        }
}

static void check_round_trips(const gt_problem *problem) {
    char key[GT_KEY_SIZE];
    gt_problem_key(problem, key);
    assert_key(key, key);
    gt_problem again = *problem;
    assert_ok(gt_problem_resolve(&again));
    assert_memory_equal(again.field, problem->field, sizeof again.field);
}

TEST(keys_and_resolving_are_stable) {
    for_random_problems(500, check_round_trips);
}

static void check_untuned_choice(const gt_problem *problem) {
    gt_caps tiny = made_up_cpu();
    tiny.group_items = 1;
    tiny.shared_bytes = 0;
    const gt_caps devices[] = {made_up_gpu(90), made_up_cpu(), tiny};
    for (int i = 0; i < GT_COUNT(devices); i++) {
        gt_config config;
        gt_config parsed;
        char text[GT_PARAMS_SIZE];
        assert_int_equal(gt_config_suggest(problem, &devices[i], NULL, &config, 1), 1);
        gt_config_text(&config, text);
        assert_ok(gt_config_parse(problem->op, config.variant->name, text, &parsed));
        assert_true(gt_config_equal(&config, &parsed));
    }
}

TEST(every_problem_has_a_listed_configuration_on_every_device) {
    for_random_problems(500, check_untuned_choice);
}

static void check_host_code(const gt_problem *problem) {
    if (problem->flops > 4e6)
        return;
    gt_host_data data = {.scalar = {1, 0}};
    if (problem->op->scalar_count > 0)
        data = (gt_host_data){.scalar = {-2, 2}};
    for (int i = 0; i < problem->operand_count; i++) {
        data.operand[i] = test_malloc(gt_operand_bytes(problem, i));
        gt_poison(data.operand[i], gt_operand_bytes(problem, i), GT_INPUT_POISON);
        gt_fill_operand(problem, i, data.operand[i]);
    }
    size_t bytes = gt_operand_bytes(problem, problem->output);
    void *outputs[GT_MAX_OPERANDS];
    memcpy(outputs, data.operand, sizeof outputs);
    outputs[problem->output] = memcpy(test_malloc(bytes), data.operand[problem->output], bytes);
    assert_ok(gt_compute_expected(problem, &data, outputs, INFINITY));
    test_free(outputs[problem->output]);
    for (int i = 0; i < problem->operand_count; i++)
        test_free(data.operand[i]);
}

/* Tensor cores cut their sums off, which over a long k adds up to a wrong result. */
TEST(tensor_cores_take_a_long_k_in_slices) {
    static const char *const variants[] = {"hopper", "mma"};
    gt_caps caps = made_up_gpu(90);
    static const char *const keys[] = {"matmul m=4096 n=4096 k=262144 trans_b=1 dtype=f16",
                                       "matmul m=1024 n=1024 k=2097152 trans_b=1 dtype=f16"};
    for (int i = 0; i < GT_COUNT(variants) * GT_COUNT(keys); i++) {
        gt_problem problem = from_key(keys[i / GT_COUNT(variants)]);
        int64_t slices = problem.operand[0].extent[3] / 65536;
        const gt_variant *variant;
        gt_config config;
        gt_recipe recipe;
        assert_ok(gt_variant_find(problem.op, variants[i % GT_COUNT(variants)], &variant));
        assert_int_equal(gt_config_suggest(&problem, &caps, variant, &config, 1), 1);
        assert_null(gt_config_build(&config, &problem, &caps, &recipe));
        assert_int_equal(recipe.workspace_bytes,
                         slices * gt_operand_elements(&problem.operand[problem.output]) *
                             sizeof(float));
    }
}

static void expect_guess(const char *key, const char *variant) {
    gt_caps caps = made_up_gpu(90);
    gt_problem problem = from_key(key);
    gt_config config;
    assert_int_equal(gt_config_suggest(&problem, &caps, NULL, &config, 1), 1);
    assert_string_equal(config.variant->name, variant);
}

TEST(thin_and_small_products_in_doubles_avoid_hopper) {
    expect_guess("matmul m=3000 n=3000 k=3000 dtype=c128", "hopper");
    expect_guess("matmul m=40 n=8000 k=3000 dtype=c128", "mma");
    expect_guess("matmul m=200 n=200 k=200 dtype=f64", "mma");
#define LAYER                                                                                      \
    "conv2d height=56 width=56 filter_height=1 filter_width=1 batch=8 in_channels=64 dtype=f64"
    expect_guess(LAYER " out_channels=256", "hopper");
    expect_guess(LAYER " out_channels=8", "mma");
}

TEST(host_code_agrees_with_the_reference_in_full) {
    for_random_problems(150, check_host_code);
}

TEST(every_variant_takes_a_size_of_0) {
    static const char *const keys[] = {
        "matmul size=8x8x0 batch=1000", "matmul size=0x8x8 dtype=f16", "matmul size=8x0x8",
        "matmul size=8 batch=0",        "conv2d size=8 batch=0",       "haar size=8 batch=0"};
    gt_caps caps = made_up_gpu(90);
    for (int i = 0; i < GT_COUNT(keys); i++) {
        gt_problem problem = from_key(keys[i]);
        gt_config configs[2];
        for (int v = 0; v < problem.op->variant_count; v++)
            assert_int_equal(
                gt_config_suggest(&problem, &caps, problem.op->variants[v], configs, 2), 1);
    }
}

TEST(halves_round_to_nearest_even) {
    for (gt_dtype dtype = GT_F16; dtype <= GT_BF16; dtype++)
        for (uint16_t bits = 0; bits < 0x8000; bits++) {
            uint16_t pair[] = {bits, bits + 1};
            uint16_t stored[4];
            double low = gt_load(dtype, pair, 0);
            double high = gt_load(dtype, pair, 1);
            if (!isfinite(high))
                break;
            double middle = (low + high) / 2;
            const double values[] = {-low, nextafter(middle, 0), middle, nextafter(middle, high)};
            for (int i = 0; i < 4; i++)
                gt_store(dtype, stored, i, values[i]);
            const uint16_t expected[] = {bits | 0x8000, bits, bits + bits % 2, bits + 1};
            assert_memory_equal(stored, expected, sizeof stored);
        }
    uint16_t stored[3];
    gt_store(GT_F16, stored, 0, 1);
    gt_store(GT_F16, stored, 1, 65520);
    gt_store(GT_F16, stored, 2, NAN);
    assert_true(stored[0] == 0x3C00 && stored[1] == 0x7C00 && isnan(gt_load(GT_F16, stored, 2)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_hold_what_changes_the_kernel_and_no_more),
        cmocka_unit_test(bad_problems_name_their_cause),
        cmocka_unit_test(stored_parameters_are_checked),
        cmocka_unit_test(keys_and_resolving_are_stable),
        cmocka_unit_test(every_problem_has_a_listed_configuration_on_every_device),
        cmocka_unit_test(every_variant_takes_a_size_of_0),
        cmocka_unit_test(halves_round_to_nearest_even),
        cmocka_unit_test(tensor_cores_take_a_long_k_in_slices),
        cmocka_unit_test(thin_and_small_products_in_doubles_avoid_hopper),
        cmocka_unit_test(host_code_agrees_with_the_reference_in_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
