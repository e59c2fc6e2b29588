/* Pairwise coprime numbers whose residues fit in a byte, for matmul/split/modular.cu.
 *
 * MODULUS_PLANES  each has one plane, or two in a complex product. There, -1 must have a square
 *                 root r modulo each. Then a + r b and a - r b multiply as a + i b does */
#pragma once

#include "../core/prelude.cl"

#if MODULI

#if MODULUS_PLANES == 1
static __device__ const uint moduli[MODULI] = {256, 255, 253, 251, 247, 241, 239, 233, 229,
                                               227, 223, 217, 211, 199, 197, 193, 191, 181};
static __device__ const uint roots[MODULI] = {};
#else
static __device__ const uint moduli[MODULI] = {241, 233, 229, 221, 205, 197, 193, 181, 173, 157,
                                               149, 137, 113, 109, 101, 97,  89,  73,  61,  53};
static __device__ const uint roots[MODULI] = {64, 89, 107, 21, 32, 14, 81, 19, 80, 28,
                                              44, 37, 15,  33, 10, 22, 34, 27, 11, 23};
#endif

/* The largest multiple of a modulus that is 256 at most. */
INLINE uint byte_multiple(uint modulus) {
    return 256 / modulus * modulus;
}

/* Takes sums of a size under 2^30 - 256 to bytes of the same residue. For a dividend under 2^31 and
 * a divisor from 129 to 256, multiplying by 2^39 / divisor, rounded up, is exact division. */
template <int count> INLINE void take_residues(uint (&sums)[count], int plane) {
    const uint divisor = byte_multiple(moduli[plane / MODULUS_PLANES]);
    const uint multiple = (1U << 30) / divisor * divisor;
    const uint inverse = ((1UL << 39) + divisor - 1) / divisor;
    UNROLL
    for (uint &sum : sums) {
        const uint positive = sum + multiple;
        sum = positive - (__umulhi(positive, inverse) >> 7) * divisor;
    }
}

#endif
