/* Many sizes on one weight, on a made-up H100 whose compiler only counts. */
#include "plan_cache.h"
#include "results.h"
#include "threads.h"

#include "keys.h"
#include "made_up_devices.h"
#include "testing.h"

#include <utime.h>

#define LINEAR "matmul m=1 n=4096 k=4096 trans_b=1 dtype=bf16"
#define LAYER "conv2d size=28 in_channels=128 out_channels=128 pad=1 layout=nhwc dtype=f16 bias=1"

enum { CORES = 16 };

static gputune_context *gpu;
static atomic_int compiled;
static gt_backend counting;

static gt_status adopt(gt_device *device, void *native) {
    (void)native;
    device->info = (gt_device_info){.name = "Made-up H100", .caps = made_up_gpu(90)};
    return GT_OK;
}

/* The pause lets other threads come for the same program. No result depends on its length. */
static gt_status compile(gt_device *device, const char *source, const gt_program *program,
                         gt_binary *binary) {
    (void)device, (void)source, (void)program;
    compiled++;
    usleep(2000);
    *binary = (gt_binary){0};
    return GT_OK;
}

static gt_status load(gt_device *device, const gt_binary *binary, void **module) {
    (void)binary;
    *module = device;
    return GT_OK;
}

static gt_status find_kernel(gt_device *device, void *module, const gt_launch *launch,
                             void **kernel) {
    (void)device, (void)launch;
    *kernel = module;
    return GT_OK;
}

static void unload(gt_device *device, void *module) {
    (void)device, (void)module;
}

static void close_device(gt_device *device) {
    (void)device;
}

static void set_cores(int cores) {
    gpu->loading_threads = (int)gt_min(gt_core_count(), 32) - cores;
}

static int open_gpu(void **state) {
    (void)state;
    counting = gt_cuda;
    counting.adopt = adopt;
    counting.close = close_device;
    counting.compile = compile;
    counting.load = load;
    counting.unload = unload;
    counting.find_kernel = find_kernel;
    assert_ok(gt_context_adopt(&gpu, &counting, NULL, &(gt_paths){.shipped = true}));
    gpu->device.backend = &counting;
    set_cores(CORES);
    compiled = 0;
    return 0;
}

static int close_gpu(void **state) {
    (void)state;
    gt_plan_cache_clear(gpu);
    gt_context_release(gpu);
    return 0;
}

static gt_problem sized(const char *key, int64_t size) {
    gt_problem problem = from_key(key);
    gt_problem_make_dense(&problem);
    problem.field[gt_ladder_of(&problem, &gpu->device.info.caps).field] = size;
    assert_ok(gt_problem_resolve(&problem));
    return problem;
}

/* As gputune_compute_with plans it. */
static gt_choice plan(const char *key, int64_t size) {
    gt_problem problem = sized(key, size);
    gputune_plan *made;
    CHECK(gt_plan_cache_get(gpu, &problem, INT64_MAX, &made) == GT_OK);
    gt_choice choice = made->choice;
    gt_plan_release(made);
    return choice;
}

static gt_choice own_plan(const char *key, int64_t size) {
    gt_problem problem = sized(key, size);
    gputune_plan *made;
    assert_ok(
        gt_plan_create(&made, gpu, &problem, &(gt_plan_options){.takes_callers_workspace = true}));
    gt_choice choice = made->choice;
    gt_plan_release(made);
    return choice;
}

TEST(each_size_has_one_rung_a_little_above_it) {
    gt_ladder ladder = {.step = 16};
    assert_int_equal(gt_rung_below(&ladder, 1), 0);
    for (int64_t size = 1; size < 70000; size++) {
        int64_t rung = gt_round_to_rung(&ladder, size);
        int64_t below = gt_rung_below(&ladder, size);
        assert_in_range(rung, size, size + gt_max(gt_min(size - 1, 15), size / 32));
        assert_true(below < size && gt_round_to_rung(&ladder, below + 1) == rung);
        assert_int_equal(gt_round_to_rung(&ladder, rung), rung);
    }
}

TEST(after_the_second_m_no_other_compiles) {
    plan(LINEAR, 1);
    assert_in_range(compiled, 1, 2);
    plan(LINEAR, 300);
    int all = compiled;
    print_message("%d programs serve every m\n", all);
    assert_in_range(all, 4, 2 * CORES);
    for (int64_t m = 1; m <= 8192; m += 1 + m / 200)
        plan(LINEAR, m);
    assert_int_equal(compiled, all);
}

TEST(the_callers_own_plans_compile_ahead_too) {
    own_plan(LINEAR, 4000);
    own_plan(LINEAR, 20);
    int all = compiled;
    for (int64_t m = 1; m <= 8192; m += 1 + m / 20)
        own_plan(LINEAR, m);
    assert_int_equal(compiled, all);
}

TEST(gated_and_invariant_plans_keep_the_best_kernel) {
    static const char *const keys[] = {LINEAR " gated=1", LINEAR " batch_invariant=1"};
    for (int i = 0; i < GT_COUNT(keys); i++)
        assert_string_equal(own_plan(keys[i], 2048).config.variant->name, "hopper");
}

TEST(the_profile_changes_a_linear_layers_guess_only_for_a_small_gemv) {
    assert_string_equal(
        plan("matmul m=1 n=2560 k=2048 trans_b=1 dtype=bf16", 1).config.variant->name, "direct");
    for (int64_t m = 1; m <= 8192; m = gt_max(16, 2 * m)) {
        gt_problem problem = sized(LINEAR, m);
        gt_config guess;
        assert_int_equal(gt_config_suggest(&problem, &gpu->device.info.caps, NULL, &guess, 1), 1);
        gt_choice choice = plan(LINEAR, m);
        assert_true(gt_config_equal(&choice.config, &guess));
    }
}

TEST(many_sizes_that_share_a_kernel_foretell_the_rest) {
    for (int64_t m = 1001; m <= 1010; m++)
        plan(LINEAR, m);
    int all = compiled;
    plan(LINEAR, 1);
    plan(LINEAR, 100);
    assert_int_equal(compiled, all);
}

TEST(after_the_third_batch_no_other_compiles) {
    plan(LAYER, 64);
    plan(LAYER, 1);
    assert_in_range(compiled, 2, 3);
    plan(LAYER, 7);
    plan(LAYER, 20);
    int all = compiled;
    for (int64_t batch = 1; batch <= 256; batch++)
        plan(LAYER, batch);
    assert_int_equal(compiled, all);
}

TEST(one_core_compiles_only_what_is_asked_for) {
    set_cores(1);
    plan(LINEAR, 1);
    int first = compiled;
    plan(LINEAR, 300);
    assert_int_equal(compiled, first + 1);
}

/* gt_select remembers nothing and loads nothing. */
TEST(the_choice_does_not_depend_on_earlier_calls) {
    static const char *const keys[] = {LINEAR, LINEAR " bias=1 layout=col trans_a=1 trans_b=0",
                                       "matmul m=1 n=1000 k=777", LAYER};
    uint64_t random = 1;
    for (int i = 0; i < 400; i++) {
        const char *key = keys[i % GT_COUNT(keys)];
        int64_t size = gt_random_between(&random, 1, 1 << gt_random_between(&random, 1, 11));
        gt_problem problem = sized(key, size);
        gt_choice fresh[GT_MAX_CHOICES];
        assert_true(gt_select(&gpu->device, &gpu->paths, &problem, NULL, fresh) > 0);
        gt_choice planned = plan(key, size);
        assert_true(gt_config_equal(&planned.config, &fresh[0].config));
        assert_int_equal(planned.origin, fresh[0].origin);
    }
}

static gt_config store_winner(int64_t m, const char *params) {
    gt_problem problem = sized(LINEAR, m);
    gt_config config;
    gt_entry entry;
    gt_db db;
    assert_ok(gt_config_parse(problem.op, "hopper", params, &config));
    gt_entry_init(&entry, &gpu->device, &problem, &config);
    entry.record.time_us = 10;
    assert_true(gt_db_open_to_write(&db, gpu->paths.db, 0) &&
                gt_db_put(&db, GT_WINNERS, &entry.record));
    gt_db_close(&db);
    /* Nothing is remembered of a database that has only just changed. */
    assert_ok(utime(gpu->paths.db, &(struct utimbuf){.modtime = 1}));
    return config;
}

TEST(a_new_winner_serves_its_own_size_and_its_neighbours) {
    snprintf(gpu->paths.db, sizeof gpu->paths.db, "/tmp/gputune-test-XXXXXX");
    assert_ok(close(mkstemp(gpu->paths.db)) || remove(gpu->paths.db));
    plan(LINEAR, 1);
    assert_int_not_equal(plan(LINEAR, 500).origin, GT_NEIGHBOUR);
    gt_config winner = store_winner(501, "block_m=128 block_n=128 slots=1 band=4");
    for (int64_t m = 10; m < 20; m++)
        plan(LINEAR, m);
    gt_choice own = plan(LINEAR, 501);
    gt_choice near = plan(LINEAR, 502);
    assert_true(own.origin == GT_TUNED && gt_config_equal(&own.config, &winner));
    assert_true(near.origin == GT_NEIGHBOUR && gt_config_equal(&near.config, &winner));
    assert_ok(remove(gpu->paths.db));
    assert_int_not_equal(plan(LINEAR, 503).origin, GT_NEIGHBOUR);
}

static gt_status plan_on_a_thread(void *closure, int part, int parts) {
    (void)part, (void)parts;
    gputune_plan *made;
    GT_TRY(gt_plan_cache_get(gpu, closure, INT64_MAX, &made));
    gt_plan_release(made);
    return GT_OK;
}

TEST(threads_that_want_one_program_compile_it_once) {
    gt_problem problem = sized(LINEAR, 1024);
    assert_ok(gt_run_shares(plan_on_a_thread, &problem, 8));
    gputune_plan *made;
    assert_ok(gt_plan_cache_get(gpu, &problem, INT64_MAX, &made));
    assert_null(made->unaligned);
    assert_int_equal(compiled, made->main.recipe.program_count);
    gt_plan_release(made);
}

TEST(the_plan_in_use_outlasts_any_number_of_others) {
    gt_problem problem = sized(LINEAR, 1);
    gputune_plan *first;
    gputune_plan *again;
    assert_ok(gt_plan_cache_get(gpu, &problem, INT64_MAX, &first));
    for (int64_t m = 2; m < 1200; m++) {
        plan(LINEAR, m);
        assert_ok(gt_plan_cache_get(gpu, &problem, INT64_MAX, &again));
        assert_ptr_equal(again, first);
        gt_plan_release(again);
    }
    assert_int_equal(gpu->holders, 1 + 512);
    gt_plan_release(first);
}

#define ON_GPU(test) cmocka_unit_test_setup_teardown(test, open_gpu, close_gpu)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_size_has_one_rung_a_little_above_it),
        ON_GPU(after_the_second_m_no_other_compiles),
        ON_GPU(the_callers_own_plans_compile_ahead_too),
        ON_GPU(gated_and_invariant_plans_keep_the_best_kernel),
        ON_GPU(the_profile_changes_a_linear_layers_guess_only_for_a_small_gemv),
        ON_GPU(many_sizes_that_share_a_kernel_foretell_the_rest),
        ON_GPU(after_the_third_batch_no_other_compiles),
        ON_GPU(one_core_compiles_only_what_is_asked_for),
        ON_GPU(the_choice_does_not_depend_on_earlier_calls),
        ON_GPU(a_new_winner_serves_its_own_size_and_its_neighbours),
        ON_GPU(threads_that_want_one_program_compile_it_once),
        ON_GPU(the_plan_in_use_outlasts_any_number_of_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
