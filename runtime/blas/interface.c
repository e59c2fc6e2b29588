/* The eight exported functions, which turn their arguments into a gt_gemm. */
#include "checks.h"
#include "dispatch.h"

enum { CBLAS_ROW_MAJOR = 101, CBLAS_COL_MAJOR = 102, CBLAS_NO_TRANS = 111, CBLAS_CONJ_TRANS = 113 };

static char capital(char letter) {
    return letter >= 'a' && letter <= 'z' ? (char)(letter - 'a' + 'A') : letter;
}

static char cblas_letter(int trans) {
    return trans >= CBLAS_NO_TRANS && trans <= CBLAS_CONJ_TRANS ? "NTC"[trans - CBLAS_NO_TRANS] : 0;
}

static void fortran_gemm(const gt_gemm *call) {
    int position = gt_gemm_bad_argument(call);
    if (position)
        gt_report_to_xerbla(call->name, position);
    else
        gt_gemm_dispatch(call);
}

/* A row-major C = A B is the column-major C' = B' A'. */
static gt_gemm transposed(const gt_gemm *call) {
    return (gt_gemm){call->name, call->dtype, call->trans_b, call->trans_a, call->n,
                     call->m,    call->k,     call->alpha,   call->b,       call->ldb,
                     call->a,    call->lda,   call->beta,    call->c,       call->ldc};
}

/* Where the argument at a position of the transposed call stood in the given one. */
static int position_before_transposing(int position) {
    return position == GT_GEMM_M     ? GT_GEMM_N
           : position == GT_GEMM_N   ? GT_GEMM_M
           : position == GT_GEMM_LDA ? GT_GEMM_LDB
           : position == GT_GEMM_LDB ? GT_GEMM_LDA
                                     : position;
}

static void cblas_gemm(int layout, const gt_gemm *given) {
    if (layout != CBLAS_ROW_MAJOR && layout != CBLAS_COL_MAJOR) {
        gt_report_to_cblas_xerbla(given->name, 1);
        return;
    }
    gt_gemm call = layout == CBLAS_ROW_MAJOR ? transposed(given) : *given;
    int position = !given->trans_a   ? GT_GEMM_TRANS_A
                   : !given->trans_b ? GT_GEMM_TRANS_B
                                     : gt_gemm_bad_argument(&call);
    if (layout == CBLAS_ROW_MAJOR)
        position = position_before_transposing(position);
    if (position)
        gt_report_to_cblas_xerbla(given->name, position + 1);
    else
        gt_gemm_dispatch(&call);
}

/* Programs declare these themselves, or through their own cblas.h. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define EXPORTED __attribute__((visibility("default")))

/* Callers in C often leave out Fortran's hidden string lengths, so they are not declared. */
#define FORTRAN_GEMM(name, dtype)                                                                  \
    EXPORTED void name(const char *trans_a, const char *trans_b, const int *m, const int *n,       \
                       const int *k, const void *alpha, const void *a, const int *lda,             \
                       const void *b, const int *ldb, const void *beta, void *c, const int *ldc) { \
        fortran_gemm(&(gt_gemm){#name, dtype, capital(*trans_a), capital(*trans_b), *m, *n, *k,    \
                                alpha, a, *lda, b, *ldb, beta, c, *ldc});                          \
    }

/* Real scalars come by value and complex ones by address. */
#define CBLAS_GEMM(name, dtype, scalar, alpha_address, beta_address)                               \
    EXPORTED void name(int layout, int trans_a, int trans_b, int m, int n, int k, scalar alpha,    \
                       const void *a, int lda, const void *b, int ldb, scalar beta, void *c,       \
                       int ldc) {                                                                  \
        cblas_gemm(layout,                                                                         \
                   &(gt_gemm){#name, dtype, cblas_letter(trans_a), cblas_letter(trans_b), m, n, k, \
                              alpha_address, a, lda, b, ldb, beta_address, c, ldc});               \
    }

FORTRAN_GEMM(sgemm_, GT_F32)
FORTRAN_GEMM(dgemm_, GT_F64)
FORTRAN_GEMM(cgemm_, GT_C64)
FORTRAN_GEMM(zgemm_, GT_C128)
CBLAS_GEMM(cblas_sgemm, GT_F32, float, &alpha, &beta)
CBLAS_GEMM(cblas_dgemm, GT_F64, double, &alpha, &beta)
CBLAS_GEMM(cblas_cgemm, GT_C64, const void *, alpha, beta)
CBLAS_GEMM(cblas_zgemm, GT_C128, const void *, alpha, beta)
