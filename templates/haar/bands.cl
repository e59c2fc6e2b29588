/* Where the bands of a Haar transform in DIMS dimensions lie, packed or INTERLEAVED.
 *
 * A block is 2x2 samples, or a pair in 1-D, and a level makes of it one value in each band. Corners
 * of a block and bands are numbered alike:
 *
 *     corners   0 1      bands   0 averages        1 left - right
 *               2 3              2 top - bottom    3 diagonal                                    */
#pragma once

#include "../core/types.cl"

#define BANDS (1 << DIMS)

/* NARROW says that every offset fits in 32 bits, which takes a GPU far fewer instructions. */
#if NARROW
typedef int INDEX;
#else
typedef long INDEX;
#endif

/* TIMES is a product that is never fused with a sum, so that equal values differ by exactly 0. */
#ifdef __CUDACC__
#define POPCOUNT(bits) (sizeof(INDEX) == 4 ? __popc(bits) : __popcll(bits))
#define CLZ __clz
INLINE float TIMES(float a, float b) {
    return __fmul_rn(a, b);
}
INLINE double TIMES(double a, double b) {
    return __dmul_rn(a, b);
}
#else
#define POPCOUNT popcount
#define CLZ clz
#define TIMES(a, b) ((a) * (b))
#pragma OPENCL FP_CONTRACT OFF
#endif

/* A signal, and the part of the coefficient array that it turns into. */
typedef struct {
    INDEX height, width;
    INDEX coefficient_height, coefficient_width;
    INDEX pitch, step; /* of the coefficients; the step is 1 unless INTERLEAVED */
} Shape;

/* The bands of one level, as distances in elements. */
typedef struct {
    INDEX pitch, step;  /* to the next row and column of a band */
    INDEX down, across; /* from band 0 to bands 2 and 1 */
} Bands;

/* The length of a side after some levels: halved, rounding up. */
#define SIDE_AT(side, level) ((((side) - 1) >> (level)) + 1)

/* The room that the details of levels 1 to `level` take along a side: the sum of their SIDE_ATs. */
INLINE INDEX details_length(INDEX side, int level) {
    INDEX last = side - 1;
    return last - (last >> level) - (INDEX)POPCOUNT(last & (((INDEX)1 << level) - 1)) + level;
}

INLINE Bands bands_at(Shape shape, int level) {
    Bands bands;
#if INTERLEAVED
    bands.pitch = shape.pitch << level;
    bands.step = shape.step << level;
    bands.down = bands.pitch / 2;
    bands.across = bands.step / 2;
#else
    bands.pitch = shape.pitch;
    bands.step = 1;
    bands.down = (shape.coefficient_height - details_length(shape.height, level)) * shape.pitch;
    bands.across = shape.coefficient_width - details_length(shape.width, level);
#endif
    return bands;
}

INLINE INDEX place(Bands bands, int band, INDEX row, INDEX column) {
    INDEX along = column * bands.step + (band & 1 ? bands.across : 0);
    return DIMS == 1 ? along : along + row * bands.pitch + (band & 2 ? bands.down : 0);
}
