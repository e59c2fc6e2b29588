/* How product kernels write C, which is row-major and m x n, through epilogue.cl.
 *
 * WIDE_RESULTS  the inputs are halves but the results f32, as partial sums always are
 * BYTE_RESULTS  the sums are i32, and each result is the lowest byte of one
 * C_BY_COLUMNS  C is column-major instead, for the tensor-core loops and their reduction
 * GAPS          0, 1 or 2 patterns of gaps between C's columns, or its rows if GAPS_IN_ROWS. A
 *               convolution's pixels have them, between the lines of an image and between images:
 *
 *                   column   0 1 2     3 4 5     6 7 8        a run of 3, and a skip of 2
 *                   memory   a b c . . d e f . . g h i
 *
 * GUARD         the kernel runs only if an earlier one left a flag clear, or only if it set it */
#pragma once

#include "batch.cl"
#include "epilogue.cl"

#define IF_SET 2

#if WIDE_RESULTS
typedef T RESULT;
#define load_results load_global
#define store_results store_global
#elif BYTE_RESULTS
typedef unsigned char RESULT;
#define load_results(to, from, width) (*(to) = *(from))
#define store_results(to, from, width) (*(to) = *(from))
#else
typedef E RESULT;
#define load_results load_elements
#define store_results store_elements
#endif

/* A place in C, with all that it takes to store a result there. */
typedef struct {
    GLOBAL RESULT *c;
    long ld;
    T alpha, beta;
    GLOBAL const E *bias;
    uint short_run, long_run;
    long short_skip, long_skip;
    long stride, bias_stride; /* to the next matrix */
    GLOBAL const T *row_scales, *column_scales;
#if RESIDUAL
    GLOBAL const RESULT *residual, *first_c; /* where each starts */
#endif
#if C_TWO_LEVELS
    uint inner_batch;
    long outer_stride;
#endif
} target;

#if C_TWO_LEVELS
#define C_LEVEL_PARAMETERS , uint inner_c, long outer_c
#define FIND_LEVELS(out, matrix)                                                                   \
    out.inner_batch = inner_c;                                                                     \
    out.outer_stride = outer_c;                                                                    \
    out.c = c + RESULT_START(out, matrix)
#define RESULT_START(at, matrix) IN_LEVELS(matrix, at.inner_batch, at.stride, at.outer_stride)
#else
#define C_LEVEL_PARAMETERS
#define FIND_LEVELS(out, matrix)
#define RESULT_START(at, matrix) (at.stride * (matrix))
#endif

#if ROW_SCALES
#define ROW_SCALE_PARAMETERS , INPUT_OF(T, row_scales)
#define FIND_ROW_SCALES(out)                                                                       \
    BIND(row_scales);                                                                              \
    out.row_scales = row_scales
#else
#define ROW_SCALE_PARAMETERS
#define FIND_ROW_SCALES(out)
#endif

#if COLUMN_SCALES
#define COLUMN_SCALE_PARAMETERS , INPUT_OF(T, column_scales)
#define FIND_COLUMN_SCALES(out)                                                                    \
    BIND(column_scales);                                                                           \
    out.column_scales = column_scales
#else
#define COLUMN_SCALE_PARAMETERS
#define FIND_COLUMN_SCALES(out)
#endif

#if BIAS
#define BIAS_PARAMETERS , INPUT(bias), long bias_stride
#define FIND_BIAS(out, matrix)                                                                     \
    BIND(bias);                                                                                    \
    out.bias = bias + bias_stride * (matrix);                                                      \
    out.bias_stride = bias_stride
#else
#define BIAS_PARAMETERS
#define FIND_BIAS(out, matrix)
#endif

#if RESIDUAL
#define RESIDUAL_PARAMETERS , INPUT_OF(RESULT, residual)
#define FIND_RESIDUAL(out)                                                                         \
    BIND(residual);                                                                                \
    out.residual = residual;                                                                       \
    out.first_c = c
#define residual_of(at, place_in_c) ((at).residual + ((place_in_c) - (at).first_c))
#else
#define RESIDUAL_PARAMETERS
#define FIND_RESIDUAL(out)
#define residual_of(at, place_in_c) (place_in_c) /* never read */
#endif

#if GAPS == 2
#define GAP_PARAMETERS , uint short_run, long short_skip, uint long_run, long long_skip
#define GAP_VALUES short_run, long_run, short_skip, long_skip
#elif GAPS == 1
#define GAP_PARAMETERS , uint short_run, long short_skip
#define GAP_VALUES short_run, 1, short_skip, 0
#else
#define GAP_PARAMETERS
#define GAP_VALUES 1, 1, 0, 0
#endif

#if GUARD
#define GUARD_PARAMETERS , INPUT_OF(uint, flag)
#define CHECK_GUARD()                                                                              \
    BIND(flag);                                                                                    \
    if ((*flag != 0) != (GUARD == IF_SET))                                                         \
    return
#else
#define GUARD_PARAMETERS
#define CHECK_GUARD()
#endif

#define OUTPUT_PARAMETERS                                                                          \
    T alpha, T beta, OUTPUT_OF(RESULT, c), long ldc,                                               \
        long stride_c C_LEVEL_PARAMETERS ROW_SCALE_PARAMETERS COLUMN_SCALE_PARAMETERS              \
            BIAS_PARAMETERS RESIDUAL_PARAMETERS GAP_PARAMETERS GUARD_PARAMETERS

/* Declares the target `out`, at the corner of one matrix of the batch, or of one slice. */
#define BIND_TARGET(out, matrix)                                                                   \
    BIND(c);                                                                                       \
    target out = {c + stride_c * (matrix), ldc, alpha, beta, 0, GAP_VALUES, stride_c};             \
    FIND_LEVELS(out, matrix);                                                                      \
    FIND_RESIDUAL(out);                                                                            \
    FIND_ROW_SCALES(out);                                                                          \
    FIND_COLUMN_SCALES(out);                                                                       \
    FIND_BIAS(out, matrix)

/* From the first matrix to another. */
INLINE target of_matrix(target first, long matrix) {
    first.c += RESULT_START(first, matrix);
    if (BIAS)
        first.bias += first.bias_stride * matrix;
    return first;
}

/* Moves a target as if there were no gaps. */
INLINE target moved(target at, long rows, long columns) {
    at.c += C_BY_COLUMNS ? rows + columns * at.ld : rows * at.ld + columns;
    if (BIAS)
        at.bias += BIAS == BY_ROW ? rows : columns;
    if (ROW_SCALES == EACH)
        at.row_scales += rows;
    if (COLUMN_SCALES == EACH)
        at.column_scales += columns;
    return at;
}

/* How many elements the gaps take before a row or a column of the matrix, for `past`. */
INLINE long gaps_before(target at, uint line) {
    return line / at.short_run * at.short_skip + line / at.long_run * at.long_skip;
}
#define ROW_GAPS(at, row) (GAPS_IN_ROWS ? gaps_before(at, row) : 0)
#define COLUMN_GAPS(at, column) (GAPS_IN_ROWS ? 0 : gaps_before(at, column))

INLINE target past(target at, long gaps) {
    at.c += gaps;
    return at;
}

/* From the corner to an element. */
INLINE target element_at(target out, long row, long column) {
    return past(moved(out, row, column), gaps_before(out, GAPS_IN_ROWS ? row : column));
}

/* The bias for the element `right` columns from the target. */
INLINE T bias_at(target at, int right) {
    return widen(at.bias[BIAS == BY_ROW ? 0 : right]);
}

INLINE T row_scale_at(target at) {
    return ROW_SCALES ? *at.row_scales : (T)0;
}

INLINE T column_scale_at(target at, int right) {
    return COLUMN_SCALES ? at.column_scales[COLUMN_SCALES == EACH ? right : 0] : (T)0;
}

INLINE T scaled_sum(target at, int right, T sum) {
    return with_scales(row_scale_at(at), column_scale_at(at, right), sum);
}

INLINE T with_epilogue(target at, T value) {
    T residual = 0;
    if (RESIDUAL)
        load_results(&residual, residual_of(at, at.c), 1);
    return apply_epilogue(BIAS ? bias_at(at, 0) : (T)0, residual, value);
}

/* The results of `width` (1 or VEC) sums of a row. With beta = 0, C may hold NaN and is not
 * read. */
INLINE void find_results(T *values, target at, const T *acc, int width) {
    T old[VEC];
    T residuals[VEC] = {(T)0};
    if (RESIDUAL)
        load_results(residuals, residual_of(at, at.c), width);
    if (!equals(at.beta, 0))
        load_results(old, at.c, width);
    UNROLL
    for (int i = 0; i < width; i++) {
        T sum = scaled_sum(at, i, acc[i]);
        T value = equals(at.beta, 0) ? scale(at.alpha, sum)
                                     : scale(at.alpha, sum) + scale(at.beta, old[i]);
        values[i] = apply_epilogue(BIAS ? bias_at(at, i) : (T)0, residuals[i], value);
    }
}

INLINE void store_result(target at, const T *acc, int width) {
    T values[VEC];
    find_results(values, at, acc, width);
    store_results(at.c, values, width);
}
