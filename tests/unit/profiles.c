/* Shipped profiles. This program has made_up.profile built in, in place of the library's. */
#include "context.h"
#include "profile.h"
#include "results.h"
#include "select.h"

#include "keys.h"
#include "made_up_devices.h"
#include "testing.h"

#define SHIPPED "matmul size=4096x2048x4096"
#define WIDE "block_m=128 block_n=256 block_k=8 tile_m=16 tile_n=8 lanes_n=4 order=0 split_k=1"
#define SQUARE "block_m=64 block_n=64 block_k=8 tile_m=8 tile_n=8 lanes_n=4 order=0 split_k=1"
#define SMALL "block_m=32 block_n=32 block_k=8 tile_m=4 tile_n=4 lanes_n=4 order=0 split_k=1"

static gt_paths paths;
static gt_device device;

static int reset(void **state) {
    (void)state;
    paths = (gt_paths){.shipped = true};
    device = (gt_device){.backend = &gt_cuda,
                         .info = {.name = "Made-up GPU", .driver = "1.0", .caps = made_up_gpu(90)},
                         .compiler = "NVRTC 1.0"};
    return 0;
}

static void assert_choice(const char *key, const char *origin, const char *params) {
    gt_problem problem = from_key(key);
    gt_choice choices[GT_MAX_CHOICES];
    char text[GT_PARAMS_SIZE];
    assert_true(gt_select(&device, &paths, &problem, NULL, choices) > 0);
    assert_string_equal(gt_origin_name(choices[0].origin), origin);
    gt_config_text(&choices[0].config, text);
    if (params)
        assert_string_equal(text, params);
}

static void store(const char *key, const char *params, double time_us) {
    gt_problem problem = from_key(key);
    gt_config config;
    gt_entry entry;
    gt_db db;
    assert_ok(gt_config_parse(problem.op, "tiled", params, &config));
    gt_entry_init(&entry, &device, &problem, &config);
    entry.record.time_us = time_us;
    assert_true(gt_db_open_to_write(&db, paths.db, 0) && gt_db_put(&db, GT_WINNERS, &entry.record));
    gt_db_close(&db);
}

TEST(a_profile_serves_its_problems_and_their_neighbours) {
    assert_choice(SHIPPED, "shipped", WIDE);
    assert_choice("matmul size=4096x2048x3000", "shipped", WIDE);
    assert_choice("matmul size=48", "heuristic", NULL);
    paths.shipped = false;
    assert_choice(SHIPPED, "heuristic", NULL);
}

TEST(other_options_are_served_only_if_they_come_to_the_same_kernels) {
    assert_choice("matmul size=2048x4096x4096 layout=col", "shipped", WIDE);
    assert_choice("matmul size=2048x4096x4096 layout=col bias=1", "shipped", WIDE);
    assert_choice(SHIPPED " trans_a=1", "heuristic", NULL);
    assert_choice(SHIPPED " math=tf32", "heuristic", NULL);
    assert_choice(SHIPPED " dtype=i32", "heuristic", NULL);
}

TEST(an_exact_winner_comes_before_a_prediction_and_the_users_first) {
    snprintf(paths.db, sizeof paths.db, "/tmp/gputune-test-XXXXXX");
    assert_ok(close(mkstemp(paths.db)));
    store("matmul size=4096x2048x4000", SQUARE, 1100);
    assert_choice(SHIPPED, "shipped", WIDE);
    assert_choice("matmul size=4096x2048x4008", "neighbour", SQUARE);
    store(SHIPPED, SMALL, 2000);
    assert_choice(SHIPPED, "tuned", SMALL);
    assert_ok(remove(paths.db));
}

TEST(a_profile_serves_its_architecture_under_its_backend) {
    snprintf(device.info.name, sizeof device.info.name, "Made-up GPU with less memory");
    assert_choice(SHIPPED, "shipped", WIDE);
    device.info.caps.compute_units =
        114; /* where the winner's 256 tiles leave most of a wave empty */
    assert_choice(SHIPPED, "shipped", SQUARE);
    device.info.caps = made_up_gpu(80);
    assert_choice(SHIPPED, "heuristic", NULL);
    device.info.caps = made_up_gpu(90);
    device.backend = &gt_opencl;
    assert_choice(SHIPPED, "heuristic", NULL);
}

TEST(the_nearest_device_is_picked_and_opencl_needs_the_name) {
    static const char *const profiles[] = {"",
                                           "device cuda arch=90",
                                           "device cuda arch=90 units=78 A\n1",
                                           "device cuda arch=90 units=130 B\n2",
                                           "device cuda arch=90 units=132 C\n3",
                                           "device opencl arch=0 units=132 C\r\n4",
                                           NULL};
    gt_profile profile;
    assert_true(gt_profile_find(profiles, &device, &profile) && *profile.rows == '3');
    snprintf(device.info.name, sizeof device.info.name, "B");
    assert_true(gt_profile_find(profiles, &device, &profile) && *profile.rows == '2');
    device.backend = &gt_opencl;
    device.info.caps.arch = 0;
    assert_false(gt_profile_find(profiles, &device, &profile));
    snprintf(device.info.name, sizeof device.info.name, "C");
    assert_true(gt_profile_find(profiles, &device, &profile) && *profile.rows == '4');
}

TEST(shipped_rows_are_not_trusted) {
    assert_choice("matmul size=64 dtype=f64", "heuristic", NULL);
    assert_choice("matmul size=64 dtype=i32", "heuristic", NULL);
    assert_choice("matmul size=64 dtype=c64", "heuristic", NULL);
    device.info.caps.shared_bytes = 16 << 10;
    assert_choice(SHIPPED, "heuristic", NULL);
}

TEST(what_is_written_is_read_back) {
    gt_neighbour measured = {.problem = from_key("matmul size=512"), .caps = device.info.caps};
    gt_neighbour_add(&measured, "tiled", SQUARE, 12.345, NULL);
    gt_neighbour_add(&measured, "tiled", SMALL, 20, NULL);
    char text[1024];
    FILE *out = fmemopen(text, sizeof text, "w");
    assert_non_null(out);
    gt_profile_write_device(out, &device);
    gt_profile_write_problem(out, &measured);
    assert_ok(fclose(out));

    gt_profile profile;
    gt_neighbours list = {.problem = &measured.problem, .caps = &measured.caps};
    assert_true(gt_profile_find((const char *[]){text, NULL}, &device, &profile));
    gt_profile_offer(&profile, &list);
    assert_true(list.count == 1 && list.at[0].count == 2);
    for (int i = 0; i < 2; i++) {
        assert_true(gt_config_equal(&list.at[0].timed[i].config, &measured.timed[i].config));
        assert_true(list.at[0].timed[i].time_us == measured.timed[i].time_us);
    }
}

TEST(the_option_overrides_the_variable) {
    gt_paths from_environment;
    assert_ok(setenv("GPUTUNE_SHIPPED", "False", 1));
    assert_false(gt_getenv_switch("GPUTUNE_SHIPPED", true));
    assert_ok(unsetenv("GPUTUNE_SHIPPED"));
    gt_paths_init(&from_environment);
    assert_true(from_environment.shipped);
    assert_ok(setenv("GPUTUNE_SHIPPED", "no", 1));
    for (int wanted = 0; wanted < 2; wanted++) {
        gputune_context *context;
        assert_ok(gputune_open(&context, NULL, (const char *[]){wanted ? "shipped=yes" : NULL, 0}));
        assert_int_equal(context->paths.shipped, wanted);
        gputune_close(context);
    }
}

#define AFRESH(test) cmocka_unit_test_setup(test, reset)

int main(void) {
    const struct CMUnitTest tests[] = {
        AFRESH(a_profile_serves_its_problems_and_their_neighbours),
        AFRESH(other_options_are_served_only_if_they_come_to_the_same_kernels),
        AFRESH(an_exact_winner_comes_before_a_prediction_and_the_users_first),
        AFRESH(a_profile_serves_its_architecture_under_its_backend),
        AFRESH(the_nearest_device_is_picked_and_opencl_needs_the_name),
        AFRESH(shipped_rows_are_not_trusted),
        AFRESH(what_is_written_is_read_back),
        AFRESH(the_option_overrides_the_variable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
