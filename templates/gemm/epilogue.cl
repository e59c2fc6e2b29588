/* The one epilogue of every matmul and conv2d kernel: what happens to a result between its sum and
 * its store.
 *
 *     result = activation(value + bias)
 *
 * A product's value is alpha * accumulator + beta * C. Kernels differ only in how they fetch the
 * bias and C, and store the result: see output.cl and row_writer.cu.
 *
 * BIAS  0 for none, or what each of its values belongs to */
#pragma once

#include "../core/activation.cl"

#define BY_COLUMN 1
#define BY_ROW 2

#define HAS_EPILOGUE (BIAS + ACTIVATION > 0)

INLINE T apply_epilogue(T bias, T value) {
    return activate(BIAS ? value + bias : value);
}

/* The same in place, for `count` values that are `step` apart and share a bias. */
INLINE void apply_epilogue_to(T *values, int count, int step, T bias) {
    UNROLL
    for (int i = 0; i < count * step; i += step)
        values[i] = apply_epilogue(bias, values[i]);
}
