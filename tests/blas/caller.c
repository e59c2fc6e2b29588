/* A module that is linked to a BLAS, and calls it with integers of the type INTEGER. */
#include <complex.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#pragma GCC visibility push(default)
void dgemm_(const char *trans_a, const char *trans_b, const INTEGER *m, const INTEGER *n,
            const INTEGER *k, const double *alpha, const double *a, const INTEGER *lda,
            const double *b, const INTEGER *ldb, const double *beta, double *c, const INTEGER *ldc);
void cblas_dgemm(int layout, int trans_a, int trans_b, INTEGER m, INTEGER n, INTEGER k,
                 double alpha, const double *a, INTEGER lda, const double *b, INTEGER ldb,
                 double beta, double *c, INTEGER ldc);
void zgemm_(const char *trans_a, const char *trans_b, const INTEGER *m, const INTEGER *n,
            const INTEGER *k, const void *alpha, const void *a, const INTEGER *lda, const void *b,
            const INTEGER *ldb, const void *beta, void *c, const INTEGER *ldc);
void cblas_zgemm(int layout, int trans_a, int trans_b, INTEGER m, INTEGER n, INTEGER k,
                 const void *alpha, const void *a, INTEGER lda, const void *b, INTEGER ldb,
                 const void *beta, void *c, INTEGER ldc);
void squares(void);
void beyond_32_bits(void);
void beyond_the_reference(void);
#pragma GCC visibility pop

enum { ROW_MAJOR = 101, COL_MAJOR = 102, NO_TRANS = 111, CONJ_NO_TRANS = 114 };

static const double a[] = {1, 2, 3, 4}, one = 1, zero = 0;

/* Each is followed by other bits, which a read of 64 would take in. */
static const INTEGER none[] = {0, -1}, single[] = {1, -1}, two[] = {2, -1};

static void print(const double *c) {
    printf("%g %g %g %g\n", c[0], c[1], c[2], c[3]);
    fflush(stdout);
}

void squares(void) {
    double c[2][4] = {0};
    dgemm_("N", "N", two, two, two, &one, a, two, a, two, &zero, c[0], two);
    cblas_dgemm(ROW_MAJOR, NO_TRANS, NO_TRANS, 2, 2, 2, 1, a, 2, a, 2, 0, c[1], 2);
    print(c[0]);
    print(c[1]);
}

/* C has one column, so its leading dimension may be anything. The low half of this one is 0. */
void beyond_32_bits(void) {
    const INTEGER ldc = (INTEGER)(INT64_C(1) << 32);
    double c[4] = {0};
    dgemm_("N", "N", two, single, two, &one, a, two, a, two, &zero, c, &ldc);
    cblas_dgemm(COL_MAJOR, NO_TRANS, NO_TRANS, 2, 1, 2, 1, a, 2, a + 2, 2, 0, c + 2, ldc);
    print(c);
}

/* OpenBLAS takes all of these. */
void beyond_the_reference(void) {
    double c[] = {1, 2, 3, 4};
    cblas_dgemm(ROW_MAJOR, NO_TRANS, NO_TRANS, 2, 2, 0, 1, a, 0, a, 2, 2, c, 2);
    dgemm_("N", "N", two, two, none, &one, a, two, a, none, &a[2], c, two);
    cblas_dgemm(ROW_MAJOR, NO_TRANS, NO_TRANS, 2, 0, 2, 1, a, 2, a, 0, 0, c, 0);
    print(c);
    double complex x = 1 + 2 * I, y = 3 + 4 * I, alpha = 1, beta = 0, z[2] = {0};
    zgemm_("r", "N", single, single, single, &alpha, &x, single, &y, single, &beta, z, single);
    cblas_zgemm(ROW_MAJOR, NO_TRANS, CONJ_NO_TRANS, 1, 1, 1, &alpha, &x, 1, &y, 1, &beta, z + 1, 1);
    print((const double *)z);
}
