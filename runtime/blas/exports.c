/* The exported functions, which turn their arguments into a gt_gemm. */
#include "interface.h"

static char capital(const char *letter) {
    return *letter >= 'a' && *letter <= 'z' ? (char)(*letter - 'a' + 'A') : *letter;
}

static int64_t integer_at(const gt_system_blas *blas, const void *address) {
    return blas->has_64_bit_integers ? *(const int64_t *)address : *(const int32_t *)address;
}

/* An integer of either width fills a register or a slot of the stack, but above 32 bits that were
 * passed, there may be anything. */
static long integer_in(const gt_system_blas *blas, long word) {
    return blas->has_64_bit_integers ? word : (int32_t)word;
}

/* Programs declare these themselves, or through their own cblas.h. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define EXPORTED __attribute__((visibility("default")))

/* Opens each function, and declares `blas`. */
#define FIND_BLAS(prefix, routine, suffix, is_cblas)                                               \
    static const gt_blas_symbol symbol = {#prefix, #routine, #suffix, is_cblas};                   \
    gt_system_blas blas = gt_find_system_blas(&symbol, __builtin_return_address(0))

/* Callers in C often leave out Fortran's hidden string lengths, so they are not declared. */
#define FORTRAN_GEMM(prefix, routine, suffix, dtype)                                               \
    EXPORTED void prefix##routine##_##suffix(                                                      \
        const char *trans_a, const char *trans_b, const void *m, const void *n, const void *k,     \
        const void *alpha, const void *a, const void *lda, const void *b, const void *ldb,         \
        const void *beta, void *c, const void *ldc) {                                              \
        FIND_BLAS(prefix, routine, suffix, false);                                                 \
        gt_fortran_call(&blas, &(gt_gemm){__func__, dtype, capital(trans_a), capital(trans_b),     \
                                          integer_at(&blas, m), integer_at(&blas, n),              \
                                          integer_at(&blas, k), alpha, a, integer_at(&blas, lda),  \
                                          b, integer_at(&blas, ldb), beta, c,                      \
                                          integer_at(&blas, ldc), .is_syrk = false});              \
    }

#define FORTRAN_SYRK(prefix, routine, suffix, dtype)                                               \
    EXPORTED void prefix##routine##_##suffix(                                                      \
        const char *uplo, const char *trans, const void *n, const void *k, const void *alpha,      \
        const void *a, const void *lda, const void *beta, void *c, const void *ldc) {              \
        FIND_BLAS(prefix, routine, suffix, false);                                                 \
        gt_fortran_call(&blas,                                                                     \
                        &(gt_gemm){__func__, dtype, capital(trans), .n = integer_at(&blas, n),     \
                                   integer_at(&blas, k), alpha, a, integer_at(&blas, lda),         \
                                   .beta = beta, c, integer_at(&blas, ldc), .is_syrk = true,       \
                                   capital(uplo)});                                                \
    }

/* Real scalars come by value, and `address` is then &. Complex ones come by address. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and an operator. */
#define CBLAS_GEMM(prefix, routine, suffix, dtype, scalar, address)                                \
    EXPORTED void prefix##cblas_##routine##suffix(                                                 \
        int layout, int trans_a, int trans_b, long m, long n, long k, scalar alpha, const void *a, \
        long lda, const void *b, long ldb, scalar beta, void *c, long ldc) {                       \
        FIND_BLAS(prefix, routine, suffix, true);                                                  \
        gt_gemm call = {__func__,                                                                  \
                        dtype,                                                                     \
                        gt_cblas_transpose(trans_a),                                               \
                        gt_cblas_transpose(trans_b),                                               \
                        integer_in(&blas, m),                                                      \
                        integer_in(&blas, n),                                                      \
                        integer_in(&blas, k),                                                      \
                        address alpha,                                                             \
                        a,                                                                         \
                        integer_in(&blas, lda),                                                    \
                        b,                                                                         \
                        integer_in(&blas, ldb),                                                    \
                        address beta,                                                              \
                        c,                                                                         \
                        integer_in(&blas, ldc),                                                    \
                        .is_syrk = false};                                                         \
        if (!gt_cblas_call(&blas, layout, &call))                                                  \
            ((__typeof__(prefix##cblas_##routine##suffix) *)blas.function)(                        \
                layout, trans_a, trans_b, call.m, call.n, call.k, alpha, a, call.lda, b, call.ldb, \
                beta, c, call.ldc);                                                                \
    }

#define CBLAS_SYRK(prefix, routine, suffix, dtype, scalar, address)                                \
    EXPORTED void prefix##cblas_##routine##suffix(int layout, int uplo, int trans, long n, long k, \
                                                  scalar alpha, const void *a, long lda,           \
                                                  scalar beta, void *c, long ldc) {                \
        FIND_BLAS(prefix, routine, suffix, true);                                                  \
        gt_gemm call = {__func__,                                                                  \
                        dtype,                                                                     \
                        gt_cblas_transpose(trans),                                                 \
                        .n = integer_in(&blas, n),                                                 \
                        integer_in(&blas, k),                                                      \
                        address alpha,                                                             \
                        a,                                                                         \
                        integer_in(&blas, lda),                                                    \
                        .beta = address beta,                                                      \
                        c,                                                                         \
                        integer_in(&blas, ldc),                                                    \
                        .is_syrk = true,                                                           \
                        gt_cblas_triangle(uplo)};                                                  \
        if (!gt_cblas_call(&blas, layout, &call))                                                  \
            ((__typeof__(prefix##cblas_##routine##suffix) *)blas.function)(                        \
                layout, uplo, trans, call.n, call.k, alpha, a, call.lda, beta, c, call.ldc);       \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define ONE_TYPE(prefix, letter, suffix, dtype, scalar, address)                                   \
    FORTRAN_GEMM(prefix, letter##gemm, suffix, dtype)                                              \
    FORTRAN_SYRK(prefix, letter##syrk, suffix, dtype)                                              \
    CBLAS_GEMM(prefix, letter##gemm, suffix, dtype, scalar, address)                               \
    CBLAS_SYRK(prefix, letter##syrk, suffix, dtype, scalar, address)

#define ALL_TYPES(prefix, suffix)                                                                  \
    ONE_TYPE(prefix, s, suffix, GT_F32, float, &)                                                  \
    ONE_TYPE(prefix, d, suffix, GT_F64, double, &)                                                 \
    ONE_TYPE(prefix, c, suffix, GT_C64, const void *, )                                            \
    ONE_TYPE(prefix, z, suffix, GT_C128, const void *, )

ALL_TYPES(, )          /* dgemm_ and cblas_dgemm */
ALL_TYPES(, 64_)       /* dgemm_64_ and cblas_dgemm64_, as in the wheels of NumPy 1 */
ALL_TYPES(scipy_, )    /* scipy_dgemm_, as in SciPy's */
ALL_TYPES(scipy_, 64_) /* scipy_cblas_dgemm64_, as in those of NumPy 2 */
