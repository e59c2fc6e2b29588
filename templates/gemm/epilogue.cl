/* The one epilogue of every matmul and conv2d kernel: what happens to a result between its sum and
 * its store.
 *
 *     result = activation(value + bias + residual)
 *
 * A product's value is alpha * (accumulator * scales) + beta * C. Kernels differ only in how they
 * fetch the scales, the bias, the residual and C, and store the result: see output.cl and
 * row_writer.cu.
 *
 * ROW_SCALES, COLUMN_SCALES  0 for none, 1 for one value, or EACH
 * BIAS      0 for none, or what each of its values belongs to
 * RESIDUAL  there is one, with the output's type and strides
 * GATED     0, or what the product has twice as many of as C. The first half give the result above,
 *           which is then multiplied by the `gated_value` of the second half */
#pragma once

#include "../core/activation.cl"

#define BY_COLUMN 1
#define BY_ROW 2
#define EACH 2

#define HALVES (GATED ? 2 : 1)
#define HAS_SCALES (ROW_SCALES + COLUMN_SCALES > 0)
#define HAS_EPILOGUE (BIAS + ACTIVATION + RESIDUAL + GATED > 0)

INLINE T with_scales(T row_scale, T column_scale, T sum) {
#if ROW_SCALES
    sum *= row_scale;
#endif
#if COLUMN_SCALES
    sum *= column_scale;
#endif
    return sum;
}

INLINE T with_bias(T bias, T value) {
    return BIAS ? value + bias : value;
}

INLINE T finish_epilogue(T residual, T biased) {
    return activate(RESIDUAL ? biased + residual : biased);
}

INLINE T apply_epilogue(T bias, T residual, T value) {
    return finish_epilogue(residual, with_bias(bias, value));
}

INLINE T gated_value(T bias, T alpha, T sum) {
    return with_bias(bias, scale(alpha, sum));
}

/* apply_epilogue in place, for `count` values that are `step` apart and share a bias. */
INLINE void apply_epilogue_to(T *values, const T *residuals, int count, int step, T bias) {
    UNROLL
    for (int i = 0; i < count * step; i += step)
        values[i] = apply_epilogue(bias, RESIDUAL ? residuals[i] : (T)0, values[i]);
}
