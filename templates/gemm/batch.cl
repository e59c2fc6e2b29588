/* Where the matrices of a batch are. With two levels, `inner_batch` matrices lie a stride apart,
 * and such runs an outer stride apart, as do the heads of several sequences in attention:
 *
 *     matrix   0 1 2       3 4 5
 *     memory   a b c . . . d e f        an inner batch of 3
 *
 * TWO_LEVELS    A and B have them
 * C_TWO_LEVELS  the results do */
#pragma once

#include "../core/prelude.cl"

#define IN_LEVELS(matrix, inner, stride, outer_stride)                                             \
    ((uint)(matrix) % (inner) * (stride) + (uint)(matrix) / (inner) * (outer_stride))

#if TWO_LEVELS
#define LEVEL_PARAMETERS , uint inner_batch, long outer_a, long outer_b
#define MATRIX_START(matrix, stride, outer) IN_LEVELS(matrix, inner_batch, stride, outer)
#else
#define LEVEL_PARAMETERS
#define MATRIX_START(matrix, stride, outer) ((stride) * (matrix))
#endif
