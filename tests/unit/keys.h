/* Problems for tests, from their keys. */
#ifndef GT_TEST_KEYS_H
#define GT_TEST_KEYS_H

#include "problem.h"

#include "testing.h"

static inline gt_problem from_key(const char *key) {
    gt_problem problem;
    assert_ok(gt_problem_from_key(&problem, key));
    assert_ok(gt_problem_resolve(&problem));
    return problem;
}

#endif
