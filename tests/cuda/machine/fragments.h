/* How the tensor cores spread a tile over the lanes of a warp. Four lanes share a row. */
#ifndef FAKE_FRAGMENTS_H
#define FAKE_FRAGMENTS_H

#include "numbers.h"

enum { TILE_ROWS = 16, TILE_COLUMNS = 8, MOST_DEPTH = 32 };

static inline int sum_row(int lane, int sum) {
    return lane / 4 + sum / 2 % 2 * 8;
}

static inline int sum_column(int lane, int sum) {
    return sum / 4 * TILE_COLUMNS + lane % 4 * 2 + sum % 2;
}

static inline int elements_in_register(input_type type) {
    return type == F64 ? 1 : 4 / input_bytes(type);
}

/* Puts a lane's `nth` register along k into a row of A or a column of B. */
static inline void unpack_register(input_type type, uint64_t bits, int lane, int nth, double *line,
                                   int stride) {
    int count = elements_in_register(type);
    for (int i = 0; i < count; i++)
        line[((4 * nth + lane % 4) * count + i) * stride] =
            input_value(type, bits >> 8 * input_bytes(type) * i);
}

/* Eight neighbouring elements of A B. A double holds each product of the narrow types exactly. */
static inline void multiply_row(const double *a_row, const double *b, int b_stride, int depth,
                                double products[TILE_COLUMNS]) {
    double sums[TILE_COLUMNS] = {0};
    for (int k = 0; k < depth; k++) {
#pragma GCC unroll 8
        for (int j = 0; j < TILE_COLUMNS; j++)
            sums[j] += a_row[k] * b[k * b_stride + j];
    }
    memcpy(products, sums, sizeof sums);
}

#endif
