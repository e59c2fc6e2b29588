/* How product kernels see their operands.
 *
 * A_K_MAJOR, B_K_MAJOR      the operand's neighbours along k are neighbours in memory
 * A_CONJUGATE, B_CONJUGATE  the operand is conjugated
 * A_GATHERED, B_GATHERED    it is no matrix in memory; the op includes its reader before the main
 *                           loop, and defines GATHER_PARAMETERS, which end in a comma */
#pragma once

#include "../core/types.cl"
#include "batch.cl"

#define OPERAND_PARAMETERS                                                                         \
    long m, long n, long k, INPUT(a), long lda, long stride_a, INPUT(b), long ldb,                 \
        long stride_b LEVEL_PARAMETERS
#if !A_GATHERED && !B_GATHERED
#define GATHER_PARAMETERS
#endif

/* Points the operands at one matrix of the batch. A gathered one finds its own way there. */
#define BIND_OPERANDS(matrix)                                                                      \
    BIND(a);                                                                                       \
    BIND(b);                                                                                       \
    a += A_GATHERED ? 0 : MATRIX_START(matrix, stride_a, outer_a);                                 \
    b += B_GATHERED ? 0 : MATRIX_START(matrix, stride_b, outer_b)

/* The offset of an operand's element at `side` along m or n, and `depth` along k. */
INLINE long operand_offset(bool k_major, long ld, long side, long depth) {
    return k_major ? side * ld + depth : depth * ld + side;
}
#define A_AT(row, depth) a[operand_offset(A_K_MAJOR, lda, row, depth)]
#define B_AT(depth, column) b[operand_offset(B_K_MAJOR, ldb, column, depth)]

#define ADD_TERM(sum, left, right)                                                                 \
    sum = multiply_add(conjugate_if(A_CONJUGATE, left), conjugate_if(B_CONJUGATE, right), sum)

/* Blocks go down a raster group of so many rows before moving right, so that those running at once
 * share what is in the L2 cache. */
INLINE void rasterize(uint block, uint down, uint across, uint raster_group, uint *row,
                      uint *column) {
    uint top = block / (across * MIN(raster_group, down)) * raster_group;
    uint height = MIN(raster_group, down - top);
    *row = top + (block - top * across) % height;
    *column = (block - top * across) / height;
}
