/* The sizes, places and scale of each level. bands.cl says the same to kernels. */
#include "haar.h"

#include <math.h>

gt_haar_bands gt_haar_bands_at(const gt_problem *problem, int level) {
    const int64_t *field = problem->field;
    int levels = (int)field[HAAR_LEVELS];
    gt_haar_bands bands = {.height = gt_haar_side_at(field[HAAR_HEIGHT], level),
                           .width = gt_haar_side_at(field[HAAR_WIDTH], level),
                           .down = gt_haar_side_at(field[HAAR_HEIGHT], levels),
                           .across = gt_haar_side_at(field[HAAR_WIDTH], levels),
                           .step = 1};
    if (field[HAAR_LAYOUT] == HAAR_INTERLEAVED && level > 0) {
        bands.step = INT64_C(1) << level;
        bands.down = bands.across = bands.step / 2;
        return bands;
    }
    for (int deeper = levels; deeper > level; deeper--) {
        bands.down += field[HAAR_DIMS] == 2 ? gt_haar_side_at(field[HAAR_HEIGHT], deeper) : 0;
        bands.across += gt_haar_side_at(field[HAAR_WIDTH], deeper);
    }
    return bands;
}

int gt_haar_most_levels(const gt_problem *problem) {
    const int64_t *field = problem->field;
    int64_t side = field[HAAR_WIDTH];
    if (field[HAAR_DIMS] == 2)
        side = gt_min(side, field[HAAR_HEIGHT]);
    return side > 0 ? 63 - __builtin_clzll((uint64_t)side) : 0;
}

double gt_haar_scale(const gt_problem *problem) {
    bool flat = problem->field[HAAR_DIMS] == 1;
    if (problem->field[HAAR_NORM] == HAAR_ORTHO)
        return flat ? sqrt(0.5) : 0.5;
    if (problem->field[HAAR_INVERSE])
        return 1;
    return flat ? 0.5 : 0.25;
}
