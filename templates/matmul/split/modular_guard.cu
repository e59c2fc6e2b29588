/* The guard: how many bits the lines must keep, and how many moduli their product then needs.
 *
 * Take a row a and a column b as scaled under 1, and round them to p bits. Their product then moves
 * by at most 2^-p (|a|_1 + |b|_1) / 2. That must stay within 2^-53 of the sum of the terms' sizes,
 * of which the product of the magnitudes, L, is a lower bound. In the magnitudes' units:
 *
 *     2^p >= 2^59 (sum of a + sum of b) / L        for every element of C
 *
 * An operand whose values are all exact in fewer bits takes only those. */
#pragma once

#include "../../gemm/moduli.cu"
#include "magnitudes.cu"
#include "survey.cu"

#define MOST_BITS 62
#define RATIO_ROWS 8

/* An integer of up to 144 bits is four limbs, the lowest first. Sums of bytes times limbs are exact
 * in f64. */
#define LIMBS 4
#define LIMB_BITS 36

/* A residue's bits are a subnormal f64 as they are, which spares a slow conversion. The weights
 * make up for most of that factor. */
#define SUBNORMAL_BITS 1074
#define WEIGHT_BITS 974

/* It makes every integer positive. */
#define OFFSET (1UL << MOST_BITS)

/* What takes an integer's eight bytes to a small number of the same residue. */
struct __align__(16) folding {
    uint places[2]; /* for each byte, the residue of what it is worth */
    uint start;
    uint inverse; /* 2^32 over the modulus, rounded up: it divides numbers under 2^24 exactly */
};

/* Each weight is 0 modulo the other moduli. Modulo its own it is 1, or in a complex product 1 / 2
 * and 1 / 2 r. */
struct modular_decision : decision {
    uint worst_ratio;
    folding foldings[MODULI][PARTS];
    double weights[MODULI][PARTS][LIMBS];
    double range[LIMBS], per_range; /* the product of the moduli, and its reciprocal */
};

static_assert(sizeof(modular_decision) <= DECISION_BYTES, "frame.c reserves this");

/* A group takes RATIO_ROWS rows, and an item four columns. A line of zeros has no error. */
KERNEL(ITEMS, 1)
modular_worst_ratio(int m, int n, const uint *products, long ld, const line_facts *rows,
                    const line_facts *columns, modular_decision *decided) {
    const uint across = (n + 4 * ITEMS - 1) / (4 * ITEMS);
    const int first_row = GROUP / across * RATIO_ROWS, column = (GROUP % across * ITEMS + ITEM) * 4;
    uint column_sums[4];
    UNROLL
    for (int j = 0; j < 4; j++)
        column_sums[j] = column + j < n ? columns[column + j].sum : 0;
    uint4 fours[RATIO_ROWS] = {};
    uint row_sums[RATIO_ROWS] = {};
    UNROLL
    for (int i = 0; i < RATIO_ROWS; i++)
        if (first_row + i < m && column < n) {
            fours[i] = *(const uint4 *)(products + (first_row + i) * ld + column);
            row_sums[i] = rows[first_row + i].sum;
        }
    uint worst = 0; /* positive floats are in the order of their bits */
    UNROLL
    for (int i = 0; i < RATIO_ROWS; i++) {
        const uint bounds[] = {fours[i].x, fours[i].y, fours[i].z, fours[i].w};
        UNROLL
        for (int j = 0; j < 4; j++) {
            const float ratio = __fdividef((float)(row_sums[i] + column_sums[j]), (float)bounds[j]);
            if (row_sums[i] > 0 && column_sums[j] > 0)
                worst = MAX(worst, BITS_OF_FLOAT(ratio));
        }
    }
    worst = over_warp(worst, [](uint a, uint b) { return MAX(a, b); });
    if (ITEM % 32 == 0 && worst > *(volatile uint *)&decided->worst_ratio)
        atomicMax(&decided->worst_ratio, worst);
}

/* By Cauchy and Schwarz, the lines' 2-norms bound every element of the integer product. The moduli
 * must tell it from its negative, with a margin for modular.cu's estimate. */
INLINE int count_moduli(const operand_facts *both, const int *bits) {
    if (both[0].is_out_of_range || both[1].is_out_of_range || MAX(bits[0], bits[1]) > MOST_BITS)
        return 0;
    const double largest = power_of_two(bits[0] + bits[1] - 2 * MAGNITUDE_BITS) *
                           sqrt((double)both[0].squares * both[1].squares);
    double range = 1;
    for (int t = 0; t < MODULI; t++)
        if ((range *= moduli[t]) > 2.01 * largest)
            return t + 1;
    return 0;
}

INLINE void multiply_limbs(ulong (&limbs)[LIMBS], uint factor) {
    ulong carry = 0;
    UNROLL
    for (ulong &limb : limbs) {
        carry += limb * factor;
        limb = carry % (1UL << LIMB_BITS);
        carry >>= LIMB_BITS;
    }
}

/* A weight of modulus `own`, which is 1 over `divisor` there. For one past the last, it is the
 * product of all. */
INLINE void find_weight(double *weight, int own, int count, uint divisor, double scale) {
    const uint modulus = moduli[MIN(own, count - 1)];
    ulong limbs[LIMBS] = {1};
    uint residue = divisor, inverse = 1;
    for (int t = 0; t < count; t++) {
        multiply_limbs(limbs, t == own ? 1 : moduli[t]);
        residue = t == own ? residue : residue * moduli[t] % modulus;
    }
    for (uint multiple = residue; own < count && multiple != 1; inverse++)
        multiple += multiple + residue < modulus ? residue : residue - modulus;
    multiply_limbs(limbs, inverse);
    UNROLL
    for (int i = 0; i < LIMBS; i++)
        weight[i] = (double)limbs[i] * scale;
}

/* For `factor` times the integer, plus `extra`. */
INLINE folding find_folding(uint modulus, uint factor, uint extra) {
    folding found = {{}, extra + (uint)(modulus - OFFSET % modulus) * factor % modulus, ~0U / modulus + 1};
    UNROLL
    for (int byte = 0; byte < 8; byte++, factor = factor * 256 % modulus)
        found.places[byte / 4] |= factor << 8 * (byte % 4);
    return found;
}

INLINE double value_of(const double *limbs) {
    double value = 0;
    UNROLL
    for (int i = LIMBS - 1; i >= 0; i--)
        value = fma(value, power_of_two(LIMB_BITS), limbs[i]);
    return value;
}

KERNEL(ITEMS, 1) modular_decide(SURVEY_PARAMETERS, modular_decision *decided) {
    SURVEY_BOTH();

    /* The ratio may be a few last places short, so it gets a margin before it goes up to a power of 2. */
    const int guarded_bits = 59 + (int)((decided->worst_ratio + 16) >> 23) - 126;
    const int bits[] = {MIN(MAX(guarded_bits, MAGNITUDE_BITS), (int)both[0].exact_bits),
                        MIN(MAX(guarded_bits, MAGNITUDE_BITS), (int)both[1].exact_bits)};
    const int count = count_moduli(both, bits);
    const int own = ITEM / PARTS, part = ITEM % PARTS;
    if (own < count) {
        const uint factor = part ? roots[own] : 1;
        decided->foldings[own][part] = find_folding(moduli[own], factor, part ? 0 : 128);
        find_weight(decided->weights[own][part], own, count, PARTS * factor,
                    power_of_two(WEIGHT_BITS));
    }
    if (ITEM == ITEMS - 1 && count > 0) {
        find_weight(decided->range, count, count, 1, 1);
        decided->per_range = 1 / value_of(decided->range);
        decided->count = count;
        decided->bits[0] = bits[0];
        decided->bits[1] = bits[1];
    }
}
