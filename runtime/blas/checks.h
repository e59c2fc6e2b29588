/* The reference BLAS's argument checks, and its way of reporting them. What they refuse goes to
 * the system's BLAS, which may take more, so they are reported only where there is none. */
#ifndef GT_BLAS_CHECKS_H
#define GT_BLAS_CHECKS_H

#include "call.h"

/* Positions in the Fortran interface. */
enum {
    GT_GEMM_TRANS_A = 1,
    GT_GEMM_TRANS_B = 2,
    GT_GEMM_M = 3,
    GT_GEMM_N = 4,
    GT_GEMM_K = 5,
    GT_GEMM_LDA = 8,
    GT_GEMM_LDB = 10,
    GT_GEMM_LDC = 13
};
enum {
    GT_SYRK_UPLO = 1,
    GT_SYRK_TRANS = 2,
    GT_SYRK_N = 3,
    GT_SYRK_K = 4,
    GT_SYRK_LDA = 7,
    GT_SYRK_LDC = 10
};

/* The position of the first wrong argument, or 0. */
int gt_gemm_bad_argument(const gt_gemm *call);

/* The same among the letters, which come first. */
int gt_gemm_bad_letter(const gt_gemm *call);

/* These call the program's handler, or else the system BLAS's, or else print a line. */
void gt_report_to_xerbla(const gt_gemm *call, int position);
void gt_report_to_cblas_xerbla(const char *name, int position);

#endif
