/* The library where the application's surroundings are unusual, on GPUTUNE_DEVICE or device 0. */
#include "context.h"
#include "db.h"
#include "report.h"
#include "results.h"
#include "select.h"

#include "folders.h"
#include "keys.h"
#include "replace_file.h"
#include "testing.h"

#include <locale.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { NOBODY = 65534 };

static char folder[64];
static gputune_context *gpu;

static int open_in_folder(void **state) {
    (void)state;
    char db[128];
    snprintf(folder, sizeof folder, "/tmp/gputune-test-XXXXXX");
    if (!mkdtemp(folder))
        return -1;
    snprintf(db, sizeof db, "db=%s/user.db", folder);
    return gputune_open(&gpu, NULL, (const char *[]){db, "site_db=", NULL});
}

static int close_and_remove(void **state) {
    (void)state;
    gputune_close(gpu);
    chmod(folder, 0700);
    return remove_tree(folder);
}

static gt_choice choice_for(const gt_problem *problem) {
    gt_choice choices[GT_MAX_CHOICES];
    assert_true(gt_select(&gpu->device, &gpu->paths, problem, NULL, choices) > 0);
    return choices[0];
}

static void store_winner(const gt_problem *problem) {
    gt_choice choice = choice_for(problem);
    gt_entry entry;
    gt_db db;
    gt_entry_init(&entry, &gpu->device, problem, &choice.config);
    assert_true(gt_db_open_to_write(&db, gpu->paths.db, 0));
    assert_true(gt_db_put(&db, GT_WINNERS, &entry.record));
    gt_db_close(&db);
}

TEST(a_winner_is_no_exact_hit_for_other_options_and_survives_theirs) {
    static const char *const keys[] = {"matmul size=64",           "matmul size=64 dtype=i32",
                                       "matmul size=64 trans_a=1", "matmul size=64 trans_b=1",
                                       "matmul size=64 math=tf32", "matmul size=64 layout=col",
                                       "conv2d size=64",           "conv2d size=64 stride=2",
                                       "conv2d size=64 pad=1",     "conv2d size=64 dilation=2"};
    for (int i = 0; i < GT_COUNT(keys); i++) {
        gt_problem problem = from_key(keys[i]);
        require_that(choice_for(&problem).origin != GT_TUNED, "%s is a false hit", keys[i]);
        store_winner(&problem);
    }
    for (int i = 0; i < GT_COUNT(keys); i++) {
        gt_problem problem = from_key(keys[i]);
        require_that(choice_for(&problem).origin == GT_TUNED, "%s was lost", keys[i]);
    }
}

TEST(a_read_only_database_in_a_read_only_folder_is_used) {
    gt_problem problem = from_key("matmul size=2");
    store_winner(&problem);
    assert_ok(chmod(gpu->paths.db, 0444));
    assert_ok(chmod(folder, 0555));
    setfsuid(NOBODY); /* or root would write regardless; for others it does nothing */
    gt_origin origin = choice_for(&problem).origin;
    setfsuid(geteuid());
    assert_int_equal(origin, GT_TUNED);

    float c[4];
    assert_ok(gputune_gemm_host(gpu, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, 0, 0, 2, 2, 2, &(float){1},
                                (float[]){1, 2, 3, 4}, 2, (float[]){5, 6, 7, 8}, 2, &(float){0}, c,
                                2));
    assert_floats(c, 19, 22, 43, 50);
}

/* Few machines have such a locale installed, so this builds one with only the numbers' part. */
static void use_decimal_comma(void) {
    static const char numbers[] = "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\n"
                                  "grouping 3\nEND LC_NUMERIC\n";
    static const char characters[] = "CHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n";
    char paths[3][128];
    for (int i = 0; i < 3; i++)
        snprintf(paths[i], sizeof paths[i], "%s/%d", folder, i);
    assert_true(gt_replace_file(paths[0], numbers, strlen(numbers), "", 0));
    assert_true(gt_replace_file(paths[1], characters, strlen(characters), "", 0));
    char *words[] = {"localedef", "--quiet", "-c", "-i", paths[0], "-f", paths[1], paths[2], NULL};
    pid_t child;
    assert_ok(posix_spawnp(&child, words[0], NULL, NULL, words, environ));
    waitpid(child, NULL, 0); /* it complains of the missing parts, even when it succeeds */
    setenv("LOCPATH", folder, 1);
    assert_non_null(setlocale(LC_NUMERIC, "2"));
    unsetenv("LOCPATH");
    assert_string_equal(localeconv()->decimal_point, ",");
}

/* Of the keys, parameters, kernel sources and reports of a problem of each op. */
static uint64_t hash_of_texts(void) {
    static const char *const keys[] = {"matmul size=2000", "conv2d size=2000", "haar size=2000"};
    uint64_t hash = 0;
    for (int i = 0; i < GT_COUNT(keys); i++) {
        gt_problem problem = from_key(keys[i]);
        gt_choice choice = choice_for(&problem);
        gt_recipe recipe;
        assert_null(gt_config_build(&choice.config, &problem, &gpu->device.info.caps, &recipe));
        for (int p = 0; p < recipe.program_count; p++) {
            char *source = gt_program_text(&recipe.programs[p]);
            hash = gt_hash_text(hash, source);
            free(source);
        }
        gt_entry entry;
        gt_entry_init(&entry, &gpu->device, &problem, &choice.config);
        entry.record.time_us = 1234.5;
        cJSON *report = gt_report_create("1");
        gt_report_add(report, &(gt_report_result){.subject = &entry.record,
                                                  .best = &entry.record,
                                                  .origin = "tuned",
                                                  .flops = problem.flops});
        char *json = cJSON_PrintUnformatted(cJSON_GetObjectItem(report, "results"));
        assert_non_null(strstr(json, "1234.5"));
        hash = gt_hash_text(hash, json);
        cJSON_free(json);
        cJSON_Delete(report);
    }
    return hash;
}

TEST(a_decimal_comma_changes_no_text) {
    uint64_t plain = hash_of_texts();
    use_decimal_comma();
    uint64_t with_comma = hash_of_texts();
    setlocale(LC_NUMERIC, "C");
    assert_int_equal(with_comma, plain);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, open_in_folder, close_and_remove)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_winner_is_no_exact_hit_for_other_options_and_survives_theirs),
        IN_FOLDER(a_read_only_database_in_a_read_only_folder_is_used),
        IN_FOLDER(a_decimal_comma_changes_no_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
