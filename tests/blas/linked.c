/* A program linked to the drop-in and no other BLAS. It has one error handler of the two. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static const double a[] = {1, 2, 3, 4}, b[] = {5, 6, 7, 8}, one = 1, zero = 0;
static const int two = 2, none = 0;
static double c[4];

static void print_c(void) {
    printf("%g %g %g %g\n", c[0], c[1], c[2], c[3]);
}

static void *multiply(void *unused) {
    dgemm_("n", "n", &two, &two, &two, &one, b, &two, a, &two, &zero, c, &two);
    return unused;
}

/* The transposes take a kernel that main() has not compiled. */
static void multiply_at_exit(void) {
    dgemm_("t", "t", &two, &two, &two, &one, a, &two, b, &two, &zero, c, &two);
    print_c();
}

static void multiply_on_a_small_stack(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    if (pthread_create(&thread, &attributes, multiply, NULL) == 0)
        pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    if (!strcmp(mode, "at exit"))
        atexit(multiply_at_exit);
    if (!strcmp(mode, "small stack"))
        multiply_on_a_small_stack();
    else
        multiply(NULL);
    if (!strcmp(mode, "with errors")) {
        dgemm_("n", "n", &none, &two, &two, &one, a, &none, b, &two, &zero, c, &two);
        cblas_dgemm(ROW_MAJOR, NO_TRANS, NO_TRANS, 2, 2, 2, 1, b, 1, a, 2, 0, c, 2);
    }
    print_c();
    return 0;
}
