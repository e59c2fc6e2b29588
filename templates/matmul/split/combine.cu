/* From a block's products to C. */
#pragma once

#include "state.cu"

/* An item's real columns: four places of the planes, which each stand for PLACE_REALS. */
#define SUMS (4 * PLACE_REALS)

/* Each method has this: neighbouring sums of the scaled lines. Distances count places. */
INLINE void find_sums(double (&sums)[SUMS], const char *planes, long place, long plane_size,
                      const decision *decided);

/* A group takes COMBINED_ROWS rows of the block. C_WIDTH is the elements in one store. */
KERNEL(ITEMS, 4 - PLACE_REALS)
split_combine(int first_row, int end_row, int first_column, int end_column, const char *planes,
              long pitch, long plane_size, const line_facts *rows, const line_facts *columns,
              const decision *decided, OUTPUT_PARAMETERS) {
    CHECK_GUARD();
    BIND_TARGET(out, 0);
    const uint across = (end_column - first_column + SUMS * ITEMS - 1) / (SUMS * ITEMS);
    const int top_row = first_row + GROUP / across * COMBINED_ROWS;
    const int right = (GROUP % across * ITEMS + ITEM) * 4;
    const int column = first_column + right * PLACE_REALS;
    if (column >= end_column)
        return;

    int column_exponents[4];
    UNROLL
    for (int j = 0; j < 4; j++)
        column_exponents[j] = scaling_exponent(
            columns[MIN(column + j * PLACE_REALS, end_column - 1)], decided->bits[1]);
    NO_UNROLL
    for (int row = top_row; row < MIN(top_row + COMBINED_ROWS, end_row); row++) {
        const int row_exponent = scaling_exponent(rows[row], decided->bits[0]);
        double scaled[SUMS];
        find_sums(scaled, planes, (row - first_row) * pitch + right, plane_size, decided);
        REAL reals[SUMS];
        UNROLL
        for (int j = 0; j < SUMS; j++)
            reals[j] =
                (REAL)(scaled[j] * power_of_two(-row_exponent - column_exponents[j / PLACE_REALS]));
        T sums[SUMS / PARTS];
        memcpy(sums, reals, sizeof sums);
        UNROLL
        for (int j = 0; j < SUMS / PARTS; j += C_WIDTH)
            if (column + j * PARTS < end_column)
                store_result(moved(out, row, column / PARTS + j), sums + j, C_WIDTH);
    }
}
