/* From a block's residues to C. The sum of the residues times their weights is the integer product,
 * plus a whole number of ranges. All is exact until the limbs become one f64. */
#pragma once

#include "decide.cu"

/* Takes away the nearest whole number of ranges, and carries so that no limb cancels another. */
INLINE double integer_product(double (&limbs)[LIMBS], const decision *decided) {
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

/* A group takes one row of the block, and an item four of its real columns. C_WIDTH is the elements
 * in one store. */
KERNEL(ITEMS, 1)
modular_combine(int first_row, int first_column, int end_column, const char *planes, long pitch,
                long plane_bytes, const line_facts *rows, const line_facts *columns,
                const decision *decided, OUTPUT_PARAMETERS) {
    CHECK_GUARD();
    BIND_TARGET(out, 0);
    const uint across = (end_column - first_column + 4 * ITEMS - 1) / (4 * ITEMS);
    const int down = GROUP / across, right = (GROUP % across * ITEMS + ITEM) * 4;
    const int row = first_row + down, column = first_column + right, count = decided->count;
    if (column >= end_column)
        return;

    uint residues[MODULI];
    UNROLL
    for (int t = 0; t < MODULI; t++)
        residues[t] =
            t < count ? *(const uint *)(planes + t * plane_bytes + down * pitch + right) : 0;
    double limbs[4][LIMBS] = {};
    UNROLL
    for (int t = 0; t < MODULI; t++) {
        UNROLL
        for (int i = 0; t < count && i < 4 * LIMBS; i++)
            limbs[i / LIMBS][i % LIMBS] += (double)(residues[t] >> 8 * (i / LIMBS) & 255) *
                                           decided->weights[t][i % LIMBS];
    }

    const int row_exponent = scaling_exponent(rows[row], decided->bits[0]);
    double reals[4];
    UNROLL
    for (int j = 0; j < 4; j++) {
        const line_facts &own = columns[MIN(column + j, end_column - 1)];
        reals[j] = integer_product(limbs[j], decided) *
                   power_of_two(-row_exponent - scaling_exponent(own, decided->bits[1]));
    }
    T sums[4 / PARTS];
    memcpy(sums, reals, sizeof sums);
    UNROLL
    for (int j = 0; j < 4 / PARTS; j += C_WIDTH)
        if (column + j * PARTS < end_column)
            store_result(moved(out, row, column / PARTS + j), sums + j, C_WIDTH);
}
