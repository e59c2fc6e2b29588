/* f64 and c128 products from exact products of bytes (the second scheme of Ozaki, Uchino and
 * Imamura), in the frame of state.cu. The scaled lines are rounded to integers. Their product is
 * taken modulo several coprime numbers on the int8 tensor cores, a plane for each, and rebuilt by
 * the Chinese remainder theorem.
 *
 * Rounding the lines is the only error before the result's own. modular_guard.cu bounds it. */

#include "combine.cu"
#include "lines.cu"
#include "modular_guard.cu"

/* An integer plus 2^62 is positive, and is cut in three so that its residue takes only 32-bit
 * arithmetic. Residues run from -128, so each is found with 128 added, and its top bit flipped. */
KERNEL(ITEMS, 1) split_cut(CUT_PARAMETERS) {
    const int count = decided->count, piece_bits = 21;
    if (count == 0)
        return;
    const line_run run = LINE_RUN;
    const double scale =
        run.is_wanted ? power_of_two(scaling_exponent(facts[run.line], decided->bits[is_b])) : 0;
    uint pieces[RUN][3];
    UNROLL
    for (int i = 0; i < RUN; i++) {
        const ulong positive = (ulong)(long)rint(run.values[i] * scale) + (1UL << 62);
        pieces[i][0] = positive % (1 << piece_bits);
        pieces[i][1] = (positive >> piece_bits) % (1 << piece_bits);
        pieces[i][2] = positive >> 2 * piece_bits;
    }
    UNROLL
    for (int t = 0; t < MODULI; t++) {
        const uint modulus = moduli[t];
        const uint second = (1UL << piece_bits) % modulus, third = second * second % modulus;
        const uint offset = 128 + modulus - (1UL << 62) % modulus;
        if (t < count)
            run.store_bytes(planes + t * plane_bytes, 128, [&](int i) {
                return (pieces[i][0] + pieces[i][1] * second + pieces[i][2] * third + offset) %
                       modulus;
            });
    }
}

/* Takes away the nearest whole number of ranges, and carries so that no limb cancels another. */
INLINE double integer_product(double (&limbs)[LIMBS], const modular_decision *decided) {
    const double ranges = rint(value_of(limbs) * decided->per_range);
    UNROLL
    for (int i = 0; i < LIMBS; i++)
        limbs[i] = fma(-ranges, decided->range[i], limbs[i]);
    UNROLL
    for (int i = 0; i < LIMBS - 1; i++) {
        const double carry = rint(limbs[i] * power_of_two(-LIMB_BITS));
        limbs[i] = fma(-carry, power_of_two(LIMB_BITS), limbs[i]);
        limbs[i + 1] += carry;
    }
    return value_of(limbs);
}

/* The sum of the residues times their weights is the integer product, plus a whole number of
 * ranges. All is exact until the limbs become one f64. */
INLINE void find_sums(double (&sums)[4], const char *planes, long place, long plane_size,
                      const decision *common) {
    const auto *decided = (const modular_decision *)common;
    const int count = decided->count;
    uint residues[MODULI];
    UNROLL
    for (int t = 0; t < MODULI; t++)
        residues[t] = t < count ? *(const uint *)(planes + t * plane_size + place) : 0;
    double limbs[4][LIMBS] = {};
    UNROLL
    for (int t = 0; t < MODULI; t++) {
        UNROLL
        for (int i = 0; t < count && i < 4 * LIMBS; i++)
            limbs[i / LIMBS][i % LIMBS] += (double)(residues[t] >> 8 * (i / LIMBS) & 255) *
                                           decided->weights[t][i % LIMBS];
    }
    UNROLL
    for (int j = 0; j < 4; j++)
        sums[j] = integer_product(limbs[j], decided);
}
