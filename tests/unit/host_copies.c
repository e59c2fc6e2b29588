/* What a call on host arrays copies to GPUTUNE_DEVICE, or else to device 0. */
#include "transfer.h"

#include "testing.h"

static gputune_status times_transpose(gputune_context *context, const float *a, const float *b,
                                      int ldb, float *c) {
    return gputune_gemm_host(context, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, GPUTUNE_NO_TRANS,
                             GPUTUNE_TRANS, 2, 2, 2, &(float){1}, a, 2, b, ldb, &(float){0}, c, 2);
}

TEST(an_array_that_is_two_operands_goes_once) {
    const float a[] = {1, 2, 3, 4, 5};
    float c[4];
    gputune_context *context;
    assert_ok(
        gputune_open(&context, NULL, (const char *[]){"db=", "site_db=", "side=device", NULL}));
    assert_ok(times_transpose(context, a, a, 2, c));
    assert_floats(c, 5, 11, 11, 25);
    const gt_transfer *transfer = context->spare_transfer;
    assert_true(transfer->buffers[0].size_bytes > 0 && transfer->buffers[1].size_bytes == 0);

    assert_ok(times_transpose(context, a, a, 3, c));
    assert_floats(c, 5, 14, 11, 32);
    gputune_close(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_array_that_is_two_operands_goes_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
