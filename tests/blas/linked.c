/* A program linked to the drop-in and no other BLAS. It has one error handler of the two. */
#include <stdio.h>

void dgemm_(const char *trans_a, const char *trans_b, const int *m, const int *n, const int *k,
            const double *alpha, const double *a, const int *lda, const double *b, const int *ldb,
            const double *beta, double *c, const int *ldc);
void cblas_dgemm(int layout, int trans_a, int trans_b, int m, int n, int k, double alpha,
                 const double *a, int lda, const double *b, int ldb, double beta, double *c,
                 int ldc);
__attribute__((visibility("default"))) void xerbla_(const char *name, const int *position,
                                                    size_t length);

enum { ROW_MAJOR = 101, NO_TRANS = 111 };

void xerbla_(const char *name, const int *position, size_t length) {
    printf("'%.*s' %d\n", (int)length, name, *position);
}

int main(int argc, char **argv) {
    (void)argv;
    double a[] = {1, 2, 3, 4}, b[] = {5, 6, 7, 8}, c[4], one = 1, zero = 0;
    int two = 2, none = 0;
    dgemm_("n", "n", &two, &two, &two, &one, b, &two, a, &two, &zero, c, &two);
    if (argc > 1) {
        dgemm_("n", "n", &none, &two, &two, &one, a, &none, b, &two, &zero, c, &two);
        cblas_dgemm(ROW_MAJOR, NO_TRANS, NO_TRANS, 2, 2, 2, 1, b, 1, a, 2, 0, c, 2);
    }
    printf("%g %g %g %g\n", c[0], c[1], c[2], c[3]);
    return 0;
}
