#include "commands.h"

#include "lifetime.h"
#include "recorded_space.h"
#include "results.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    int64_t evals, seed;
    int strategy;
} settings;

/* The model learns only the times that it asks for. */
static gt_status search(const gt_recorded_space *space, const settings *how, int *evals,
                        double *best) {
    gt_model *model = gt_model_create(space->positions, space->count, space->axes,
                                      (gt_strategy)how->strategy, (uint64_t)how->seed);
    if (!model)
        return gt_out_of_memory();
    for (int point; *evals < how->evals && !gt_stop_signal() && (point = gt_model_next(model)) >= 0;
         ++*evals) {
        gt_model_take(model, point);
        gt_model_tell(model, point, space->times_ms[point]);
        *best = fmin(*best, space->times_ms[point]);
    }
    gt_model_free(model);
    return gt_stop_signal() ? gt_fail(GT_INTERRUPTED, "stopped by a signal") : GT_OK;
}

static gt_status replay_space(const gt_arguments *arguments, const gt_recorded_space *space,
                              const settings *how) {
    int evals = 0;
    double best = INFINITY;
    double optimum = INFINITY;
    GT_TRY(search(space, how, &evals, &best));
    for (int i = 0; i < space->count; i++)
        optimum = fmin(optimum, space->times_ms[i]);
    if (!gt_has_flag(arguments, "json") && isfinite(best))
        printf("%g ms after %d of %d configurations: %.3f of the optimum's speed (%g ms)\n", best,
               evals, space->count, optimum / best, optimum);
    cJSON *document = cJSON_CreateObject();
    cJSON_AddNumberToObject(document, "evals", evals);
    cJSON_AddNumberToObject(document, "best_ms", best); /* infinity becomes null */
    cJSON_AddNumberToObject(document, "optimum_ms", optimum);
    cJSON_AddNumberToObject(document, "configurations", space->count);
    GT_TRY(gt_deliver_json(arguments, document, NULL));
    return isfinite(best) ? GT_OK
                          : gt_fail(GT_DEVICE_FAILED, "every evaluation failed; raise --evals");
}

static gt_status replay(const gt_arguments *arguments) {
    settings how = {0};
    if (arguments->file_count != 1)
        return gt_fail(GT_INVALID, "replay takes one file, as in `gputune replay space.csv`");
    GT_TRY(gt_flag_choice(arguments, "strategy", gt_strategy_names, &how.strategy));
    how.evals = how.strategy == GT_IN_ORDER ? INT32_MAX : 100;
    GT_TRY(gt_flag_int(arguments, "evals", 1, INT32_MAX, &how.evals));
    GT_TRY(gt_flag_int(arguments, "seed", 0, INT64_MAX, &how.seed));
    gt_recorded_space space;
    gt_status status = gt_recorded_space_read(arguments->files[0], &space);
    if (status == GT_OK)
        status = replay_space(arguments, &space, &how);
    gt_recorded_space_free(&space);
    return status;
}

static const gt_flag flags[] = {
    {"evals", "N", "how many times the search may ask for (default 100; all if exhaustive)"},
    GT_STRATEGY_FLAG,
    GT_SEED_FLAG,
    {0},
};

const gt_command gt_replay_command = {
    .name = "replay",
    .usage = "SPACE.csv [FLAGS]",
    .summary = "Run the search on the recorded times of a space. Needs no device.",
    .examples = "  gputune replay space.csv --evals 50 --seed 3\n",
    .flags = flags,
    .takes_files = true,
    .run = replay,
};
