/* The linker puts these in the place of the functions that they wrap. */
#include "os.h"
#include "system_blas.h"
#include "transfer.h"

#include <stdlib.h>
#include <string.h>

gt_status real_move(gt_transfer *transfer, gt_direction way, const gt_problem *problem, int operand,
                    void *host) __asm__("__real_gt_transfer_move");
gt_status faulty_move(gt_transfer *transfer, gt_direction way, const gt_problem *problem,
                      int operand, void *host) __asm__("__wrap_gt_transfer_move");
gt_status real_allocate(gt_device *device, int64_t bytes,
                        gputune_buffer *buffer) __asm__("__real_gt_device_allocate");
gt_status faulty_allocate(gt_device *device, int64_t bytes,
                          gputune_buffer *buffer) __asm__("__wrap_gt_device_allocate");
void *real_aligned_alloc(size_t alignment, size_t bytes) __asm__("__real_aligned_alloc");
void *faulty_aligned_alloc(size_t alignment, size_t bytes) __asm__("__wrap_aligned_alloc");
gt_system_blas real_find_blas(const gt_blas_symbol *symbol,
                              void *caller) __asm__("__real_gt_find_system_blas");
gt_system_blas faulty_find_blas(const gt_blas_symbol *symbol,
                                void *caller) __asm__("__wrap_gt_find_system_blas");
double real_now(void) __asm__("__real_gt_now");
double faulty_now(void) __asm__("__wrap_gt_now");

static bool fault_is(const char *name) {
    const char *fault = gt_getenv("GPUTUNE_FAULT");
    return fault && !strcmp(fault, name);
}

/* It fails only after it has overwritten C. */
gt_status faulty_move(gt_transfer *transfer, gt_direction way, const gt_problem *problem,
                      int operand, void *host) {
    GT_TRY(real_move(transfer, way, problem, operand, host));
    static _Thread_local int downloads;
    if (way != GT_TO_HOST)
        return GT_OK;
    bool fails = fault_is("download") || (fault_is("even-downloads") && ++downloads % 2 == 0);
    return fails ? gt_fail(GT_IO_FAILED, "the copy broke off") : GT_OK;
}

gt_status faulty_allocate(gt_device *device, int64_t bytes, gputune_buffer *buffer) {
    bytes += fault_is("device-memory") ? device->info.caps.largest_buffer : 0;
    return real_allocate(device, bytes, buffer);
}

void *faulty_aligned_alloc(size_t alignment, size_t bytes) {
    return fault_is("host-memory") ? NULL : real_aligned_alloc(alignment, bytes);
}

/* With "slow-blas", time passes only in the system's BLAS, so that no load decides a race. */
static double made_up_seconds;
static gt_fortran_gemm *real_gemm;
static gt_fortran_syrk *real_syrk;

double faulty_now(void) {
    return fault_is("slow-blas") ? made_up_seconds : real_now();
}

static void slow_gemm(const char *trans_a, const char *trans_b, const int64_t *m, const int64_t *n,
                      const int64_t *k, const void *alpha, const void *a, const int64_t *lda,
                      const void *b, const int64_t *ldb, const void *beta, void *c,
                      const int64_t *ldc, size_t trans_a_length, size_t trans_b_length) {
    real_gemm(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, trans_a_length,
              trans_b_length);
    made_up_seconds += 0.3;
}

static void slow_syrk(const char *uplo, const char *trans, const int64_t *n, const int64_t *k,
                      const void *alpha, const void *a, const int64_t *lda, const void *beta,
                      void *c, const int64_t *ldc, size_t uplo_length, size_t trans_length) {
    real_syrk(uplo, trans, n, k, alpha, a, lda, beta, c, ldc, uplo_length, trans_length);
    made_up_seconds += 0.3;
}

gt_system_blas faulty_find_blas(const gt_blas_symbol *symbol, void *caller) {
    gt_system_blas blas = real_find_blas(symbol, caller);
    if (fault_is("slow-blas") && strstr(symbol->routine, "syrk")) {
        real_syrk = (gt_fortran_syrk *)blas.fortran_routine;
        blas.fortran_routine = (void *)slow_syrk;
    } else if (fault_is("slow-blas")) {
        real_gemm = (gt_fortran_gemm *)blas.fortran_routine;
        blas.fortran_routine = (void *)slow_gemm;
    }
    return blas;
}
