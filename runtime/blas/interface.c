/* The eight exported functions, which turn their arguments into a gt_gemm. They take the calls that
 * the reference BLAS takes. Any other is for the system's BLAS to compute or to refuse. */
#include "checks.h"
#include "dispatch.h"
#include "os.h"
#include "system_blas.h"

enum { CBLAS_ROW_MAJOR = 101, CBLAS_COL_MAJOR = 102, CBLAS_NO_TRANS = 111, CBLAS_CONJ_TRANS = 113 };

static char capital(char letter) {
    return letter >= 'a' && letter <= 'z' ? (char)(letter - 'a' + 'A') : letter;
}

static char cblas_letter(int trans) {
    return trans >= CBLAS_NO_TRANS && trans <= CBLAS_CONJ_TRANS ? "NTC"[trans - CBLAS_NO_TRANS] : 0;
}

static void log_declined(const char *name, int position, void *function) {
    if (gt_is_logging())
        gt_log("%s: system BLAS %s (the reference BLAS refuses parameter %d)", name,
               gt_file_of(function), position);
}

static void fortran_gemm(const gt_gemm *call) {
    int position = gt_gemm_bad_argument(call);
    if (!position) {
        gt_gemm_dispatch(call);
    } else if (call->system_gemm) {
        log_declined(call->name, position, (void *)call->system_gemm);
        gt_gemm_forward(call);
    } else {
        gt_report_to_xerbla(call->name, position);
    }
}

/* A row-major C = A B is the column-major C' = B' A'. */
static gt_gemm transposed(const gt_gemm *call) {
    return (gt_gemm){call->name, call->dtype, call->trans_b, call->trans_a,    call->n, call->m,
                     call->k,    call->alpha, call->b,       call->ldb,        call->a, call->lda,
                     call->beta, call->c,     call->ldc,     call->system_gemm};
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
    int position = !given->trans_a   ? GT_GEMM_TRANS_A
                   : !given->trans_b ? GT_GEMM_TRANS_B
                                     : gt_gemm_bad_argument(column_major);
    if (layout == CBLAS_ROW_MAJOR)
        position = position_before_transposing(position);
    return position ? position + 1 : 0;
}

/* False if the call is left for `system_function`. Valid calls are forwarded in the Fortran form,
 * since netlib's cblas_dgemm calls dgemm_, which would lead back here. */
static bool cblas_gemm(int layout, const gt_gemm *given, void *system_function) {
    gt_gemm call = layout == CBLAS_ROW_MAJOR ? transposed(given) : *given;
    int position = cblas_bad_argument(layout, given, &call);
    if (!position)
        gt_gemm_dispatch(&call);
    else if (system_function)
        log_declined(given->name, position, system_function);
    else
        gt_report_to_cblas_xerbla(given->name, position);
    return !position || !system_function;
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

/* Callers in C often leave out Fortran's hidden string lengths, so they are not declared. */
#define FORTRAN_GEMM(name, dtype)                                                                  \
    EXPORTED void name(const char *trans_a, const char *trans_b, const void *m, const void *n,     \
                       const void *k, const void *alpha, const void *a, const void *lda,           \
                       const void *b, const void *ldb, const void *beta, void *c,                  \
                       const void *ldc) {                                                          \
        gt_system_blas blas = gt_find_system_blas(#name, dtype, __builtin_return_address(0));      \
        fortran_gemm(&(gt_gemm){#name, dtype, capital(*trans_a), capital(*trans_b),                \
                                integer_at(&blas, m), integer_at(&blas, n), integer_at(&blas, k),  \
                                alpha, a, integer_at(&blas, lda), b, integer_at(&blas, ldb), beta, \
                                c, integer_at(&blas, ldc), blas.fortran_gemm});                    \
    }

/* Real scalars come by value and complex ones by address. */
#define CBLAS_GEMM(name, dtype, scalar, alpha_address, beta_address)                               \
    EXPORTED void name(int layout, int trans_a, int trans_b, long m, long n, long k, scalar alpha, \
                       const void *a, long lda, const void *b, long ldb, scalar beta, void *c,     \
                       long ldc) {                                                                 \
        gt_system_blas blas = gt_find_system_blas(#name, dtype, __builtin_return_address(0));      \
        gt_gemm call = {#name,                                                                     \
                        dtype,                                                                     \
                        cblas_letter(trans_a),                                                     \
                        cblas_letter(trans_b),                                                     \
                        integer_in(&blas, m),                                                      \
                        integer_in(&blas, n),                                                      \
                        integer_in(&blas, k),                                                      \
                        alpha_address,                                                             \
                        a,                                                                         \
                        integer_in(&blas, lda),                                                    \
                        b,                                                                         \
                        integer_in(&blas, ldb),                                                    \
                        beta_address,                                                              \
                        c,                                                                         \
                        integer_in(&blas, ldc),                                                    \
                        blas.fortran_gemm};                                                        \
        if (!cblas_gemm(layout, &call, blas.function))                                             \
            ((__typeof__(name) *)blas.function)(layout, trans_a, trans_b, call.m, call.n, call.k,  \
                                                alpha, a, call.lda, b, call.ldb, beta, c,          \
                                                call.ldc);                                         \
    }

FORTRAN_GEMM(sgemm_, GT_F32)
FORTRAN_GEMM(dgemm_, GT_F64)
FORTRAN_GEMM(cgemm_, GT_C64)
FORTRAN_GEMM(zgemm_, GT_C128)
CBLAS_GEMM(cblas_sgemm, GT_F32, float, &alpha, &beta)
CBLAS_GEMM(cblas_dgemm, GT_F64, double, &alpha, &beta)
CBLAS_GEMM(cblas_cgemm, GT_C64, const void *, alpha, beta)
CBLAS_GEMM(cblas_zgemm, GT_C128, const void *, alpha, beta)
