#include "checks.h"

#include "system_blas.h"
#include "util.h"

#include <stdio.h>

typedef void fortran_handler(const char *name, const int64_t *position, size_t name_length);
typedef void cblas_handler(int position, const char *name, const char *format, ...);

/* Weak references, unlike dlsym, make the linker export a program's own handlers. */
extern fortran_handler xerbla_ __attribute__((weak));
extern cblas_handler cblas_xerbla __attribute__((weak));
extern int RowMajorStrg __attribute__((weak));

static bool is_transpose(char letter) {
    return letter == 'N' || letter == 'T' || letter == 'C';
}

int gt_gemm_bad_letter(const gt_gemm *call) {
    if (!call->is_syrk)
        return !is_transpose(call->trans_a)   ? GT_GEMM_TRANS_A
               : !is_transpose(call->trans_b) ? GT_GEMM_TRANS_B
                                              : 0;
    bool conjugates = call->trans_a == 'C' && gt_dtype_is_complex(call->dtype);
    return call->uplo != 'U' && call->uplo != 'L'       ? GT_SYRK_UPLO
           : !is_transpose(call->trans_a) || conjugates ? GT_SYRK_TRANS
                                                        : 0;
}

int gt_gemm_bad_argument(const gt_gemm *call) {
    int64_t rows_of_a = call->trans_a == 'N' ? call->m : call->k;
    int64_t rows_of_b = call->trans_b == 'N' ? call->k : call->n;
    int letter = gt_gemm_bad_letter(call);
    if (letter)
        return letter;
    if (call->is_syrk)
        return call->n < 0                        ? GT_SYRK_N
               : call->k < 0                      ? GT_SYRK_K
               : call->lda < gt_max(1, rows_of_a) ? GT_SYRK_LDA
               : call->ldc < gt_max(1, call->n)   ? GT_SYRK_LDC
                                                  : 0;
    return call->m < 0                        ? GT_GEMM_M
           : call->n < 0                      ? GT_GEMM_N
           : call->k < 0                      ? GT_GEMM_K
           : call->lda < gt_max(1, rows_of_a) ? GT_GEMM_LDA
           : call->ldb < gt_max(1, rows_of_b) ? GT_GEMM_LDB
           : call->ldc < gt_max(1, call->m)   ? GT_GEMM_LDC
                                              : 0;
}

static void print_error(const char *name, int position) {
    fprintf(stderr, "gputune: parameter %d to %s had an illegal value\n", position, name);
}

void gt_report_to_xerbla(const gt_gemm *call, int position) {
    static const char letters[GT_DTYPE_COUNT] = {
        [GT_F32] = 'S', [GT_F64] = 'D', [GT_C64] = 'C', [GT_C128] = 'Z'};
    fortran_handler *handler = xerbla_ ? xerbla_ : (fortran_handler *)gt_system_symbol("xerbla_");
    char padded[sizeof "DGEMM "];
    snprintf(padded, sizeof padded, "%c%s ", letters[call->dtype], call->is_syrk ? "SYRK" : "GEMM");
    if (handler)
        handler(padded, &(int64_t){position}, sizeof padded - 1);
    else
        print_error(call->name, position);
}

void gt_report_to_cblas_xerbla(const char *name, int position) {
    cblas_handler *handler =
        cblas_xerbla ? cblas_xerbla : (cblas_handler *)gt_system_symbol("cblas_xerbla");
    /* While this flag is set, netlib's handlers swap positions; ours are the caller's already. */
    if (&RowMajorStrg)
        RowMajorStrg = 0;
    if (handler)
        handler(position, name, "");
    else
        print_error(name, position);
}
