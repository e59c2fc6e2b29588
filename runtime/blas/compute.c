#include "compute.h"

#include "api.h"
#include "host.h"
#include "host_process.h"

#include <complex.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gputune_transpose transpose_of(char letter) {
    return letter == 'N' ? GPUTUNE_NO_TRANS : letter == 'T' ? GPUTUNE_TRANS : GPUTUNE_CONJ_TRANS;
}

static gt_status describe(const gt_gemm *call, gt_problem *problem, gt_host_data *data) {
    gputune_transpose trans_a = transpose_of(call->trans_a);
    gputune_transpose trans_b = transpose_of(call->trans_b);
    gt_api_gemm gemm = {call->dtype, GPUTUNE_COL_MAJOR, trans_a,     trans_b,
                        call->m,     call->n,           call->k,     call->lda,
                        call->ldb,   call->ldc,         call->alpha, call->beta};
    *data = (gt_host_data){.operand = {(void *)call->a, (void *)call->b, call->c}};
    return gt_api_describe_gemm(&gemm, problem, data->scalar);
}

static void copy_columns(const gt_gemm *call, char *to, int64_t to_ld, const char *from,
                         int64_t from_ld) {
    size_t bytes = gt_dtype_bytes(call->dtype);
    for (size_t j = 0; j < (size_t)call->n; j++)
        memcpy(to + j * to_ld * bytes, from + j * from_ld * bytes, call->m * bytes);
}

/* On the host if `context` is NULL. A failure may come after part of C was written, so C is put
 * back then, unless beta is 0 and its old values do not count. */
static gt_status compute_or_restore(gputune_context *context, const gt_gemm *call) {
    gt_problem problem;
    gt_host_data data;
    GT_TRY(describe(call, &problem, &data));
    char *saved = NULL;
    if (data.scalar[1] != 0) {
        if (!(saved = malloc((size_t)call->m * call->n * gt_dtype_bytes(call->dtype))))
            return gt_out_of_memory();
        copy_columns(call, saved, call->m, call->c, call->ldc);
    }
    gt_status status = context ? gt_compute_on_device(context, &problem, &data, NULL)
                               : gt_compute_on_host(&problem, &data);
    if (status != GT_OK && saved)
        copy_columns(call, call->c, call->ldc, saved, call->m);
    free(saved);
    return status;
}

static gt_status open_device(gputune_context **context, bool may_be_cpu) {
    gt_device_info info;
    GT_TRY(gt_device_find(NULL, &info));
    if (info.caps.is_cpu && !may_be_cpu)
        return gt_fail(GT_NO_DEVICE, "the device is not a GPU");
    gt_paths paths;
    gt_paths_init(&paths);
    return gt_context_open(context, &info, &paths);
}

/* One attempt serves the whole process. The context is never closed, since other threads and exit
 * handlers may still multiply. */
static gt_status get_context(gputune_context **context, bool may_be_cpu) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static gputune_context *opened;
    static char failure[GT_MESSAGE_SIZE];
    if (gt_was_forked())
        return gt_fail(GT_UNSUPPORTED, "this process is a fork");
    GT_TRY(gt_check_not_exiting());
    pthread_mutex_lock(&lock);
    if (!opened && !*failure && open_device(&opened, may_be_cpu) != GT_OK)
        snprintf(failure, sizeof failure, "%s", gt_message());
    *context = opened;
    pthread_mutex_unlock(&lock);
    return *context ? GT_OK : gt_fail(GT_NO_DEVICE, "%s", failure);
}

/* From the start, since the program may use a driver by itself before it forks. */
__attribute__((constructor)) static void watch_forks(void) {
    gt_watch_forks();
}

gt_status gt_gemm_on_device(const gt_gemm *call, bool may_be_cpu) {
    /* Drivers and compilers raise floating-point exceptions, which the program may trap or test. */
    fenv_t environment;
    feholdexcept(&environment);
    gputune_context *context = NULL;
    gt_status status = get_context(&context, may_be_cpu);
    if (status == GT_OK)
        status = compute_or_restore(context, call);
    fesetenv(&environment);
    return status;
}

static gt_number element(const gt_gemm *call, const void *matrix, char trans, int64_t ld,
                         int64_t row, int64_t column) {
    gt_number value =
        gt_load_number(call->dtype, matrix, trans == 'N' ? row + column * ld : column + row * ld);
    return trans == 'C' ? conj(value) : value;
}

/* Slow, but it needs no memory. */
static void multiply_plainly(const gt_gemm *call) {
    gt_number alpha = gt_load_number(call->dtype, call->alpha, 0);
    gt_number beta = gt_load_number(call->dtype, call->beta, 0);
    for (int64_t j = 0; j < call->n; j++)
        for (int64_t i = 0; i < call->m; i++) {
            gt_number sum = 0;
            for (int64_t l = 0; alpha != 0 && l < call->k; l++)
                sum += element(call, call->a, call->trans_a, call->lda, i, l) *
                       element(call, call->b, call->trans_b, call->ldb, l, j);
            gt_number old = beta != 0 ? element(call, call->c, 'N', call->ldc, i, j) : 0;
            gt_store_number(call->dtype, call->c, i + j * call->ldc,
                            gt_dtype_is_complex(call->dtype)
                                ? alpha * sum + beta * old
                                : creal(alpha) * creal(sum) + creal(beta) * creal(old));
        }
}

void gt_gemm_on_host(const gt_gemm *call) {
    if (compute_or_restore(NULL, call) != GT_OK)
        multiply_plainly(call);
}
