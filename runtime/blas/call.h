/* One GEMM call, in the Fortran interface's terms: column-major, with the letters N, T and C. */
#ifndef GT_BLAS_CALL_H
#define GT_BLAS_CALL_H

#include "dtype.h"

#include <stddef.h>
#include <stdint.h>

/* A BLAS with 32-bit integers reads the low halves, which come first, so this one type serves both
 * widths. The hidden arguments at the end are the lengths of the two strings. */
typedef void gt_fortran_gemm(const char *trans_a, const char *trans_b, const int64_t *m,
                             const int64_t *n, const int64_t *k, const void *alpha, const void *a,
                             const int64_t *lda, const void *b, const int64_t *ldb,
                             const void *beta, void *c, const int64_t *ldc, size_t trans_a_length,
                             size_t trans_b_length);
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
    gt_fortran_gemm *system_gemm; /* where to forward it, or NULL */
} gt_gemm;

static inline double gt_gemm_flops(const gt_gemm *call) {
    return (gt_dtype_is_complex(call->dtype) ? 8.0 : 2.0) * (double)call->m * (double)call->n *
           (double)call->k;
}

/* Runs the call on its `system_gemm`. */
static inline void gt_gemm_forward(const gt_gemm *call) {
    call->system_gemm(&call->trans_a, &call->trans_b, &call->m, &call->n, &call->k, call->alpha,
                      call->a, &call->lda, call->b, &call->ldb, call->beta, call->c, &call->ldc, 1,
                      1);
}

#endif
