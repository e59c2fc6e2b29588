#include "select.h"

#include "kernel.h"
#include "ladder.h"
#include "predict.h"
#include "profile.h"

/* The rest of the list is kept for the heuristic, which ends with kernels that take anything. */
enum { MOST_STORED = 10 };

typedef struct {
    const gt_device *device;
    const gt_problem *problem;
    bool reads_winners, reads_neighbours;
    gt_neighbours neighbours; /* of the problem's rung, or of itself */
    bool read_failed;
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

/* A stored row is input, not truth, and a problem may refuse what its rung takes. */
static void add_choice(selection *list, const gt_config *config, gt_origin origin) {
    const gt_variant *only = list->neighbours.only;
    gt_recipe recipe;
    if (list->count == GT_MAX_CHOICES || (only && config->variant != only) ||
        gt_config_build(config, list->problem, list->neighbours.caps, &recipe))
        return;
    for (int i = 0; i < list->count; i++)
        if (gt_config_equal(&list->choices[i].config, config))
            return;
    list->choices[list->count++] = (gt_choice){*config, origin};
}

static bool add_winner(const gt_record *winner, void *closure) {
    selection *list = closure;
    const gt_op *op = list->problem->op;
    gt_config config;
    if ((!op->kernel || gt_kernel_has_code(op->kernel, winner->text[GT_SOURCE])) &&
        gt_config_parse(op, winner->text[GT_VARIANT], winner->text[GT_PARAMS], &config) == GT_OK)
        add_choice(list, &config, gt_winner_is_searched(winner) ? GT_TUNED : GT_UNSEARCHED);
    return true;
}

/* The exact key is looked up first, and only a miss pays for reading the other winners. */
static void read_database(selection *list, const char *path, gt_objective objective) {
    if (!*path)
        return;
    char key[GT_KEY_SIZE];
    gt_problem_key(list->problem, key);
    gt_record filter = gt_subject(list->device, list->problem->op, key);
    filter.objective = objective;
    gt_db db;
    bool read = gt_db_open_to_read(&db, path, GT_LIBRARY_PATIENCE_MS) &&
                (!list->reads_winners || gt_db_visit(&db, GT_WINNERS, &filter, add_winner, list));
    if (read && list->reads_neighbours && list->count == 0) {
        gt_db_keep_lock(&db);
        read = gt_neighbours_read(&list->neighbours, &db, &filter);
    }
    if (!read)
        gt_log("%s", db.error);
    list->read_failed |= !read;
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
    if (list->reads_winners &&
        gt_profile_winner(&profile, list->problem, list->neighbours.caps, &winner))
        add_choice(list, &winner, GT_SHIPPED);
    if (list->reads_neighbours && list->count == 0)
        gt_profile_offer(&profile, &list->neighbours);
}

static void read_stored(selection *list, const gt_paths *paths) {
    if (list->problem->flops <= 0)
        return;
    read_databases(list, paths);
    if (paths->shipped)
        read_profile(list);
}

static void add_prediction(selection *list, const gt_prediction *prediction) {
    add_choice(list, &prediction->config, prediction->shipped ? GT_SHIPPED : GT_NEIGHBOUR);
}

/* Fills the list, with guesses and predictions that are made for `rung`. */
static int rank(selection *list, const gt_paths *paths, const gt_problem *rung,
                const gt_variant *only) {
    const gt_caps *caps = &list->device->info.caps;
    gt_config guesses[GT_MAX_CHOICES - MOST_STORED];
    int guess_count = gt_config_suggest(rung, caps, only, guesses, GT_COUNT(guesses));
    list->neighbours = (gt_neighbours){rung, caps, only, .guess = guess_count > 0 ? guesses : NULL};
    list->reads_neighbours = true;
    read_stored(list, paths);
    gt_problem plain;
    if (list->count + list->neighbours.count == 0 && guess_count > 0 && rung->op->ignores_option &&
        rung->op->ignores_option(rung, guesses[0].variant, &plain)) {
        list->neighbours.problem = &plain;
        read_stored(list, paths);
    }

    gt_prediction predictions[GT_MOST_PREDICTIONS];
    int predicted = gt_predict(&list->neighbours, predictions);
    int next = 0;
    while (next < predicted && predictions[next].beats_guess && list->count < MOST_STORED)
        add_prediction(list, &predictions[next++]);
    for (int i = 0; i < guess_count; i++)
        add_choice(list, &guesses[i], GT_HEURISTIC);
    while (next < predicted)
        add_prediction(list, &predictions[next++]);
    list->neighbours.guess = NULL;
    list->neighbours.problem = rung;
    return list->count;
}

int gt_select(const gt_device *device, const gt_paths *paths, const gt_problem *problem,
              const gt_variant *only, gt_choice choices[static GT_MAX_CHOICES]) {
    selection list = {device, problem, .reads_winners = true, .choices = choices};
    gt_problem rung;
    if (gt_rung_of(problem, &device->info.caps, &rung) && rank(&list, paths, &rung, only) > 0)
        return list.count;
    return rank(&list, paths, problem, only);
}

bool gt_select_winner(const gt_device *device, const gt_paths *paths, const gt_problem *problem,
                      gt_choice *choice) {
    gt_choice choices[GT_MAX_CHOICES];
    selection list = {device, problem, .reads_winners = true,
                      .neighbours = {.problem = problem, .caps = &device->info.caps},
                      .choices = choices};
    read_stored(&list, paths);
    if (list.count > 0)
        *choice = choices[0];
    return list.count > 0;
}

bool gt_select_untuned(const gt_device *device, const gt_paths *paths, const gt_problem *rung,
                       gt_choice *choice, bool *read_all) {
    gt_choice choices[GT_MAX_CHOICES];
    selection list = {device, rung, .choices = choices};
    if (rank(&list, paths, rung, NULL) > 0)
        *choice = choices[0];
    *read_all = !list.read_failed;
    return list.count > 0;
}

static bool visit_winners_in(const char *path, const gt_record *filter, gt_record_visitor visit,
                             void *closure) {
    if (!*path)
        return true;
    gt_db db;
    bool read = gt_db_open_to_read(&db, path, GT_LIBRARY_PATIENCE_MS) &&
                gt_db_visit(&db, GT_WINNERS, filter, visit, closure);
    gt_db_close(&db);
    return read;
}

bool gt_visit_winners(const gt_device *device, const gt_paths *paths, gt_record_visitor visit,
                      void *closure) {
    gt_record filter = {
        .text = {[GT_DEVICE] = device->info.name, [GT_BACKEND] = device->backend->name}};
    const gt_objective objectives[] = {GT_TIME, paths->objective};
    bool read = true;
    for (int i = 0; read && i < 1 + (paths->objective != GT_TIME); i++) {
        filter.objective = objectives[i];
        read = visit_winners_in(paths->db, &filter, visit, closure) &&
               visit_winners_in(paths->site_db, &filter, visit, closure);
    }
    return read;
}
