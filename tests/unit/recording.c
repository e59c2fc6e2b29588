/* GPUTUNE_RECORD, through the public library. */
#include "gputune.h"

#include "testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void multiply(int64_t m, int times) {
    static const char *const options[] = {"db=", "site_db=", NULL};
    const float ones[] = {1, 1, 1, 1};
    const float zero = 0;
    float c[4];
    gputune_context *context;
    assert_ok(gputune_open(&context, NULL, options));
    for (int i = 0; i < times; i++)
        assert_ok(gputune_gemm_host(context, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, GPUTUNE_NO_TRANS,
                                    GPUTUNE_NO_TRANS, m, 2, 2, ones, ones, 2, ones, 2, &zero, c,
                                    2));
    gputune_close(context);
}

TEST(counts_add_up_across_contexts) {
    char path[] = "/tmp/gputune-test-XXXXXX";
    assert_ok(close(mkstemp(path)));
    assert_ok(setenv("GPUTUNE_RECORD", path, 1));
    multiply(2, 3);
    multiply(1, 1);
    multiply(0, 1);
    multiply(2, 4);

    char text[256] = "";
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_true(fread(text, 1, sizeof text - 1, file) > 0);
    fclose(file);
    remove(path);
    assert_string_equal(text, "op,m,n,k,count\nmatmul,2,2,2,7\nmatmul,1,2,2,1\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(counts_add_up_across_contexts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
