#include "select.h"

#include "db.h"
#include "nearest.h"

#include <math.h>
#include <string.h>

enum { MOST_STORED = 8 };

/* Tuning one problem must not slow another. So a neighbour beats the heuristic only while each size
 * is within a factor of 2, and its tiles fill the device about as well as they did for its own. */
#define NEAR 1.0
#define WORSE_FILL 1.04

const char *gt_origin_name(gt_origin origin) {
    static const char *const names[] = {"tuned", "neighbour", "heuristic", "given"};
    return names[origin];
}

gt_record gt_subject(const gt_device *device, const gt_op *op, const char *key) {
    return (gt_record){.text = {[GT_DEVICE] = device->info.name,
                                [GT_BACKEND] = device->backend->name,
                                [GT_OP] = op->name,
                                [GT_PROBLEM] = key}};
}

/* The nearest usable winners seen so far, nearest first. */
typedef struct {
    const gt_problem *problem;
    const gt_caps *caps;
    const gt_variant *only;
    int count;
    double distance[MOST_STORED];
    gt_config config[MOST_STORED];
} shortlist;

/* Output elements for each wave of groups. Ragged edge tiles and a last wave that leaves units idle
 * both lower it. */
static double fill(const gt_problem *problem, const gt_recipe *recipe, const gt_caps *caps) {
    int64_t waves =
        gt_ceil_div(recipe->tiles ? recipe->tiles : recipe->launches[0].groups, caps->units);
    return (double)gt_view_count(&problem->operand[problem->output]) / (double)waves;
}

static bool carries_over(const shortlist *list, const gt_config *config, const gt_recipe *recipe,
                         gt_problem *stored) {
    gt_recipe own;
    return gt_variant_suits(config->variant, list->caps) && gt_problem_resolve(stored) == GT_OK &&
           !gt_config_build(config, stored, list->caps, &own) && own.launch_count > 0 &&
           own.aligned_operands == recipe->aligned_operands &&
           fill(stored, &own, list->caps) <= WORSE_FILL * fill(list->problem, recipe, list->caps);
}

static int place_of(const shortlist *list, double distance) {
    int place = list->count;
    while (place > 0 && distance < list->distance[place - 1])
        place--;
    return place;
}

static bool consider(const gt_record *winner, void *closure) {
    shortlist *list = closure;
    gt_problem stored;
    if (gt_problem_from_key(&stored, winner->text[GT_PROBLEM]) != GT_OK)
        return true;
    double distance = gt_problem_distance(list->problem, &stored);
    if (isinf(distance) || place_of(list, distance) == MOST_STORED)
        return true;

    /* A stored row is input, not truth. */
    gt_config config;
    gt_recipe recipe;
    if (gt_config_parse(list->problem->op, winner->text[GT_VARIANT], winner->text[GT_PARAMS],
                        &config) != GT_OK ||
        (list->only && config.variant != list->only) ||
        gt_config_build(&config, list->problem, list->caps, &recipe))
        return true;
    if (distance > 0 && !carries_over(list, &config, &recipe, &stored))
        distance += NEAR;
    int place = place_of(list, distance);
    if (place == MOST_STORED)
        return true;

    list->count = (int)gt_min(list->count + 1, MOST_STORED);
    for (int i = list->count - 1; i > place; i--) {
        list->distance[i] = list->distance[i - 1];
        list->config[i] = list->config[i - 1];
    }
    list->distance[place] = distance;
    list->config[place] = config;
    return true;
}

static bool read_neighbours(gt_db *db, const gt_device *device, shortlist *list) {
    gt_record filter = gt_subject(device, list->problem->op, NULL);
    filter.text[GT_VARIANT] = list->only ? list->only->name : NULL;
    gt_nearest nearest;
    gt_db_keep_lock(db);
    bool read = gt_find_nearest(db, &filter, list->problem, &nearest);
    for (int i = 0; read && i < nearest.count && place_of(list, nearest.distance[i]) < MOST_STORED;
         i++) {
        filter.text[GT_PROBLEM] = nearest.key[i];
        read = gt_db_visit(db, GT_WINNERS, &filter, consider, list);
    }
    return read;
}

/* The exact key is looked up first, and only a miss pays for reading the other winners. */
static void read_winners(const gt_device *device, const char *path, shortlist *list) {
    if (!*path)
        return;
    char key[GT_KEY_SIZE];
    gt_problem_key(list->problem, key);
    gt_record exact = gt_subject(device, list->problem->op, key);
    gt_db db;
    bool read = gt_db_open_to_read(&db, path, GT_LIBRARY_PATIENCE_MS) &&
                gt_db_visit(&db, GT_WINNERS, &exact, consider, list);
    if (read && (list->count == 0 || list->distance[0] > 0))
        read = read_neighbours(&db, device, list);
    if (!read)
        gt_log("%s", db.error);
    gt_db_close(&db);
}

static int add_choice(gt_choice *choices, int count, const gt_config *config, gt_origin origin) {
    for (int i = 0; i < count; i++)
        if (gt_config_equal(&choices[i].config, config))
            return count;
    choices[count] = (gt_choice){*config, origin};
    return count + 1;
}

int gt_select(const gt_device *device, const gt_paths *paths, const gt_problem *problem,
              const gt_variant *only, gt_choice choices[static GT_MAX_CHOICES]) {
    shortlist list = {.problem = problem, .caps = &device->info.caps, .only = only};
    if (problem->flops > 0) {
        read_winners(device, paths->db, &list);
        read_winners(device, paths->site_db, &list);
    }
    gt_config guesses[GT_MAX_CHOICES - MOST_STORED];
    int guess_count = gt_config_suggest(problem, list.caps, only, guesses, GT_COUNT(guesses));

    int count = 0;
    int stored = 0;
    for (; stored < list.count && list.distance[stored] <= NEAR; stored++)
        count = add_choice(choices, count, &list.config[stored],
                           list.distance[stored] == 0 ? GT_TUNED : GT_NEIGHBOUR);
    for (int i = 0; i < guess_count; i++)
        count = add_choice(choices, count, &guesses[i], GT_HEURISTIC);
    for (; stored < list.count; stored++)
        count = add_choice(choices, count, &list.config[stored], GT_NEIGHBOUR);
    return count;
}
