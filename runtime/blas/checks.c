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

int gt_gemm_bad_argument(const gt_gemm *call) {
    int64_t rows_of_a = call->trans_a == 'N' ? call->m : call->k;
    int64_t rows_of_b = call->trans_b == 'N' ? call->k : call->n;
    return !is_transpose(call->trans_a)       ? GT_GEMM_TRANS_A
           : !is_transpose(call->trans_b)     ? GT_GEMM_TRANS_B
           : call->m < 0                      ? GT_GEMM_M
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

void gt_report_to_xerbla(const char *name, int position) {
    fortran_handler *handler = xerbla_ ? xerbla_ : (fortran_handler *)gt_system_symbol("xerbla_");
    char padded[] = "?GEMM ";
    padded[0] = (char)(name[0] - 'a' + 'A');
    if (handler)
        handler(padded, &(int64_t){position}, sizeof padded - 1);
    else
        print_error(name, position);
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
