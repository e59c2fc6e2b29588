/* Pairwise coprime numbers whose residues fit in a byte, for matmul/split/modular.cu. */
#pragma once

#include "../core/prelude.cl"

#if MODULI

static __device__ const uint moduli[MODULI] = {256, 255, 253, 251, 247, 241, 239, 233, 229,
                                               227, 223, 217, 211, 199, 197, 193, 191, 181};

/* Takes sums of a size under 2^30 - 256 to their residues, from 0 up. For a dividend under 2^31 and
 * a divisor from 129 to 256, multiplying by 2^39 / divisor, rounded up, is exact division. */
template <int count> INLINE void take_residues(uint (&sums)[count], uint modulus) {
    const uint multiple = (1U << 30) / modulus * modulus;
    const uint inverse = ((1UL << 39) + modulus - 1) / modulus;
    UNROLL
    for (uint &sum : sums) {
        const uint positive = sum + multiple;
        sum = positive - (__umulhi(positive, inverse) >> 7) * modulus;
    }
}

#endif
