/* The Haar wavelet transform, and what its variants share. docs/haar.md defines it. */
#ifndef GT_HAAR_H
#define GT_HAAR_H

#include "op.h"

enum {
    HAAR_HEIGHT = GT_FIRST_OP_FIELD,
    HAAR_WIDTH,
    HAAR_BATCH,
    HAAR_DIMS,
    HAAR_LEVELS,
    HAAR_INVERSE,
    HAAR_NORM,
    HAAR_LAYOUT,
    HAAR_SIGNAL_PITCH,
    HAAR_SIGNAL_STRIDE,
    HAAR_COEFFICIENT_PITCH,
    HAAR_COEFFICIENT_STRIDE,
    HAAR_COEFFICIENT_HEIGHT,
    HAAR_COEFFICIENT_WIDTH,
    HAAR_FIELD_COUNT
};
enum { HAAR_ORTHO, HAAR_AVERAGE };
enum { HAAR_PACKED, HAAR_INTERLEAVED };
enum { HAAR_INPUT, HAAR_OUTPUT };
enum { HAAR_ALL_LEVELS = -1, HAAR_MOST_LEVELS = 40 };

/* Where the bands of one level lie among the coefficients. Band b holds differences along rows if
 * b & 1 and along columns if b & 2. Its element (r, c) is in row r * step (+ down if b & 2) and
 * column c * step (+ across if b & 1). Level 0 is the signal: there, `down` and `across` are the
 * sides of the whole array. */
typedef struct {
    int64_t height, width;
    int64_t down, across;
    int64_t step;
} gt_haar_bands;

extern const gt_op gt_haar;

gt_haar_bands gt_haar_bands_at(const gt_problem *problem, int level);

/* floor(log2(the shorter side)); 0 for an empty signal. */
int gt_haar_most_levels(const gt_problem *problem);

/* What one level multiplies its sums and differences by. */
double gt_haar_scale(const gt_problem *problem);

static inline int64_t gt_haar_side_at(int64_t side, int level) {
    return gt_ceil_div(side, INT64_C(1) << level);
}

/* How a kernel covers the signal. Each launch is a pass, with a group for each tile, that does
 * from `least_levels` to `most_levels` levels and hands the averages on through the workspace. */
typedef struct {
    int program;
    const char *entry;
    bool is_dependent;
    bool narrow; /* the program defines NARROW: see bands.cl */
    int items;
    int64_t tile_height, tile_width;
    int least_levels, most_levels;
    int64_t shared_bytes;
} gt_haar_tiling;

/* Adds a program that includes bands.cl. */
int gt_haar_add_program(gt_recipe *recipe, const gt_problem *problem, const char *const *sources);

/* Adds every pass, each with the arguments for pass.cl's PASS_PARAMETERS. A `finisher`, if not
 * NULL, does the last of the levels, as many as it can, in a pass of its own. */
void gt_haar_add_passes(gt_recipe *recipe, const gt_problem *problem, const gt_haar_tiling *tiling,
                        const gt_haar_tiling *finisher);

gt_number gt_haar_reference(const gt_problem *problem, const gt_host_data *data,
                            const int64_t at[4]);
double gt_haar_tolerance(const gt_problem *problem);
gt_status gt_haar_on_host(const gt_problem *problem, const gt_host_data *data, int part, int parts);
gt_status gt_haar_finish_on_host(const gt_problem *problem, const gt_host_data *data);

#endif
