/* Split-K: gives C from slice 0 + slice 1 + ..., always in that order, so that a product split
 * along k has the same bits on every run. Each matrix of the batch has `count` dense slices in a
 * row. */

#include "output.cl"

/* Declares the target `at` of element number `i` of the whole batch, and its `matrix`. */
#define FIND_ELEMENT(at, matrix, INDEX, i)                                                         \
    INDEX line = i / (INDEX)n;                                                                     \
    INDEX matrix = line / (INDEX)m;                                                                \
    target at = of_matrix(element_at(first, line % (INDEX)m, i % (INDEX)n), matrix)

INLINE void sum_slices(target at, GLOBAL const T *part, uint slice_size, int count, int width) {
    T acc[VEC] = {(T)0};
    UNROLL_BY(8)
    for (int slice = 0; slice < count; slice++) {
        T values[VEC];
        load_global(values, part + slice * slice_size, width);
        UNROLL
        for (int e = 0; e < width; e++)
            acc[e] = acc[e] + values[e];
    }
    store_result(at, acc, width);
}

/* An item takes `width` elements, 1 or VEC. Slices are small enough for 32-bit indices. */
KERNEL(ITEMS, 1)
matmul_reduce(long m, long n, long total, INPUT_OF(T, slices), int count, int width,
              OUTPUT_PARAMETERS) {
    GRID_DEPENDENCY_WAIT();
    GRID_DEPENDENCY_LAUNCH();
    CHECK_GUARD();
    BIND(slices);
    BIND_TARGET(first, 0);
    uint i = (GROUP * ITEMS + ITEM) * width;
    if (i >= total)
        return;
    FIND_ELEMENT(at, matrix, uint, i);
    uint slice_size = m * n;
    slices += i + matrix * (count - 1) * slice_size;
    if (width == VEC)
        sum_slices(at, slices, slice_size, count, VEC);
    else
        sum_slices(at, slices, slice_size, count, 1);
}

/* C with no product in it, for alpha = 0 or k = 0. */
KERNEL(ITEMS, 1) matmul_scale(long m, long n, long total, OUTPUT_PARAMETERS) {
    BIND_TARGET(first, 0);
    if (!HAS_EPILOGUE && equals(beta, 1))
        return;
    for (long i = (long)GROUP * ITEMS + ITEM; i < total; i += (long)GROUPS * ITEMS) {
        FIND_ELEMENT(at, matrix, long, i);
        *at.c = narrow(with_epilogue(at, 0, equals(beta, 0) ? (T)0 : scale(beta, widen(*at.c))));
    }
}
