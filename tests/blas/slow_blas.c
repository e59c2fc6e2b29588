/* A BLAS whose dgemm_ is the system's, and then a quarter of a second late. */
#include "call.h"

#include <dlfcn.h>
#include <time.h>

__attribute__((visibility("default"))) gt_fortran_gemm dgemm_;

void dgemm_(const char *trans_a, const char *trans_b, const int *m, const int *n, const int *k,
            const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
            const void *beta, void *c, const int *ldc, size_t trans_a_length,
            size_t trans_b_length) {
    gt_fortran_gemm *real = (gt_fortran_gemm *)dlsym(dlopen("libblas.so.3", RTLD_LAZY), "dgemm_");
    real(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, trans_a_length,
         trans_b_length);
    nanosleep(&(struct timespec){.tv_nsec = 250000000}, NULL);
}
