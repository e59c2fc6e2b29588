/* What the kernels tell each other through the workspace. It starts as zeros. Atomics on it take
 * maxima and add integers, so their order changes nothing. */
#pragma once

#include "../../gemm/moduli.cu"
#include "../../gemm/product.cl"

#define ITEMS 256
#define PARTS (int)(sizeof(T) / sizeof(double))

/* A line's values are under 2^(top - 1022), and multiples of 2^(LOW_ORIGIN - low - 1075). Over that
 * first power, a value's magnitude is its size in whole 128ths. The sums are of each magnitude plus
 * one, for the values that are not 0, and so bound the line's norms. */
struct line_facts {
    uint top, low, sum, squares;
};

#define LOW_ORIGIN 4096
#define MAGNITUDE_BITS 7

/* Lines within 2^400 of 1 have no product, sum or scale that overflows or underflows. */
#define LEAST_TOP 623
#define MOST_TOP 1423

/* An integer of up to 144 bits is four limbs, the lowest first. Sums of bytes times limbs are exact
 * in f64. */
#define LIMBS 4
#define LIMB_BITS 36

struct decision {
    uint count; /* of moduli, or 0 for the plain product: the guarded kernels' flag */
    uint worst_ratio;
    int bits[2];                    /* that A's integers have, and B's */
    double weights[MODULI][LIMBS];  /* each is 1 modulo its own modulus, and 0 modulo the others */
    double range[LIMBS], per_range; /* the product of the moduli, and its reciprocal */
};

static_assert(sizeof(decision) <= DECISION_BYTES, "modular.c reserves this");

INLINE double power_of_two(int exponent) {
    return __longlong_as_double((long)(1023 + exponent) << 52);
}

/* What takes a line's values under 2^bits. */
INLINE int scaling_exponent(const line_facts &line, int bits) {
    return bits + 1022 - (int)MIN(MAX(line.top, LEAST_TOP), MOST_TOP);
}

KERNEL(ITEMS, 1) modular_clear(uint *words, long count) {
    const long i = (long)GROUP * ITEMS + ITEM;
    if (i < count)
        words[i] = 0;
}
