/* How long choosing a configuration takes, from a database of 5,000 problems and 100,000 trials
 * that it makes up. It needs no device. Prints JSON. Usage: selection NEW.db */
#include "../unit/made_up_devices.h"
#include "merge.h"
#include "results.h"
#include "select.h"
#include "timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PROBLEMS = 5000, TRIALS_EACH = 20, ROUNDS = 201 };

static void require(bool done, const char *reason) {
    if (done)
        return;
    fprintf(stderr, "selection: %s\n", reason);
    exit(1);
}

/* All have the same options, so that each is a possible neighbour of every other. */
static gt_problem make_problem(uint64_t number) {
    gt_setting sizes[] = {{"m", 0}, {"n", 0}, {"k", 0}};
    for (int i = 0; i < GT_COUNT(sizes); i++)
        sizes[i].value = 8 * (int64_t)exp2(3 + (double)(gt_random(&number) % 8000) / 1000);
    gt_problem problem;
    require(gt_problem_from_settings(&problem, "matmul", sizes, 3) == GT_OK, gt_message());
    return problem;
}

/* As in a real search, the trials are accepted, and many come close to the winner. */
static gt_config make_trial(const gt_variant *variant, const gt_problem *problem,
                            const gt_caps *caps, uint64_t *random) {
    gt_config config;
    gt_recipe recipe;
    do
        config =
            gt_variant_config(variant, gt_random_between(random, 0, gt_variant_size(variant) - 1));
    while (gt_config_build(&config, problem, caps, &recipe));
    return config;
}

static void fill(const char *path, const gt_device *device) {
    gt_db db;
    gt_merge merge = {.db = &db};
    require(gt_db_open_to_write(&db, path, 0) && gt_merge_begin(&merge), db.error);
    for (int number = 0; merge.trials < PROBLEMS * TRIALS_EACH; number++) {
        gt_problem problem = make_problem(number);
        gt_config config;
        gt_entry entry;
        gt_config_suggest(&problem, &device->info.caps, NULL, &config, 1);
        gt_entry_init(&entry, device, &problem, &config);
        double best_us = entry.record.time_us = 3 + problem.flops / 4e7;
        uint64_t random = gt_hash_text(0, entry.key);
        require(gt_db_put(&db, GT_WINNERS, &entry.record), db.error);
        for (int i = 0; i < TRIALS_EACH; i++) {
            config = make_trial(config.variant, &problem, &device->info.caps, &random);
            gt_entry_init(&entry, device, &problem, &config);
            entry.record.time_us = best_us * (1 + 0.02 * i);
            entry.record.measured_at = 0; /* so that a repeated problem adds nothing */
            require(gt_merge_trial(&merge, &entry.record), db.error);
        }
    }
    require(gt_merge_end(&merge, true), db.error);
    gt_db_close(&db);
}

static void time_choices(const gt_device *device, const gt_paths *paths, int first,
                         const char *name) {
    double times[ROUNDS];
    int stored = 0;
    for (int i = 0; i < ROUNDS; i++) {
        gt_problem problem = make_problem(first + i);
        gt_choice choices[GT_MAX_CHOICES];
        double start = gt_now();
        require(gt_select(device, paths, &problem, NULL, choices) > 0, "there is no choice");
        times[i] = 1e3 * (gt_now() - start);
        stored += choices[0].origin != GT_HEURISTIC;
    }
    printf("\"%s\": {\"median_ms\": %.3f, \"share_from_database\": %.2f}", name,
           gt_quantile(times, ROUNDS, 0.5), (double)stored / ROUNDS);
}

int main(int argc, char **argv) {
    require(argc == 2 && access(argv[1], F_OK) != 0, "name a database that does not exist yet");
    gt_device device = {.backend = &gt_cuda,
                        .info = {.name = "Made-up GPU", .driver = "1.0", .caps = made_up_gpu(90)},
                        .compiler = "NVRTC 1.0"};
    gt_paths paths = {0};
    require(gt_paths_set(&paths, "db", argv[1]) == GT_OK, gt_message());
    fill(paths.db, &device);
    printf("{");
    time_choices(&device, &paths, 0, "tuned");
    printf(", ");
    time_choices(&device, &paths, 2 * PROBLEMS, "never_tuned");
    printf("}\n");
    return 0;
}
