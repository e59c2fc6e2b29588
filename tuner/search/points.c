#include "points.h"

#include "util.h"

#include <stdlib.h>
#include <string.h>

static uint8_t *position_of(const gt_points *points, int point) {
    return points->positions + (size_t)point * points->variant->param_count;
}

static void locate(const gt_config *config, uint8_t *position) {
    for (int i = 0; i < config->variant->param_count; i++)
        position[i] = (uint8_t)gt_param_position(&config->variant->params[i], config->params[i]);
}

/* The slot that holds a position, or else the empty one that would. */
static int *slot_of(const gt_points *points, const uint8_t *position) {
    size_t axes = points->variant->param_count;
    size_t mask = 2 * (size_t)points->capacity - 1;
    uint64_t hash = gt_hash(0, position, axes);
    for (size_t at = gt_random(&hash) & mask;; at = (at + 1) & mask) {
        int *slot = &points->slots[at];
        if (!*slot || !memcmp(position_of(points, *slot - 1), position, axes))
            return slot;
    }
}

int gt_points_find(const gt_points *points, const gt_config *config) {
    uint8_t position[GT_MAX_PARAMS];
    locate(config, position);
    return points->count > 0 ? *slot_of(points, position) - 1 : -1;
}

static bool grow(gt_points *points) {
    int capacity = points->capacity ? 2 * points->capacity : 64;
    uint8_t *positions =
        realloc(points->positions, (size_t)capacity * points->variant->param_count + 1);
    if (!positions)
        return false;
    points->positions = positions;
    int *slots = calloc(2 * (size_t)capacity, sizeof *slots);
    if (!slots)
        return false;
    free(points->slots);
    points->slots = slots;
    points->capacity = capacity;
    for (int point = 0; point < points->count; point++)
        *slot_of(points, position_of(points, point)) = point + 1;
    return true;
}

bool gt_points_add(gt_points *points, const gt_config *config) {
    if (points->count == points->capacity && !grow(points))
        return false;
    uint8_t *position = position_of(points, points->count);
    locate(config, position);
    *slot_of(points, position) = points->count + 1;
    points->count++;
    return true;
}

gt_config gt_points_config(const gt_points *points, int point) {
    gt_config config = {.variant = points->variant};
    for (int i = 0; i < config.variant->param_count; i++)
        config.params[i] = config.variant->params[i].values[position_of(points, point)[i]];
    return config;
}

void gt_points_free(gt_points *points) {
    free(points->positions);
    free(points->slots);
    *points = (gt_points){.variant = points->variant};
}
