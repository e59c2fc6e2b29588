/* The reports of a tuning and a selftest that were stopped before their first result. */
#include "results.h"

#include "os.h"
#include "replace_file.h"
#include "testing.h"

#include <stdio.h>

static bool replaces_a_file(cJSON *document) {
    char path[] = "/tmp/gputune-test-XXXXXX";
    size_t size = 0;
    assert_ok(close(mkstemp(path)));
    assert_true(gt_replace_file(path, "good", 4, "", 0));
    assert_ok(gt_deliver_json(&(gt_arguments){0}, document, path));
    free(gt_read_file(path, SIZE_MAX, &size));
    remove(path);
    return size != 4;
}

static cJSON *tuning_report(int trial_count) {
    gt_record trial = {0};
    for (int i = 0; i < GT_TEXT_COLUMNS; i++)
        trial.text[i] = "";
    gt_records trials = {.at = &trial, .count = trial_count};
    cJSON *report = gt_report_create("0");
    gt_report_add(report, &(gt_report_result){.subject = &trial, .trials = &trials});
    return report;
}

TEST(a_tuning_needs_a_trial) {
    assert_false(replaces_a_file(tuning_report(0)));
    assert_true(replaces_a_file(tuning_report(1)));
}

TEST(a_selftest_needs_a_case) {
    assert_false(replaces_a_file(cJSON_Parse("{\"format\":\"gputune-selftest\",\"passed\":0}")));
    assert_true(replaces_a_file(cJSON_Parse("{\"format\":\"gputune-selftest\",\"failed\":1}")));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_tuning_needs_a_trial),
                                       cmocka_unit_test(a_selftest_needs_a_case)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
