#include "interface.h"

#include "checks.h"
#include "dispatch.h"
#include "os.h"
#include "util.h"

enum {
    CBLAS_ROW_MAJOR = 101,
    CBLAS_COL_MAJOR = 102,
    CBLAS_NO_TRANS = 111,
    CBLAS_CONJ_TRANS = 113,
    CBLAS_UPPER = 121,
    CBLAS_LOWER = 122
};

char gt_cblas_transpose(int trans) {
    return trans >= CBLAS_NO_TRANS && trans <= CBLAS_CONJ_TRANS ? "NTC"[trans - CBLAS_NO_TRANS] : 0;
}

char gt_cblas_triangle(int uplo) {
    return uplo == CBLAS_UPPER ? 'U' : uplo == CBLAS_LOWER ? 'L' : 0;
}

/* GPUTUNE_BLAS_LIBRARY may name a BLAS with narrower integers than the caller's. */
static bool fits_integers(const gt_system_blas *blas, const gt_gemm *call) {
    int64_t largest = gt_max(gt_max(call->m, gt_max(call->n, call->k)),
                             gt_max(call->lda, gt_max(call->ldb, call->ldc)));
    return largest <= INT32_MAX || blas->takes_64_bit_integers;
}

static gt_gemm completed(const gt_system_blas *blas, const gt_gemm *given) {
    gt_gemm call = *given;
    if (call.is_syrk) {
        call.trans_b = call.trans_a == 'N' ? 'T' : 'N';
        call.m = call.n;
        call.b = call.a;
        call.ldb = call.lda;
    }
    call.system_routine = fits_integers(blas, &call) ? blas->fortran_routine : NULL;
    return call;
}

static void log_declined(const char *name, int position, void *function) {
    if (gt_is_logging())
        gt_log("%s: system BLAS %s (the reference BLAS refuses parameter %d)", name,
               gt_file_of(function), position);
}

void gt_fortran_call(const gt_system_blas *blas, const gt_gemm *given) {
    gt_gemm call = completed(blas, given);
    int position = gt_gemm_bad_argument(&call);
    if (!position) {
        gt_gemm_dispatch(&call);
    } else if (call.system_routine) {
        log_declined(call.name, position, call.system_routine);
        gt_gemm_forward(&call);
    } else {
        gt_report_to_xerbla(&call, position);
    }
}

/* A row-major C = A B is the column-major C' = B' A', whose upper triangle is C's lower one. */
static gt_gemm transposed(const gt_gemm *given) {
    gt_gemm call = *given;
    call.trans_a = given->trans_b;
    call.trans_b = given->trans_a;
    call.m = given->n;
    call.n = given->m;
    call.a = given->b;
    call.b = given->a;
    call.lda = given->ldb;
    call.ldb = given->lda;
    call.uplo = given->uplo == 'U' ? 'L' : 'U';
    return call;
}

/* Where the argument at a position of the transposed call stood in the given one. */
static int position_before_transposing(int position) {
    return position == GT_GEMM_M     ? GT_GEMM_N
           : position == GT_GEMM_N   ? GT_GEMM_M
           : position == GT_GEMM_LDA ? GT_GEMM_LDB
           : position == GT_GEMM_LDB ? GT_GEMM_LDA
                                     : position;
}

/* The position of the first wrong argument in the CBLAS interface, or 0. */
static int cblas_bad_argument(int layout, const gt_gemm *given, const gt_gemm *column_major) {
    if (layout != CBLAS_ROW_MAJOR && layout != CBLAS_COL_MAJOR)
        return 1;
    int position = gt_gemm_bad_letter(given);
    if (!position)
        position = gt_gemm_bad_argument(column_major);
    if (layout == CBLAS_ROW_MAJOR && !given->is_syrk)
        position = position_before_transposing(position);
    return position ? position + 1 : 0;
}

/* Valid calls are forwarded in the Fortran form, since netlib's cblas_dgemm calls dgemm_, which
 * would lead back here. */
bool gt_cblas_call(const gt_system_blas *blas, int layout, const gt_gemm *given) {
    gt_gemm whole = completed(blas, given);
    gt_gemm call = layout == CBLAS_ROW_MAJOR ? transposed(&whole) : whole;
    int position = cblas_bad_argument(layout, &whole, &call);
    if (!position)
        gt_gemm_dispatch(&call);
    else if (blas->function)
        log_declined(given->name, position, blas->function);
    else
        gt_report_to_cblas_xerbla(given->name, position);
    return !position || !blas->function;
}
