/* A picture in tiles, for the host's cores or for a device with too little memory.
 *
 * With the local method a pixel depends on none further than 2.5 x 2^levels away. So a tile with a
 * halo of 3 x 2^levels, which begins at a multiple of 2^levels, gives just what the whole picture
 * would. The noise is estimated once before, and the contrast is stretched after. The other methods
 * take their thresholds from the whole picture, and are not cut. */
#include "denoise.h"

#include <stdlib.h>
#include <string.h>

/* On the host, a tile has up to this many pixels, which leaves most of the work in its inside. */
enum { HOST_TILE_PIXELS = 1 << 20 };

typedef struct {
    const gt_problem *problem;
    const gt_host_data *data;
    double sigma[DENOISE_MOST_COLOURS]; /* room for the problem's type */
    int64_t side[2];                    /* of a tile without its halo: rows, columns */
    gt_device_call *compute;
    void *closure;
} tiling;

static int64_t halo(const gt_problem *problem) {
    return INT64_C(3) << problem->field[DENOISE_LEVELS];
}

static int64_t side_with_halo(const tiling *t, int axis) {
    return gt_min(t->side[axis] + 2 * halo(t->problem), t->problem->field[DENOISE_HEIGHT + axis]);
}

/* Halves the tiles' longer side, unless they would be mostly halo. */
static bool halve_tiles(tiling *t) {
    int64_t *side = &t->side[t->side[1] > t->side[0]], least = 2 * halo(t->problem);
    if (t->problem->field[DENOISE_METHOD] != DENOISE_LOCAL || *side <= least)
        return false;
    *side = gt_max(least, gt_round_up(gt_ceil_div(*side, 2), halo(t->problem)));
    return true;
}

static tiling one_tile(const gt_problem *problem, const gt_host_data *data, gt_device_call *compute,
                       void *closure) {
    return (tiling){.problem = problem,
                    .data = data,
                    .side = {problem->field[DENOISE_HEIGHT], problem->field[DENOISE_WIDTH]},
                    .compute = compute,
                    .closure = closure};
}

static gt_status find_sigma(tiling *t, bool reports) {
    void *operand = t->data->operand[DENOISE_SIGMA];
    size_t bytes = (size_t)gt_operand_bytes(t->problem, DENOISE_SIGMA);
    if (t->problem->field[DENOISE_KNOWN_SIGMA]) {
        memcpy(t->sigma, operand, bytes);
        return GT_OK;
    }
    GT_TRY(gt_denoise_estimate_on_host(t->problem, t->data, t->sigma));
    if (reports)
        memcpy(operand, t->sigma, bytes);
    return GT_OK;
}

/* A part of the input, with a known noise and a dense output. */
static gt_status describe_tile(const tiling *t, int64_t height, int64_t width, gt_problem *tile) {
    *tile = *t->problem;
    tile->field[DENOISE_HEIGHT] = height;
    tile->field[DENOISE_WIDTH] = width;
    tile->field[DENOISE_KNOWN_SIGMA] = 1;
    tile->field[DENOISE_STRETCH] = 0;
    tile->field[DENOISE_OUTPUT_PITCH] = GT_UNSET;
    return gt_problem_resolve(tile);
}

static char *pixel_of(const gt_problem *problem, const gt_host_data *data, int operand, int64_t row,
                      int64_t column) {
    const int64_t *field = problem->field;
    return (char *)data->operand[operand] +
           (row * field[DENOISE_INPUT_PITCH + operand] + column * field[DENOISE_CHANNELS]) *
               gt_element_bytes(problem);
}

/* `first` is the row and the column where the tile's inside begins. */
static gt_status compute_tile(tiling *t, const int64_t first[2]) {
    const gt_problem *whole = t->problem;
    int64_t start[2], end[2], inside[2];
    for (int axis = 0; axis < 2; axis++) {
        int64_t size = whole->field[DENOISE_HEIGHT + axis];
        inside[axis] = gt_min(t->side[axis], size - first[axis]);
        start[axis] = gt_max(0, first[axis] - halo(whole));
        end[axis] = gt_min(size, first[axis] + inside[axis] + halo(whole));
    }
    gt_problem tile;
    GT_TRY(describe_tile(t, end[0] - start[0], end[1] - start[1], &tile));
    gt_host_data data = *t->data;
    data.operand[DENOISE_INPUT] = pixel_of(whole, t->data, DENOISE_INPUT, start[0], start[1]);
    data.operand[DENOISE_SIGMA] = t->sigma;
    if (!(data.operand[DENOISE_OUTPUT] = malloc((size_t)gt_operand_bytes(&tile, DENOISE_OUTPUT))))
        return gt_out_of_memory();
    gt_status status = t->compute(t->closure, &tile, &data);
    for (int64_t row = first[0]; status == GT_OK && row < first[0] + inside[0]; row++)
        memcpy(pixel_of(whole, t->data, DENOISE_OUTPUT, row, first[1]),
               pixel_of(&tile, &data, DENOISE_OUTPUT, row - start[0], first[1] - start[1]),
               (size_t)(inside[1] * whole->field[DENOISE_CHANNELS] * gt_element_bytes(whole)));
    free(data.operand[DENOISE_OUTPUT]);
    return status;
}

static int64_t tiles_along(const tiling *t, int axis) {
    return gt_ceil_div(t->problem->field[DENOISE_HEIGHT + axis], t->side[axis]);
}

static gt_status compute_tiles(tiling *t, int part, int parts) {
    int64_t across = tiles_along(t, 1);
    for (int64_t i = part; i < tiles_along(t, 0) * across; i += parts)
        GT_TRY(compute_tile(t, (int64_t[]){i / across * t->side[0], i % across * t->side[1]}));
    return GT_OK;
}

/* Shares cannot wait for each other, so each estimates the noise. */
gt_status gt_denoise_on_host(const gt_problem *problem, const gt_host_data *data, int part,
                             int parts) {
    tiling t = one_tile(problem, data, gt_denoise_whole_on_host, NULL);
    while (t.side[0] * t.side[1] > HOST_TILE_PIXELS && halve_tiles(&t)) {
    }
    if (part >= tiles_along(&t, 0) * tiles_along(&t, 1))
        return GT_OK;
    GT_TRY(find_sigma(&t, part == 0));
    return compute_tiles(&t, part, parts);
}

/* Half of the memory is left to the driver and to others. */
static bool tile_fits(const tiling *t, const gt_caps *caps) {
    gt_problem tile;
    if (describe_tile(t, side_with_halo(t, 0), side_with_halo(t, 1), &tile) != GT_OK)
        return false;
    int64_t picture = gt_operand_bytes(&tile, DENOISE_OUTPUT);
    int64_t workspace = gt_denoise_workspace_bytes(&tile);
    return gt_max(picture, workspace) <= caps->largest_buffer &&
           2 * picture + workspace <= caps->memory_bytes / 2;
}

gt_status gt_denoise_in_tiles(const gt_problem *problem, const gt_host_data *data,
                              const gt_caps *caps, gt_device_call *compute, void *closure) {
    tiling t = one_tile(problem, data, compute, closure);
    gt_status status = tile_fits(&t, caps) ? compute(closure, problem, data) : GT_NO_MEMORY;
    if (status != GT_NO_MEMORY)
        return status;
    GT_TRY(find_sigma(&t, true));
    /* Other programs may hold memory too, which only a failure shows. */
    while (status == GT_NO_MEMORY && halve_tiles(&t))
        if (tile_fits(&t, caps))
            status = compute_tiles(&t, 0, 1);
    if (status == GT_NO_MEMORY) {
        t.compute = gt_denoise_whole_on_host;
        status = compute_tiles(&t, 0, 1);
    }
    return status == GT_OK ? gt_denoise_stretch_on_host(problem, data) : status;
}
