#include "nearest.h"

#include <math.h>
#include <string.h>

typedef struct {
    const gt_problem *problem;
    char key[GT_KEY_SIZE];
    double largest_ratio; /* the ratio of sizes beyond which a problem is too far for the list */
    gt_nearest *nearest;
} scan;

static double read_digits(const char **text) {
    double value = 0;
    for (; **text >= '0' && **text <= '9'; ++*text)
        value = 10 * value + (**text - '0');
    return value;
}

static bool differ_by_more(double a, double b, double ratio) {
    return a > ratio * b || b > ratio * a;
}

/* Spares most keys the parsing: as far as two keys name the same fields, their numbers can be
 * compared in place. An option that differs puts a problem too far anyway. */
static bool is_too_far(const char *a, const char *b, double largest_ratio) {
    while (*a && *a == *b) {
        bool before_value = *a == '=';
        a++, b++;
        if (!before_value)
            continue;
        if (differ_by_more(read_digits(&a), read_digits(&b), largest_ratio))
            return true;
    }
    return false;
}

static void offer(scan *state, const char *key) {
    gt_nearest *list = state->nearest;
    gt_problem stored;
    if (is_too_far(key, state->key, state->largest_ratio) ||
        gt_problem_from_key(&stored, key) != GT_OK)
        return;
    double distance = gt_problem_distance(state->problem, &stored);
    int place = list->count;
    while (place > 0 && distance < list->distance[place - 1])
        place--;
    if (isinf(distance) || place == GT_MOST_NEAREST)
        return;
    list->count = (int)gt_min(list->count + 1, GT_MOST_NEAREST);
    size_t after = list->count - 1 - place;
    memmove(list->distance + place + 1, list->distance + place, after * sizeof list->distance[0]);
    memmove(list->key + place + 1, list->key + place, after * sizeof list->key[0]);
    list->distance[place] = distance;
    memcpy(list->key[place], key, strlen(key) + 1);
    if (list->count == GT_MOST_NEAREST)
        state->largest_ratio = exp2(list->distance[GT_MOST_NEAREST - 1]);
}

static double first_number(const char *key) {
    key += strcspn(key, "=");
    key += *key != '\0';
    return read_digits(&key);
}

/* A key begins with a size, so a walk can end where that alone is too far. */
static bool step(const char *key, void *closure) {
    scan *state = closure;
    offer(state, key);
    return !differ_by_more(first_number(key), first_number(state->key), state->largest_ratio);
}

bool gt_find_nearest(gt_db *db, const gt_record *filter, const gt_problem *problem,
                     gt_nearest *nearest) {
    scan state = {.problem = problem, .largest_ratio = GT_LARGEST_SIZE, .nearest = nearest};
    gt_problem_key(problem, state.key);
    nearest->count = 0;
    return gt_db_walk_winners(db, filter, state.key, true, step, &state) &&
           gt_db_walk_winners(db, filter, state.key, false, step, &state);
}
