/* Predicting for shapes never tuned, on made-up GPUs whose times follow a law of this file's own:
 * other constants than the library's model, effects that it lacks, and luck for each kernel. */
#include "cost.h"
#include "merge.h"
#include "results.h"
#include "select.h"

#include "made_up_devices.h"
#include "testing.h"

#include <math.h>
#include <stdio.h>

enum { SHAPES = 40 };

typedef struct {
    int units;
    double flops_per_us; /* of one unit */
    double bytes_per_us;
    double launch_us;
} made_up_law;

static const made_up_law large_gpu = {132, 4.6e5, 4.0e6, 1.4};
static const made_up_law small_gpu = {46, 3.0e5, 0.5e6, 3.5};

static const made_up_law *law;
static gt_device device;
static gt_paths paths;
static gt_db db;

static void start(const made_up_law *chosen) {
    law = chosen;
    device = (gt_device){.backend = &gt_cuda,
                         .info = {.name = "Made-up GPU", .driver = "1.0", .caps = made_up_gpu(75)},
                         .compiler = "NVRTC 1.0"};
    device.info.caps.compute_units = law->units;
    snprintf(paths.db, sizeof paths.db, "/tmp/gputune-test-XXXXXX");
    int file = mkstemp(paths.db);
    assert_true(file >= 0 && close(file) == 0 && gt_db_open_to_write(&db, paths.db, 0));
}

static int finish(void **state) {
    (void)state;
    gt_db_close(&db);
    return remove(paths.db);
}

static gt_problem product(int64_t m, int64_t n, int64_t k) {
    gt_problem problem;
    gt_setting sizes[] = {{"m", m}, {"n", n}, {"k", k}};
    assert_ok(gt_problem_from_settings(&problem, "matmul", sizes, 3));
    return problem;
}

/* Spread evenly over the logarithms of the sizes. */
static gt_problem random_product(uint64_t *random) {
    int64_t sizes[3];
    for (int i = 0; i < 3; i++)
        sizes[i] = 8 * (int64_t)exp2((i == 2 ? 5 : 2) + (double)(gt_random(random) % 8000) / 1000);
    return product(sizes[0], sizes[1], sizes[2]);
}

static double param(const gt_config *config, const char *name) {
    int i = 0;
    while (i < config->variant->param_count && strcmp(config->variant->params[i].name, name) != 0)
        i++;
    require_that(i < config->variant->param_count, "there is no %s", name);
    return config->params[i];
}

static const gt_variant *tiled(const gt_problem *problem) {
    const gt_variant *variant;
    assert_ok(gt_variant_find(problem->op, "tiled", &variant));
    return variant;
}

/* In microseconds; infinite if the configuration is refused. */
static double true_time(const gt_config *config, const gt_problem *problem) {
    gt_recipe recipe;
    if (config->variant != tiled(problem) ||
        gt_config_build(config, problem, &device.info.caps, &recipe))
        return INFINITY;
    double rows = param(config, "block_m");
    double columns = param(config, "block_n");
    double step = param(config, "block_k");
    double sums = param(config, "tile_m") * param(config, "tile_n");
    double split = param(config, "split_k");
    uint64_t kernel = gt_hash(0, config->params, (config->variant->param_count - 1) * sizeof(int));
    double luck = 1 - 0.25 * (double)(gt_random(&kernel) % 1000) / 1000;
    double rate = law->flops_per_us * luck * sums / (sums + 10) / (1 + 6 / rows + 6 / columns);

    double blocks = (double)recipe.launches[0].grid[0];
    double items = recipe.launches[0].group[0];
    double resident = fmax(1, floor(65536 / ((sums + 48) * items)));
    double k = (double)problem->operand[0].extent[3];
    double depth = ceil(k / split / step) * step;
    double arithmetic = 0;
    int64_t each = gt_ceil_div(recipe.launches[0].grid[0], law->units);
    for (int i = 0; i < 2; i++) { /* the full rounds, and the last */
        double together = i == 0 ? resident : fmod((double)each, resident);
        double rounds = i == 0 ? floor((double)each / resident) : together > 0;
        arithmetic += rounds * (together + 70 / items) * 2 * rows * columns * (depth + 30) / rate;
    }
    double through_cache = blocks * (rows + columns) * depth * 4 / (4 * law->bytes_per_us);
    double time = fmax(arithmetic, fmax(through_cache, problem->bytes / law->bytes_per_us));
    if (split > 1)
        time += law->launch_us + 1.5 * (double)recipe.workspace_bytes / law->bytes_per_us;
    return law->launch_us + time;
}

static gt_config guess_for(const gt_problem *problem) {
    gt_config guess;
    assert_int_equal(gt_config_suggest(problem, &device.info.caps, NULL, &guess, 1), 1);
    return guess;
}

static void put(gt_table table, const gt_problem *problem, const gt_config *config) {
    gt_entry entry;
    gt_entry_init(&entry, &device, problem, config);
    entry.record.time_us = true_time(config, problem);
    assert_true(gt_db_put(&db, table, &entry.record));
}

/* A short search: from each guess, changes of one parameter while they gain. With `store`, it
 * leaves the winner and a few trials, as the tuner would. Returns the best time. */
static double tune(const gt_problem *problem, bool store) {
    gt_config starts[8];
    int count = gt_config_suggest(problem, &device.info.caps, tiled(problem), starts, 8);
    gt_config winner = starts[0];
    gt_merge merge = {.db = &db};
    assert_true(!store || gt_merge_begin(&merge));
    for (gt_config *best = starts; best < starts + count; best++) {
        if (store)
            put(GT_TRIALS, problem, best);
        for (int turn = 0; turn < 2 * best->variant->param_count; turn++) {
            int i = turn % best->variant->param_count;
            gt_config other = *best;
            for (int v = 0; v < best->variant->params[i].count; v++) {
                other.params[i] = best->variant->params[i].values[v];
                *best = true_time(&other, problem) < true_time(best, problem) ? other : *best;
            }
        }
        if (store)
            put(GT_TRIALS, problem, best);
        winner = true_time(best, problem) < true_time(&winner, problem) ? *best : winner;
    }
    if (store)
        put(GT_WINNERS, problem, &winner);
    assert_true(!store || gt_merge_end(&merge, true));
    return true_time(&winner, problem);
}

static gt_choice choose(const gt_problem *problem) {
    gt_choice choices[GT_MAX_CHOICES];
    assert_true(gt_select(&device, &paths, problem, NULL, choices) > 0);
    return choices[0];
}

/* Geometric means of the speed over that of tuning, and the worst speed over the heuristic's. */
typedef struct {
    double predicted, guessed, worst;
} score;

static score score_random_shapes(void) {
    uint64_t random = 1;
    score result = {1, 1, INFINITY};
    for (int i = 0; i < 5 * SHAPES; i++) {
        gt_problem problem = random_product(&random);
        gt_config guess = guess_for(&problem);
        gt_choice choice = choose(&problem);
        double tuned = tune(&problem, false);
        double predicted = true_time(&choice.config, &problem);
        double guessed = true_time(&guess, &problem);
        result.predicted *= pow(tuned / predicted, 0.2 / SHAPES);
        result.guessed *= pow(tuned / guessed, 0.2 / SHAPES);
        result.worst = fmin(result.worst, guessed / predicted);
    }
    print_message("of the tuned speed: predicted %.3f, heuristic %.3f; worst over heuristic %.3f\n",
                  result.predicted, result.guessed, result.worst);
    return result;
}

static void check_scattered(const made_up_law *chosen) {
    uint64_t random = 2;
    start(chosen);
    for (int i = 0; i < SHAPES; i++) {
        gt_problem problem = random_product(&random);
        tune(&problem, true);
    }
    score result = score_random_shapes();
    assert_true(result.predicted > 0.94 && result.predicted > 1.06 * result.guessed);
    assert_true(result.worst > 0.85);
}

TEST(scattered_neighbours_come_close_to_tuning_on_a_large_gpu) {
    check_scattered(&large_gpu);
}

TEST(scattered_neighbours_come_close_to_tuning_on_a_small_gpu) {
    check_scattered(&small_gpu);
}

TEST(tuning_one_problem_does_not_slow_the_others) {
    static const int sizes[][3] = {{4096, 4096, 4096}, {64, 64, 256}, {16, 2048, 65536}};
    start(&large_gpu);
    for (int i = 0; i < GT_COUNT(sizes); i++) {
        gt_problem problem = product(sizes[i][0], sizes[i][1], sizes[i][2]);
        gt_entry entry;
        tune(&problem, true);
        score result = score_random_shapes();
        assert_true(result.predicted >= result.guessed && result.worst > 0.8);
        gt_entry_init(&entry, &device, &problem, NULL);
        assert_true(gt_db_drop_winner(&db, &entry.record));
    }
}

static gt_config store_winner(const gt_problem *problem, const char *params) {
    gt_config config;
    assert_ok(gt_config_parse(problem->op, "tiled", params, &config));
    put(GT_WINNERS, problem, &config);
    return config;
}

/* Whether or not it comes before the heuristic. */
static gt_config best_prediction(const gt_problem *problem) {
    gt_choice choices[GT_MAX_CHOICES];
    int count = gt_select(&device, &paths, problem, NULL, choices);
    int i = 0;
    while (i < count && choices[i].origin != GT_NEIGHBOUR)
        i++;
    require_that(i < count, "nothing is predicted");
    return choices[i].config;
}

TEST(the_split_is_fitted_to_the_new_shape) {
    start(&large_gpu);
    gt_problem tuned = product(512, 512, 16384);
    gt_config winner = store_winner(
        &tuned, "block_m=128 block_n=128 block_k=16 tile_m=8 tile_n=8 lanes_n=4 order=0 split_k=8");
    gt_problem narrower = product(256, 512, 16384);
    gt_config predicted = best_prediction(&narrower);
    assert_true(param(&predicted, "split_k") == 16);
    assert_memory_equal(predicted.params, winner.params, 7 * sizeof(int));
}

TEST(equal_volume_is_not_nearness) {
    start(&large_gpu);
    gt_problem cube = product(1024, 1024, 1024);
    gt_problem flat = product(32, 8192, 2048);
    store_winner(&cube,
                 "block_m=128 block_n=64 block_k=16 tile_m=8 tile_n=8 lanes_n=4 order=0 split_k=1");
    gt_config flat_winner = store_winner(
        &flat, "block_m=32 block_n=64 block_k=16 tile_m=4 tile_n=4 lanes_n=4 order=0 split_k=1");
    gt_problem as_large_as_the_cube = product(32, 8192, 4096);
    gt_config predicted = best_prediction(&as_large_as_the_cube);
    assert_memory_equal(predicted.params, flat_winner.params, 7 * sizeof(int));
}

TEST(a_winner_serves_the_same_size_with_a_bias) {
    start(&large_gpu);
    gt_problem plain = product(200, 1000, 3000);
    gt_problem fused = plain;
    assert_ok(gt_problem_set_text(&fused, "bias", "1"));
    assert_ok(gt_problem_set_text(&fused, "activation", "relu"));
    assert_ok(gt_problem_resolve(&fused));
    tune(&plain, true);
    gt_choice tuned = choose(&plain);
    gt_choice predicted = choose(&fused);
    assert_true(tuned.origin == GT_TUNED && predicted.origin == GT_NEIGHBOUR);
    assert_true(gt_config_equal(&tuned.config, &predicted.config));
}

static double padding_of(const char *key, const char *variant) {
    gt_problem problem;
    gt_config config;
    gt_recipe recipe;
    gt_caps caps = made_up_gpu(90);
    assert_ok(gt_problem_from_key(&problem, key));
    assert_ok(gt_problem_resolve(&problem));
    assert_ok(gt_config_parse(problem.op, variant,
                              "block_m=64 block_n=64 block_k=16 tile_m=4 tile_n=8 "
                              "lanes_n=8 order=2 split_k=2",
                              &config));
    assert_null(gt_config_build(&config, &problem, &caps, &recipe));
    return gt_padding(&config, gt_launch_params(&config, &recipe), &problem, &caps);
}

TEST(padding_is_found_from_the_recipes_alone) {
    assert_float_equal(padding_of("matmul size=128x64x512", "tiled"), 1, 0.02);
    assert_float_equal(padding_of("matmul size=16x96x512", "tiled"), 4 * 128.0 / 96, 0.1);
    /* The tiles of a layer run across its rows, columns and images. */
    assert_float_equal(
        padding_of("conv2d size=8 batch=2 in_channels=64 out_channels=64 layout=nhwc", "implicit"),
        128.0 / 72, 0.04);
}

#define WITH_DATABASE(test) cmocka_unit_test_teardown(test, finish)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_DATABASE(scattered_neighbours_come_close_to_tuning_on_a_large_gpu),
        WITH_DATABASE(scattered_neighbours_come_close_to_tuning_on_a_small_gpu),
        WITH_DATABASE(tuning_one_problem_does_not_slow_the_others),
        WITH_DATABASE(the_split_is_fitted_to_the_new_shape),
        WITH_DATABASE(equal_volume_is_not_nearness),
        WITH_DATABASE(a_winner_serves_the_same_size_with_a_bias),
        cmocka_unit_test(padding_is_found_from_the_recipes_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
