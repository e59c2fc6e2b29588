/* Split-K: gives C from slice 0 + slice 1 + ..., always in that order, so that a product split
 * along k has the same bits on every run. Each matrix of the batch has `count` dense slices in a
 * row. With GATED, a slice has twice the columns of C, or twice its rows.
 *
 * MANY_SUMS  the slices are too large for 32-bit indices */

#include "output.cl"

#if MANY_SUMS
typedef long sum_index;
#else
typedef uint sum_index;
#endif

/* Declares the target `at` of element number `i` of the whole batch, and its `matrix`. */
#define FIND_ELEMENT(at, matrix, INDEX, i)                                                         \
    INDEX line = i / (INDEX)n;                                                                     \
    INDEX matrix = line / (INDEX)m;                                                                \
    target at = of_matrix(element_at(first, line % (INDEX)m, i % (INDEX)n), matrix)

INLINE void sum_slices(T *acc, GLOBAL const T *part, sum_index slice_size, int count, int width) {
    UNROLL_BY(8)
    for (int slice = 0; slice < count; slice++) {
        T values[VEC];
        load_global(values, part + slice * slice_size, width);
        UNROLL
        for (int e = 0; e < width; e++)
            acc[e] = acc[e] + values[e];
    }
}

/* Where a gated result's second half has its bias and scales. */
INLINE target second_half(target at, long m, long n) {
    return moved(at, GATED == BY_ROW ? m : 0, GATED == BY_COLUMN ? n : 0);
}

/* Multiplies results by what the second half's scaled sums give. */
INLINE void apply_gate(T *values, target at, const T *sums, int width) {
#if GATED
    UNROLL
    for (int i = 0; i < width; i++)
        values[i] *= gated_value(BIAS ? bias_at(at, i) : 0, at.alpha, sums[i]);
#endif
}

INLINE void reduce(target at, GLOBAL const T *part, long m, long n, int count, int width) {
    sum_index slice_size = HALVES * m * n;
    T acc[VEC] = {(T)0};
    T second[VEC] = {(T)0};
    T values[VEC];
    sum_slices(acc, part, slice_size, count, width);
    if (GATED) {
        sum_slices(second, part + (GATED == BY_ROW ? m * n : n), slice_size, count, width);
        UNROLL
        for (int i = 0; i < width; i++)
            second[i] = scaled_sum(second_half(at, m, n), i, second[i]);
    }
    find_results(values, at, acc, width);
    apply_gate(values, second_half(at, m, n), second, width);
    store_results(at.c, values, width);
}

/* An item takes `width` elements, 1 or VEC. */
KERNEL(ITEMS, 1)
matmul_reduce(long m, long n, long total, INPUT_OF(T, slices), int count, int width,
              OUTPUT_PARAMETERS) {
    GRID_DEPENDENCY_WAIT();
    GRID_DEPENDENCY_LAUNCH();
    CHECK_GUARD();
    BIND(slices);
    BIND_TARGET(first, 0);
    sum_index i = ((sum_index)GROUP * ITEMS + ITEM) * width;
    if (i >= total)
        return;
    FIND_ELEMENT(at, matrix, sum_index, i);
    slices += i + matrix * (HALVES * count - 1) * (sum_index)(m * n);
    if (GATED == BY_COLUMN)
        slices += line % (sum_index)m * n;
    if (width == VEC)
        reduce(at, slices, m, n, count, VEC);
    else
        reduce(at, slices, m, n, count, 1);
}

/* C with no product in it, for alpha = 0 or k = 0. */
KERNEL(ITEMS, 1) matmul_scale(long m, long n, long total, OUTPUT_PARAMETERS) {
    BIND_TARGET(first, 0);
    if (!HAS_EPILOGUE && equals(beta, 1))
        return;
    for (long i = (long)GROUP * ITEMS + ITEM; i < total; i += (long)GROUPS * ITEMS) {
        FIND_ELEMENT(at, matrix, long, i);
        T value = 0, no_sum = 0;
        if (!equals(beta, 0)) {
            load_results(&value, at.c, 1);
            value = scale(beta, value);
        }
        value = with_epilogue(at, value);
        at.alpha = 0;
        apply_gate(&value, second_half(at, m, n), &no_sum, 1);
        store_results(at.c, &value, 1);
    }
}
