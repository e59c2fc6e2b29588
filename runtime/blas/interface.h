/* The Fortran and CBLAS interfaces. They take the calls that the reference BLAS takes. Any other is
 * for the system's BLAS to compute or to refuse. */
#ifndef GT_BLAS_INTERFACE_H
#define GT_BLAS_INTERFACE_H

#include "system_blas.h"

/* `given` has the caller's arguments; a SYRK's B is left out. */
void gt_fortran_call(const gt_system_blas *blas, const gt_gemm *given);

/* False if the call is left for `blas->function`. */
bool gt_cblas_call(const gt_system_blas *blas, int layout, const gt_gemm *given);

/* The Fortran letters of CBLAS's constants, or 0. */
char gt_cblas_transpose(int trans);
char gt_cblas_triangle(int uplo);

#endif
