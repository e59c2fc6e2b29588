/* The binary cache, and choosing from the databases. No device is needed. */
#include "cache.h"
#include "db.h"
#include "results.h"
#include "select.h"

#include "folders.h"
#include "keys.h"
#include "made_up_devices.h"
#include "replace_file.h"
#include "testing.h"

#include <glob.h>
#include <stdio.h>

#define WIDE "block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=4 order=0 split_k=1"
#define SMALL "block_m=32 block_n=32 block_k=8 tile_m=4 tile_n=4 lanes_n=4 order=0 split_k=1"

static char folder[64];
static gt_paths paths;
static gt_device device;

static int make_folder(void **state) {
    (void)state;
    snprintf(folder, sizeof folder, "/tmp/gputune-test-XXXXXX");
    if (!mkdtemp(folder))
        return -1;
    snprintf(paths.db, sizeof paths.db, "%s/user.db", folder);
    snprintf(paths.site_db, sizeof paths.site_db, "%s/site.db", folder);
    device = (gt_device){.backend = &gt_cuda,
                         .info = {.name = "Made-up GPU", .driver = "1.0", .caps = made_up_gpu(90)},
                         .compiler = "NVRTC 1.0"};
    return 0;
}

static int remove_folder(void **state) {
    (void)state;
    return remove_tree(folder);
}

static void store(const char *path, const char *key, const char *variant, const char *params) {
    gt_problem problem = from_key(key);
    gt_entry entry;
    gt_db db;
    gt_entry_init(&entry, &device, &problem, NULL);
    entry.record.text[GT_VARIANT] = variant;
    entry.record.text[GT_PARAMS] = params;
    entry.record.time_us = 2 + problem.flops / 5e7;
    assert_true(gt_db_open_to_write(&db, path, 0));
    assert_true(gt_db_put(&db, GT_WINNERS, &entry.record));
    gt_db_close(&db);
}

static void assert_choice(const char *key, gt_origin origin, const char *params) {
    gt_problem problem = from_key(key);
    gt_choice choices[GT_MAX_CHOICES];
    char text[GT_PARAMS_SIZE];
    assert_true(gt_select(&device, &paths, &problem, NULL, choices) > 0);
    assert_string_equal(gt_origin_name(choices[0].origin), gt_origin_name(origin));
    gt_config_text(&choices[0].config, text);
    if (params)
        assert_string_equal(text, params);
}

TEST(the_users_winner_comes_before_the_sites) {
    assert_choice("matmul size=4096", GT_HEURISTIC, NULL);
    store(paths.site_db, "matmul size=4096", "tiled", SMALL);
    store(paths.db, "matmul size=4096x4096x4000", "tiled", WIDE);
    assert_choice("matmul size=4096", GT_TUNED, SMALL);
    store(paths.db, "matmul size=4096", "tiled", WIDE);
    assert_choice("matmul size=4096", GT_TUNED, WIDE);
}

TEST(a_neighbour_serves_only_where_its_tiles_fit) {
    store(paths.db, "matmul size=4096", "tiled", WIDE);
    assert_choice("matmul size=4096x4096x3000", GT_NEIGHBOUR, WIDE);
    assert_choice("matmul size=4096x4100x4096", GT_HEURISTIC, NULL); /* one more wave */
    assert_choice("matmul size=4096x4096x4095", GT_HEURISTIC, NULL); /* no vector loads */
    assert_choice("matmul size=256", GT_HEURISTIC, NULL);
}

TEST(the_nearest_of_many_winners_is_found) {
    for (int k = 900; k < 4000; k += 40) {
        char key[64];
        snprintf(key, sizeof key, "matmul size=4096x4096x%d", k);
        store(paths.db, key, "tiled", k == 3020 || k == 980 ? WIDE : SMALL);
    }
    assert_choice("matmul size=4096x4096x3024", GT_NEIGHBOUR, WIDE);
    assert_choice("matmul size=4096x4096x976", GT_NEIGHBOUR, WIDE);
    assert_choice("matmul size=4096x4096x3052", GT_NEIGHBOUR, SMALL);
}

TEST(other_options_and_devices_do_not_match) {
    store(paths.db, "matmul size=64", "tiled", SMALL);
    assert_choice("matmul size=64 dtype=f64", GT_HEURISTIC, NULL);
    assert_choice("matmul size=64 trans_a=1", GT_HEURISTIC, NULL);
    snprintf(device.info.name, sizeof device.info.name, "Another GPU");
    assert_choice("matmul size=64", GT_HEURISTIC, NULL);
}

TEST(stored_rows_are_not_trusted) {
    store(paths.db, "matmul size=64", "per-row", "group_m=1000000 tile_n=1");
    assert_choice("matmul size=64", GT_HEURISTIC, NULL);
    store(paths.db, "matmul size=64", "per-element", "group_m=32 group_n=256"); /* too many */
    assert_choice("matmul size=64", GT_HEURISTIC, NULL);
    assert_true(gt_replace_file(paths.db, "not a database, but long enough", 31, "", 0));
    assert_choice("matmul size=64", GT_HEURISTIC, NULL);
}

static bool is_cached(uint64_t program) {
    gt_binary binary;
    if (!gt_cache_read(folder, &device, program, &binary))
        return false;
    assert_int_equal(binary.size, 6);
    assert_memory_equal(binary.bytes, "binary", 6);
    free(binary.bytes);
    return true;
}

TEST(no_stale_or_damaged_binary_is_loaded) {
    assert_true(gt_cache_write(folder, &device, 1, &(gt_binary){"binary", 6}));
    assert_true(is_cached(1));
    assert_false(is_cached(2));
    device.info.driver[0]++;
    assert_false(is_cached(1));
    device.info.driver[0]--;
    device.compiler[0]++;
    assert_false(is_cached(1));
    device.compiler[0] = '\0'; /* a machine without the compiler */
    assert_true(is_cached(1));

    char pattern[128];
    glob_t files;
    snprintf(pattern, sizeof pattern, "%s/*.cuda", folder);
    assert_ok(glob(pattern, 0, NULL, &files));
    assert_ok(truncate(files.gl_pathv[0], 28));
    globfree(&files);
    assert_false(is_cached(1));
}

TEST(parts_left_by_a_killed_process_of_the_same_id_are_no_obstacle) {
    char path[128];
    for (int serial = 0; serial < 100; serial++) {
        snprintf(path, sizeof path, "%s/binary.%d-%d.part", folder, (int)getpid(), serial);
        assert_ok(symlink("nowhere", path));
    }
    snprintf(path, sizeof path, "%s/binary", folder);
    assert_true(gt_replace_file(path, "head", 4, "body", 4));
}

TEST(a_trial_that_is_timed_again_keeps_its_place) {
    gt_problem problem = from_key("matmul size=64");
    gt_entry entry;
    gt_db db;
    gt_records found = {0};
    gt_entry_init(&entry, &device, &problem, NULL);
    assert_true(gt_db_open_to_write(&db, paths.db, 0));
    for (int i = 0; i < 3; i++) {
        entry.record.text[GT_PARAMS] = i == 1 ? SMALL : WIDE;
        entry.record.time_us = 1 + i;
        assert_true(gt_db_put(&db, GT_TRIALS, &entry.record));
    }
    assert_true(gt_db_find(&db, GT_TRIALS, &(gt_record){0}, &found));
    gt_db_close(&db);
    assert_int_equal(found.count, 2);
    assert_true(found.at[0].time_us == 3 && found.at[1].time_us == 2);
    gt_records_free(&found);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(the_users_winner_comes_before_the_sites),
        IN_FOLDER(a_neighbour_serves_only_where_its_tiles_fit),
        IN_FOLDER(the_nearest_of_many_winners_is_found),
        IN_FOLDER(other_options_and_devices_do_not_match),
        IN_FOLDER(stored_rows_are_not_trusted),
        IN_FOLDER(a_trial_that_is_timed_again_keeps_its_place),
        IN_FOLDER(no_stale_or_damaged_binary_is_loaded),
        IN_FOLDER(parts_left_by_a_killed_process_of_the_same_id_are_no_obstacle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
