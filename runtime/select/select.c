#include "select.h"

#include "predict.h"
#include "profile.h"

/* The rest of the list is kept for the heuristic, which ends with kernels that take anything. */
enum { MOST_STORED = 10 };

typedef struct {
    const gt_device *device;
    gt_neighbours neighbours; /* holds the problem too */
    gt_choice *choices;
    int count;
} selection;

const char *gt_origin_name(gt_origin origin) {
    static const char *const names[] = {"tuned",     GT_NOTE_UNSEARCHED, "shipped",
                                        "neighbour", "heuristic",        "given"};
    return names[origin];
}

gt_record gt_subject(const gt_device *device, const gt_op *op, const char *key) {
    return (gt_record){.text = {[GT_DEVICE] = device->info.name,
                                [GT_BACKEND] = device->backend->name,
                                [GT_OP] = op->name,
                                [GT_PROBLEM] = key}};
}

static void add_choice(selection *list, const gt_config *config, gt_origin origin) {
    const gt_variant *only = list->neighbours.only;
    if (list->count == GT_MAX_CHOICES || (only && config->variant != only))
        return;
    for (int i = 0; i < list->count; i++)
        if (gt_config_equal(&list->choices[i].config, config))
            return;
    list->choices[list->count++] = (gt_choice){*config, origin};
}

/* A stored row is input, not truth. */
static bool add_winner(const gt_record *winner, void *closure) {
    selection *list = closure;
    const gt_problem *problem = list->neighbours.problem;
    gt_config config;
    gt_recipe recipe;
    if (gt_config_parse(problem->op, winner->text[GT_VARIANT], winner->text[GT_PARAMS], &config) ==
            GT_OK &&
        !gt_config_build(&config, problem, list->neighbours.caps, &recipe))
        add_choice(list, &config, gt_winner_is_searched(winner) ? GT_TUNED : GT_UNSEARCHED);
    return true;
}

/* The exact key is looked up first, and only a miss pays for reading the other winners. */
static void read_database(selection *list, const char *path, gt_objective objective) {
    if (!*path)
        return;
    const gt_problem *problem = list->neighbours.problem;
    char key[GT_KEY_SIZE];
    gt_problem_key(problem, key);
    gt_record filter = gt_subject(list->device, problem->op, key);
    filter.objective = objective;
    gt_db db;
    bool read = gt_db_open_to_read(&db, path, GT_LIBRARY_PATIENCE_MS) &&
                gt_db_visit(&db, GT_WINNERS, &filter, add_winner, list);
    if (read && list->count == 0) {
        gt_db_keep_lock(&db);
        read = gt_neighbours_read(&list->neighbours, &db, &filter);
    }
    if (!read)
        gt_log("%s", db.error);
    gt_db_close(&db);
}

/* A fast kernel is seldom a wasteful one, so the winners by time stand behind those by energy. */
static void read_databases(selection *list, const gt_paths *paths) {
    if (paths->objective != GT_TIME) {
        read_database(list, paths->db, paths->objective);
        read_database(list, paths->site_db, paths->objective);
    }
    read_database(list, paths->db, GT_TIME);
    read_database(list, paths->site_db, GT_TIME);
}

static void read_profile(selection *list) {
    gt_profile profile;
    gt_config winner;
    if (!gt_profile_find(gt_shipped_profiles, list->device, &profile))
        return;
    if (gt_profile_winner(&profile, list->neighbours.problem, list->neighbours.caps, &winner))
        add_choice(list, &winner, GT_SHIPPED);
    if (list->count == 0)
        gt_profile_offer(&profile, &list->neighbours);
}

static void add_prediction(selection *list, const gt_prediction *prediction) {
    add_choice(list, &prediction->config, prediction->shipped ? GT_SHIPPED : GT_NEIGHBOUR);
}

int gt_select(const gt_device *device, const gt_paths *paths, const gt_problem *problem,
              const gt_variant *only, gt_choice choices[static GT_MAX_CHOICES]) {
    const gt_caps *caps = &device->info.caps;
    gt_config guesses[GT_MAX_CHOICES - MOST_STORED];
    int guess_count = gt_config_suggest(problem, caps, only, guesses, GT_COUNT(guesses));
    selection list = {
        .device = device,
        .neighbours = {problem, caps, only, .guess = guess_count > 0 ? guesses : NULL},
        .choices = choices};
    if (problem->flops > 0) {
        read_databases(&list, paths);
        if (paths->shipped)
            read_profile(&list);
    }

    gt_prediction predictions[GT_MOST_PREDICTIONS];
    int predicted = gt_predict(&list.neighbours, predictions);
    int next = 0;
    while (next < predicted && predictions[next].beats_guess && list.count < MOST_STORED)
        add_prediction(&list, &predictions[next++]);
    for (int i = 0; i < guess_count; i++)
        add_choice(&list, &guesses[i], GT_HEURISTIC);
    while (next < predicted)
        add_prediction(&list, &predictions[next++]);
    return list.count;
}
