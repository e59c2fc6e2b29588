/* What the variants built on tiles.cl share: their parameters, and the geometry that follows. */
#ifndef GT_CONV2D_TILES_H
#define GT_CONV2D_TILES_H

#include "conv2d.h"

enum { GROUP_ROWS, GROUP_COLUMNS, TILE_ROWS, TILE_VECTORS, BAND, REGISTERS, TILE_PARAM_COUNT };

extern const gt_param gt_conv2d_tile_params[TILE_PARAM_COUNT];

typedef struct {
    int program;
    int vector;           /* elements in 16 bytes */
    int tile_columns;     /* of outputs */
    int most_skew;        /* how far left of its tile a row can start */
    int64_t loaded;       /* the input columns that one tile loads, in whole vectors */
    int64_t planes;       /* of Y */
    int64_t down, across; /* the tiles that cover one of them */
} gt_conv_tiling;

/* Adds a program that includes tiles.cl, or returns why it refuses. */
const char *gt_conv2d_add_tiles(gt_recipe *recipe, const gt_problem *problem, const gt_caps *caps,
                                const char *const *sources, const int *values,
                                gt_conv_tiling *tiling);

/* For `suggest`: fits row `number` of a table of `count` guesses to the problem. Its band and its
 * tile's rows are the most that are wanted, and its registers the least. */
bool gt_conv2d_suggest_tiles(const gt_problem *problem, const gt_caps *caps,
                             const int (*table)[TILE_PARAM_COUNT], int count, int number,
                             int *values);

#endif
