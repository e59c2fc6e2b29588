/* One GEMM call, in the Fortran interface's terms: column-major, with the letters N, T and C. */
#ifndef GT_BLAS_CALL_H
#define GT_BLAS_CALL_H

#include "dtype.h"

#include <stddef.h>

typedef struct {
    const char *name; /* of the function that the program called */
    gt_dtype dtype;
    char trans_a, trans_b;
    int m, n, k;
    const void *alpha, *a;
    int lda;
    const void *b;
    int ldb;
    const void *beta;
    void *c;
    int ldc;
} gt_gemm;

/* The hidden arguments at the end are the lengths of the two strings. */
typedef void gt_fortran_gemm(const char *trans_a, const char *trans_b, const int *m, const int *n,
                             const int *k, const void *alpha, const void *a, const int *lda,
                             const void *b, const int *ldb, const void *beta, void *c,
                             const int *ldc, size_t trans_a_length, size_t trans_b_length);

static inline double gt_gemm_flops(const gt_gemm *call) {
    return (gt_dtype_is_complex(call->dtype) ? 8.0 : 2.0) * call->m * call->n * call->k;
}

#endif
