/* One GEMM call, in the Fortran interface's terms: column-major, with the letters N, T and C. A
 * SYRK is the GEMM of A and its transpose, which reads and writes only one triangle of C. */
#ifndef GT_BLAS_CALL_H
#define GT_BLAS_CALL_H

#include "dtype.h"

#include <stddef.h>
#include <stdint.h>

/* A BLAS with 32-bit integers reads the low halves, which come first, so these types serve both
 * widths. The hidden arguments at the end are the lengths of the two strings. */
typedef void gt_fortran_gemm(const char *trans_a, const char *trans_b, const int64_t *m,
                             const int64_t *n, const int64_t *k, const void *alpha, const void *a,
                             const int64_t *lda, const void *b, const int64_t *ldb,
                             const void *beta, void *c, const int64_t *ldc, size_t trans_a_length,
                             size_t trans_b_length);
typedef void gt_fortran_syrk(const char *uplo, const char *trans, const int64_t *n,
                             const int64_t *k, const void *alpha, const void *a, const int64_t *lda,
                             const void *beta, void *c, const int64_t *ldc, size_t uplo_length,
                             size_t trans_length);
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the low half must come first");

typedef struct {
    const char *name; /* of the function that the program called */
    gt_dtype dtype;
    char trans_a, trans_b;
    int64_t m, n, k;
    const void *alpha, *a;
    int64_t lda;
    const void *b;
    int64_t ldb;
    const void *beta;
    void *c;
    int64_t ldc;
    void *system_routine; /* the Fortran GEMM or SYRK to forward it to, or NULL */
    bool is_syrk;
    char uplo; /* a SYRK's triangle: U or L */
} gt_gemm;

/* What the call costs a BLAS. */
static inline double gt_gemm_flops(const gt_gemm *call) {
    return (gt_dtype_is_complex(call->dtype) ? 4.0 : 1.0) * (call->is_syrk ? 1.0 : 2.0) *
           (double)call->m * (double)call->n * (double)call->k;
}

/* `count` indices from `first` on. */
typedef struct {
    int64_t first, count;
} gt_range;

/* The call for a block of C. A SYRK's must lie on the diagonal. */
gt_gemm gt_gemm_block(const gt_gemm *call, gt_range rows, gt_range columns);

/* The call for some terms of each sum. Later terms are added to what the first ones gave. */
gt_gemm gt_gemm_terms(const gt_gemm *call, gt_range terms);

/* The rows that the call writes in a column of C. */
gt_range gt_gemm_rows_in(const gt_gemm *call, int64_t column);

/* Runs the call on its `system_routine`. */
void gt_gemm_forward(const gt_gemm *call);

#endif
