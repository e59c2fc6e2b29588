/* An f32 as three bf16. Each takes the nearest to what is left, so they add up to it exactly. */
#pragma once

#include "../core/types.cl"

/* Returns the nearest bf16 to each, the first in the low half, and leaves the rests. */
INLINE uint take_bf16_pair(float &first, float &second) {
    const uint low = (BITS_OF_FLOAT(first) + 0x8000) & 0xFFFF0000;
    const uint high = (BITS_OF_FLOAT(second) + 0x8000) & 0xFFFF0000;
    first -= FLOAT_FROM_BITS(low);
    second -= FLOAT_FROM_BITS(high);
    return low >> 16 | high;
}

/* With no scaling, no part, product or sum of values in this range leaves the normal numbers.
 * Infinities, NaN and the rest set a flag, and the product is then made in plain f32 instead. */
template <int count> INLINE void flag_unless_they_split(const float (&values)[count], uint *flag) {
    bool sound = true;
    UNROLL
    for (float value : values)
        sound &= value == 0 || (fabsf(value) >= 0x1p-48F && fabsf(value) < 0x1p47F);
    if (!sound)
        *flag = 1;
}

#if PLANES == 3
#define FLAG_PARAMETER , uint *flag

KERNEL(1, 1) matmul_clear_flag(uint *flag) {
    *flag = 0;
}
#else
#define FLAG_PARAMETER
#endif
