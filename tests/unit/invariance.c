/* batch_invariant: a row has the same bits for every m, place and configuration. This runs on
 * GPUTUNE_DEVICE, or else device 0. */
#include "context.h"
#include "host.h"
#include "oracle.h"
#include "space.h"

#include "keys.h"
#include "testing.h"

#include <stdio.h>

/* The last rows of the largest product are computed again, in products of these sizes. */
static const int sizes[] = {150, 1, 2, 7, 16, 65};
enum { A, B, C, BIAS, RESIDUAL, OPERANDS, EFFORT = 600000 };

static gputune_context *device;

static gt_problem of_size(const char *fields, int m) {
    char key[GT_KEY_SIZE];
    snprintf(key, sizeof key, "matmul m=%d bias=1 residual=1 %s", m, fields);
    return from_key(key);
}

/* The variants take turns, so that one with a small space is drawn as often as the others. */
static gt_config draw_config(const gt_problem *problem, uint64_t *random) {
    const gt_op *op = problem->op;
    gt_config config;
    for (int turn = (int)gt_random_between(random, 0, 99);; turn++) {
        const gt_variant *variant = op->variants[turn % op->variant_count];
        bool is_slow = device->device.info.caps.is_cpu && variant->kind == GT_FOR_GPUS;
        gt_space space = {problem, &device->device.info.caps, variant, gt_random(random), EFFORT};
        if (!is_slow && gt_space_draw_evenly(&space, &config))
            return config;
        assert_true(turn < 200);
    }
}

/* Computes the last rows of `whole`, with the untuned choice if `config` is NULL, into new memory.
 */
static char *last_rows(const gt_problem *whole, char *const *operands, const gt_problem *part,
                       const gt_config *config) {
    gt_host_data data = {.scalar = {0.3, -0.7}};
    for (int i = 0; i < OPERANDS; i++)
        data.operand[i] = operands[i] + gt_operand_bytes(whole, i) - gt_operand_bytes(part, i);
    char *result = malloc(gt_operand_bytes(part, C));
    assert_non_null(result);
    data.operand[C] = memcpy(result, data.operand[C], gt_operand_bytes(part, C));
    assert_ok(gt_compute_on_device(device, part, &data, &(gt_plan_options){.config = config}));
    return result;
}

/* How many of the smaller products differ from the largest. */
static int count_differences(const char *fields) {
    gt_problem whole = of_size(fields, sizes[0]);
    char *operands[OPERANDS];
    for (int i = 0; i < OPERANDS; i++) {
        operands[i] = malloc(gt_operand_bytes(&whole, i));
        gt_fill_operand(&whole, i, operands[i]);
    }
    char *expected = last_rows(&whole, operands, &whole, NULL);
    uint64_t random = gt_hash_text(0, fields);
    int differences = 0;
    for (int i = 0; i < GT_COUNT(sizes); i++) {
        gt_problem part = of_size(fields, sizes[i]);
        gt_config config = draw_config(&part, &random);
        int64_t bytes = gt_operand_bytes(&part, C);
        for (int is_drawn = i == 0; is_drawn < 2; is_drawn++) {
            char *got = last_rows(&whole, operands, &part, is_drawn ? &config : NULL);
            differences += memcmp(got, expected + gt_operand_bytes(&whole, C) - bytes, bytes) != 0;
            free(got);
        }
    }
    free(expected);
    for (int i = 0; i < OPERANDS; i++)
        free(operands[i]);
    return differences;
}

TEST(without_it_the_bits_do_differ) {
    assert_true(count_differences("n=40 k=1100") > 0);
}

TEST(in_f32) {
    assert_int_equal(count_differences("n=41 k=1100 activation=silu batch_invariant=1"), 0);
}

TEST(in_halves_with_every_bit_of_the_sums) {
    const char *fields = "n=72 k=1104 trans_b=1 dtype=bf16 out_dtype=f32 batch_invariant=1";
    assert_int_equal(count_differences(fields), 0);
}

TEST(in_gated_halves) {
    const char *fields = "n=72 k=600 dtype=f16 gated=1 activation=gelu batch_invariant=1";
    assert_int_equal(count_differences(fields), 0);
}

TEST(small_products_do_not_stay_on_the_host) {
    gt_problem plain = from_key("matmul m=1 n=8 k=8");
    gt_problem invariant = from_key("matmul m=1 n=8 k=8 batch_invariant=1");
    device->host_limits[0] = (gt_host_limit){plain.op, GT_F32, 1e9, 1e9};
    device->host_limit_count = 1;
    device->host_limits_read = true;
    assert_true(gt_stays_on_host(device, &plain));
    assert_false(gt_stays_on_host(device, &invariant));
}

int main(void) {
    if (gputune_open(&device, NULL, (const char *[]){"db=", "site_db=", NULL}) != GPUTUNE_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_it_the_bits_do_differ),          cmocka_unit_test(in_f32),
        cmocka_unit_test(in_halves_with_every_bit_of_the_sums),   cmocka_unit_test(in_gated_halves),
        cmocka_unit_test(small_products_do_not_stay_on_the_host),
    };
    int result = cmocka_run_group_tests(tests, NULL, NULL);
    gputune_close(device);
    return result;
}
