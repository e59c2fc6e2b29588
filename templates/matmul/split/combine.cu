/* From a block's products to C. */
#pragma once

#include "state.cu"

/* Each method has this: four neighbouring sums of the scaled lines. Distances count elements. */
INLINE void find_sums(double (&sums)[4], const char *planes, long place, long plane_size,
                      const decision *decided);

/* A group takes one row of the block, and an item four of its real columns. C_WIDTH is the elements
 * in one store. */
KERNEL(ITEMS, 1)
split_combine(int first_row, int first_column, int end_column, const char *planes, long pitch,
              long plane_size, const line_facts *rows, const line_facts *columns,
              const decision *decided, OUTPUT_PARAMETERS) {
    CHECK_GUARD();
    BIND_TARGET(out, 0);
    const uint across = (end_column - first_column + 4 * ITEMS - 1) / (4 * ITEMS);
    const int down = GROUP / across, right = (GROUP % across * ITEMS + ITEM) * 4;
    const int row = first_row + down, column = first_column + right;
    if (column >= end_column)
        return;

    double scaled[4];
    find_sums(scaled, planes, down * pitch + right, plane_size, decided);
    const int row_exponent = scaling_exponent(rows[row], decided->bits[0]);
    REAL reals[4];
    UNROLL
    for (int j = 0; j < 4; j++) {
        const line_facts &own = columns[MIN(column + j, end_column - 1)];
        reals[j] = (REAL)(scaled[j] *
                          power_of_two(-row_exponent - scaling_exponent(own, decided->bits[1])));
    }
    T sums[4 / PARTS];
    memcpy(sums, reals, sizeof sums);
    UNROLL
    for (int j = 0; j < 4 / PARTS; j += C_WIDTH)
        if (column + j * PARTS < end_column)
            store_result(moved(out, row, column / PARTS + j), sums + j, C_WIDTH);
}
