/* A product from narrower ones. Each line, a row of A or a column of B, is scaled by a power of two
 * and cut into planes of pieces. A method, modular.cu or halves.cu, has the guard and the pieces.
 *
 *     A, B --> magnitudes --> the guard -------------------------------+
 *                                                                      |
 *          for each block of C:   cut --> [products] --> combine <-----+ so many planes
 *                                                [plain product] <-----+ or none
 *
 * Here is what the kernels tell each other through the workspace. The decision starts as zeros.
 * Atomics take only maxima, so their order changes nothing. */
#pragma once

#include "../../gemm/product.cl"

#define ITEMS 256
#define RUN 16
#define EACH_BYTE 0x01010101U
#define PARTS (int)(sizeof(T) / sizeof(REAL))

/* A line's values are under 2^(top - 1022), and multiples of 2^(LOW_ORIGIN - low - 1075). Over that
 * first power, a value's magnitude is its size in whole 128ths. The sums are of each magnitude plus
 * one, for the values that are not 0, and so bound the line's norms. */
struct __align__(16) line_facts {
    uint top, low, sum, squares;
};

#define LOW_ORIGIN 4096
#define MAGNITUDE_BITS 7

/* Lines within so many powers of two of 1 have no product, sum or scale that overflows. */
#define REACH (sizeof(REAL) == sizeof(double) ? 400 : 50)
#define LEAST_TOP (1023 - REACH)
#define MOST_TOP (1023 + REACH)

/* Each method adds to this. */
struct decision {
    uint count;  /* of planes, or 0 for the plain product: the guarded kernels' flag */
    int bits[2]; /* A's lines are scaled to under 2^bits, and B's */
};

INLINE double power_of_two(int exponent) {
    return __longlong_as_double((long)(1023 + exponent) << 52);
}

/* What takes a line's values under 2^bits. */
INLINE int scaling_exponent(const line_facts &line, int bits) {
    return bits + 1022 - (int)MIN(MAX(line.top, LEAST_TOP), MOST_TOP);
}

KERNEL(ITEMS, 1) split_clear(uint *words) {
    for (int i = ITEM; i < DECISION_BYTES / sizeof *words; i += ITEMS)
        words[i] = 0;
}
