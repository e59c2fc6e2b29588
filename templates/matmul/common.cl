/* What every matmul kernel shares. C is row-major, m x n.
 *
 * A_K_MAJOR, B_K_MAJOR      the factor's neighbours along k are neighbours in memory
 * A_CONJUGATE, B_CONJUGATE  the factor is conjugated
 * KEEPS_SUMS                the results are partial sums of halves, not to be rounded yet */

#if KEEPS_SUMS
typedef T RESULT;
#define load_results load_global
#define store_results store_global
#else
typedef E RESULT;
#define load_results load_elements
#define store_results store_elements
#endif

#define FACTOR_PARAMETERS                                                                          \
    long m, long n, long k, INPUT(a), long lda, long stride_a, INPUT(b), long ldb, long stride_b
#define RESULT_PARAMETERS T alpha, T beta, OUTPUT_OF(RESULT, c), long ldc, long stride_c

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

#define ADD_TERM(sum, left, right)                                                                 \
    sum = multiply_add(conjugate_if(A_CONJUGATE, left), conjugate_if(B_CONJUGATE, right), sum)

/* Stores `width` (1 or VEC) finished sums. With beta = 0, C may hold NaN and is not read. */
INLINE void store_result(GLOBAL RESULT *c, const T *sums, int width, T alpha, T beta) {
    T values[VEC];
    T old[VEC];
    if (!equals(beta, 0))
        load_results(old, c, width);
    UNROLL
    for (int i = 0; i < width; i++)
        values[i] = equals(beta, 0) ? scale(alpha, sums[i])
                                    : scale(alpha, sums[i]) + scale(beta, old[i]);
    store_results(c, values, width);
}

/* Blocks go down a band of `band` rows before moving right, so that those running at once share
 * what is in the L2 cache. */
INLINE void place_block(uint block, uint down, uint across, uint band, uint *row, uint *column) {
    uint top = block / across / band * band;
    uint height = MIN(band, down - top);
    *row = top + (block - top * across) % height;
    *column = (block - top * across) / height;
}
