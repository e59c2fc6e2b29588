/* What every matmul kernel shares. C is row-major, m x n. A_K_MAJOR and B_K_MAJOR say whether a
 * factor's neighbours along k are neighbours in memory. */

#define FACTOR_PARAMETERS                                                                          \
    long m, long n, long k, INPUT(a), long lda, long stride_a, INPUT(b), long ldb, long stride_b
#define RESULT_PARAMETERS T alpha, T beta, OUTPUT(c), long ldc, long stride_c

/* Points the operands at one matrix of the batch. */
#define BIND_MATRICES(matrix, result)                                                              \
    BIND(a);                                                                                       \
    BIND(b);                                                                                       \
    BIND(c);                                                                                       \
    a += stride_a * (matrix);                                                                      \
    b += stride_b * (matrix);                                                                      \
    c += stride_c * (result)

/* The offset of a factor's element at `side` along m or n, and `depth` along k. */
INLINE long factor_offset(bool k_major, long ld, long side, long depth) {
    return k_major ? side * ld + depth : depth * ld + side;
}
#define A_AT(row, depth) a[factor_offset(A_K_MAJOR, lda, row, depth)]
#define B_AT(depth, column) b[factor_offset(B_K_MAJOR, ldb, column, depth)]

/* Stores `width` (1 or VEC) finished sums. With beta = 0, C may hold NaN and is not read. */
INLINE void store_result(GLOBAL T *c, const T *sums, int width, T alpha, T beta) {
    T values[VEC];
    T old[VEC];
    if (beta != 0)
        load_global(old, c, width);
    UNROLL
    for (int i = 0; i < width; i++)
        values[i] = beta != 0 ? alpha * sums[i] + beta * old[i] : alpha * sums[i];
    store_global(c, values, width);
}
