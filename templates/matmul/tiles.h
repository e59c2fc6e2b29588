/* What the `tiled` and `pipelined` variants share: see tiles.cl. */
#ifndef GT_MATMUL_TILES_H
#define GT_MATMUL_TILES_H

#include "matmul.h"

/* split_k is a launch argument; the parameters before it are compiled in. */
enum { BLOCK_M, BLOCK_N, BLOCK_K, TILE_M, TILE_N, LANES_N, ORDER, SPLIT_K, TILE_PARAM_COUNT };

#define TILE_PARAMS                                                                                \
    [BLOCK_M] = GT_PARAM("block_m", 16, 32, 64, 128, 256),                                         \
    [BLOCK_N] = GT_PARAM("block_n", 16, 32, 64, 128, 256),                                         \
    [BLOCK_K] = GT_PARAM("block_k", 8, 16, 32), [TILE_M] = GT_PARAM("tile_m", 4, 8, 16),           \
    [TILE_N] = GT_PARAM("tile_n", 4, 8, 16), [LANES_N] = GT_PARAM("lanes_n", 4, 8),                \
    [ORDER] = GT_PARAM("order", 0, 1, 2, 3),                                                       \
    [SPLIT_K] = GT_PARAM("split_k", 1, 2, 3, 4, 8, 16, 32, 128)

typedef struct {
    const char *const *sources;
    const char *entry;
    int stages;
    bool transposes_vectors; /* whether a k-major factor can be read in vectors */
} gt_tile_kernel;

bool gt_tiles_suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values);
const char *gt_tiles_build(const gt_tile_kernel *kernel, const gt_problem *problem,
                           const gt_caps *caps, const int *values, gt_recipe *recipe);

#endif
