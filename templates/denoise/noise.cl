/* Estimates each channel's noise: the median magnitude of the finest diagonal details that are not
 * zero, over that of a normal distribution.
 *
 * In a picture of whole numbers many details are zero but for rounding, and how many count moves
 * the median. To agree with scikit-image they are worked out afresh in its order and precision:
 * whole numbers go to f64 from 0 to 1, columns come first, and each product is rounded. */
#pragma once

#include "../haar/bands.cl"
#include "select.cl"

#if HAS_F64
#ifndef __CUDACC__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef double Wide;
#define ROOT_HALF 0.70710678118654752440
#define NORMAL_MEDIAN 0.67448975019608174320
#else
typedef float Wide;
#define ROOT_HALF 0.70710678118654752440f
#define NORMAL_MEDIAN 0.67448975019608174320f
#endif

/* Noise touches nearly every block. Where fewer than one in this many differ, they are edges. */
#define NOISELESS_RATIO 16

#define DEFINE_DIAGONAL(name, type)                                                                \
    INLINE T name(const T *block, type unit) {                                                     \
        type terms[BANDS];                                                                         \
        for (int i = 0; i < BANDS; i++)                                                            \
            terms[i] = TIMES((type)block[i], unit);                                                \
        for (int gap = BANDS / 2; gap > 0; gap /= 2)                                               \
            for (int i = 0; i < gap; i++)                                                          \
                terms[i] =                                                                         \
                    TIMES(terms[i], (type)ROOT_HALF) - TIMES(terms[i + gap], (type)ROOT_HALF);     \
        return (T)(fabs(terms[0]) / unit);                                                         \
    }
DEFINE_DIAGONAL(diagonal_of_floats, T)
DEFINE_DIAGONAL(diagonal_of_integers, Wide)

/* PARTS groups for each channel. Each item leaves its number of zeros in `zeros`. */
KERNEL(ITEMS, 1) noise_magnitudes(INPUT(noisy), uint height, uint width, int white,
                                  OUTPUT(magnitudes), OUTPUT(zeros)) {
    BIND(noisy);
    BIND(magnitudes);
    BIND(zeros);
    uint across = SIDE_AT(width, 1), length = SIDE_AT(height, 1) * across;
    noisy += (long)(GROUP / PARTS) * height * width;
    magnitudes += (long)(GROUP / PARTS) * length;
    uint count = 0;
    FOR_SHARE(i, length) {
        T block[BANDS];
        for (int corner = 0; corner < BANDS; corner++)
            block[corner] = noisy[MIN(i / across * 2 + corner / 2, height - 1) * width +
                                  MIN(i % across * 2 + corner % 2, width - 1)];
        T magnitude =
            white ? diagonal_of_integers(block, (Wide)1 / white) : diagonal_of_floats(block, 1);
        magnitudes[i] = magnitude;
        count += magnitude == 0;
    }
    ((GLOBAL uint *)zeros)[GROUP * ITEMS + ITEM] = count;
}

/* A group for each channel begins two searches, for the middle values. Without noise they look for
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
    ATOMIC_ADD(total, count);
    BARRIER();
    uint others = length - total[0];
    bool noiseless = (ulong)others * NOISELESS_RATIO < length;
    for (int upper = 0; upper < 2; upper++)
        begin_search(searches, 2 * GROUP + upper,
                     noiseless ? 0 : total[0] + (others - 1 + upper) / 2);
}

/* A group for each channel. */
KERNEL(ITEMS, 1) noise_sigma(INPUT(searches), int estimated, T given, OUTPUT(sigmas)) {
    BIND(searches);
    BIND(sigmas);
    if (ITEM > 0)
        return;
    sigmas[GROUP] = estimated ? (found(searches, 2 * GROUP) + found(searches, 2 * GROUP + 1)) / 2 /
                                    (T)NORMAL_MEDIAN
                              : given;
}
