/* cmocka, and a few assertions in the project's terms. */
#ifndef GT_TESTING_H
#define GT_TESTING_H

#include "status.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* For CTest: the whole program was skipped. */
enum { SKIPPED = 77 };

/* cmocka's failures do not return, which abort() tells the static analyser. */
#define require_that(condition, ...)                                                               \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg(__VA_ARGS__);                                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define assert_ok(call) require_that((call) == 0, "%s: %s", #call, gt_message())

#define assert_fails(call, status, words)                                                          \
    require_that((int)(call) == (int)(status) && strstr(gt_message(), words),                      \
                 "%s did not fail with '%s'; the last message is '%s'", #call, words,              \
                 gt_message())

/* cmocka's assertions are for the main thread only. */
#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, gt_message());             \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define assert_floats(array, ...)                                                                  \
    assert_memory_equal(array, ((const float[]){__VA_ARGS__}), sizeof((const float[]){__VA_ARGS__}))

#endif
