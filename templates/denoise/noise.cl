/* Estimates each colour's noise: the median magnitude of the finest diagonal details that are not
 * zero, over that of a normal distribution.
 *
 * In a picture of whole numbers many details are zero but for rounding, and how many count moves
 * the median. To agree with scikit-image a channel's are worked out in its order and precision:
 * whole numbers go to f64 from 0 to 1, columns come first, and each product is rounded. */
#pragma once

#include "pixels.cl"
#include "select.cl"

/* TIMES is a product that is never fused with a sum, so that equal values differ by exactly 0. */
#ifdef __CUDACC__
INLINE float TIMES(float a, float b) {
    return __fmul_rn(a, b);
}
INLINE double TIMES(double a, double b) {
    return __dmul_rn(a, b);
}
#else
#define TIMES(a, b) ((a) * (b))
#pragma OPENCL FP_CONTRACT OFF
#endif

#if HAS_F64
#ifndef __CUDACC__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef double Wide;
#define WIDE_ROOT_HALF 0.70710678118654752440
#else
typedef float Wide;
#define WIDE_ROOT_HALF ROOT_HALF
#endif
#define NORMAL_MEDIAN CONSTANT(0.67448975019608174320)

/* Noise touches nearly every block. Where fewer than one in this many differ, they are edges. */
#define NOISELESS_RATIO 16

INLINE Wide difference(Wide a, Wide b) {
    return TIMES(a, WIDE_ROOT_HALF) - TIMES(b, WIDE_ROOT_HALF);
}

/* In a single row or column, corners 0 and 3 are the pair. */
INLINE T magnitude_of(const T *block, int colour, bool is_line, T white) {
    if (OPPONENT)
        return opponent_scale(colour) *
               (is_line ? fabs(block[0] - block[3]) * ROOT_HALF
                        : fabs(block[0] - block[2] - (block[1] - block[3])) / 2);
    Wide unit = white > 0 ? 1 / (Wide)white : 1, terms[4];
    for (int corner = 0; corner < 4; corner++)
        terms[corner] = TIMES((Wide)block[corner], unit);
    Wide detail = is_line
                      ? difference(terms[0], terms[3])
                      : difference(difference(terms[0], terms[2]), difference(terms[1], terms[3]));
    return (T)(fabs(detail) / unit);
}

/* PARTS groups for each colour. Each item leaves its number of zeros in `zeros`. */
KERNEL(ITEMS, 1) noise_magnitudes(INPUT(noisy), uint height, uint width, long pitch, T white,
                                  OUTPUT(magnitudes), OUTPUT(zeros)) {
    BIND(noisy);
    BIND(magnitudes);
    BIND(zeros);
    int colour = GROUP / PARTS;
    uint across = (width + 1) / 2, length = (height + 1) / 2 * across;
    magnitudes += (long)colour * length;
    uint count = 0;
    FOR_SHARE(i, length) {
        T block[4];
        UNROLL
        for (int corner = 0; corner < 4; corner++) {
            GLOBAL const T *pixel = noisy + MIN(i / across * 2 + corner / 2, height - 1) * pitch +
                                    MIN(i % across * 2 + corner % 2, width - 1) * CHANNELS;
            block[corner] =
                OPPONENT ? opponent_sum(colour, pixel[0], pixel[1], pixel[2]) : pixel[colour];
        }
        T magnitude = magnitude_of(block, colour, height == 1 || width == 1, white);
        magnitudes[i] = magnitude;
        count += magnitude == 0;
    }
    ((GLOBAL uint *)zeros)[GROUP * ITEMS + ITEM] = count;
}

/* A group for each colour begins two searches, for the middle values. Without noise they look for
 * the least one, a zero. */
KERNEL(ITEMS, 1) noise_begin(INPUT(zeros), uint length, OUTPUT(searches)) {
    SHARED_ARRAY(uint, total, 1);
    BIND(zeros);
    BIND(searches);
    if (ITEM == 0)
        total[0] = 0;
    BARRIER();
    uint count = 0;
    for (int part = 0; part < PARTS; part++)
        count += ((GLOBAL const uint *)zeros)[(GROUP * PARTS + part) * ITEMS + ITEM];
    SHARED_ADD(total, count);
    BARRIER();
    uint others = length - total[0];
    bool noiseless = (ulong)others * NOISELESS_RATIO < length;
    for (int upper = 0; upper < 2; upper++)
        begin_search(searches, 2 * GROUP + upper,
                     noiseless ? 0 : total[0] + (others - 1 + upper) / 2);
}

/* A group for each colour. Cameras and JPEG smooth the colour differences, whose noise the finest
 * details then miss, so they are given at least the luminance's. */
KERNEL(ITEMS, 1) noise_sigma(INPUT(searches), OUTPUT(sigma)) {
    BIND(searches);
    BIND(sigma);
    if (ITEM > 0)
        return;
    T own = found(searches, 2 * GROUP) + found(searches, 2 * GROUP + 1);
    T least = OPPONENT ? found(searches, 0) + found(searches, 1) : 0;
    sigma[GROUP] = fmax(own, least) / 2 / NORMAL_MEDIAN;
}
