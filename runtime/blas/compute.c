#include "compute.h"

#include "api.h"
#include "host.h"
#include "host_process.h"
#include "os.h"
#include "product.h"
#include "threads.h"
#include "util.h"

#include <complex.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A panel bounds the memory that a SYRK borrows, but each sends its rows of A again. */
enum { PANEL_BYTES = 256 << 20, BYTES_PER_COPYING_THREAD = 8 << 20 };

static bool splits; /* set before the device is first used */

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

/* All of C, and on the host if `context` is NULL. */
static gt_status multiply(gputune_context *context, const gt_gemm *call) {
    gt_problem problem;
    gt_host_data data;
    GT_TRY(describe(call, &problem, &data));
    if (context && splits && gt_can_split(call->dtype)) {
        GT_TRY(gt_problem_set_text(&problem, "math", "split"));
        GT_TRY(gt_problem_resolve(&problem));
    }
    return context ? gt_compute_on_device(context, &problem, &data, NULL)
                   : gt_compute_on_host(&problem, &data);
}

static bool reads_c(const gt_gemm *call) {
    return gt_load_number(call->dtype, call->beta, 0) != 0;
}

/* A failure may come after part of C was written, so C is put back then, unless beta is 0 and its
 * old values do not count. */
static gt_status multiply_or_restore(gputune_context *context, const gt_gemm *call) {
    char *saved = NULL;
    if (reads_c(call)) {
        if (!(saved = malloc((size_t)call->m * call->n * gt_dtype_bytes(call->dtype))))
            return gt_out_of_memory();
        copy_columns(call, saved, call->m, call->c, call->ldc);
    }
    gt_status status = multiply(context, call);
    if (status != GT_OK && saved)
        copy_columns(call, call->c, call->ldc, saved, call->m);
    free(saved);
    return status;
}

/* The other triangle is the program's, and another thread may be using it. So a SYRK is computed as
 * GEMMs on panels in memory of our own, and only its own elements are copied. The panel is the
 * longest columns, which leaves a smaller SYRK:
 *
 *     L:  P . .      U:  r r P
 *         P r .          . r P
 *         P r r          . . P
 */
typedef struct {
    const gt_gemm *syrk;
    gt_range columns;
    char *memory; /* whole columns, with no gaps */
    bool is_done; /* so that copies go to C */
} panel;

static gt_status copy_share(void *closure, int part, int parts) {
    const panel *work = closure;
    const gt_gemm *syrk = work->syrk;
    int64_t bytes = gt_dtype_bytes(syrk->dtype);
    for (int64_t j = part; j < work->columns.count; j += parts) {
        int64_t column = work->columns.first + j;
        gt_range rows = gt_gemm_rows_in(syrk, column);
        char *in_c = (char *)syrk->c + (rows.first + column * syrk->ldc) * bytes;
        char *in_panel = work->memory + (rows.first + j * syrk->n) * bytes;
        memcpy(work->is_done ? in_c : in_panel, work->is_done ? in_panel : in_c,
               (size_t)(rows.count * bytes));
    }
    return GT_OK;
}

static gt_status copy_triangle(panel *work) {
    int64_t bytes = work->columns.count * work->syrk->n * gt_dtype_bytes(work->syrk->dtype);
    int64_t worth = gt_min(bytes / BYTES_PER_COPYING_THREAD, GT_MOST_SHARES);
    return gt_run_shares(copy_share, work, worth < 2 ? 1 : (int)gt_min(worth, gt_core_count()));
}

static gt_status multiply_panel(gputune_context *context, panel *work) {
    gt_gemm product = gt_gemm_block(work->syrk, (gt_range){0, work->syrk->n}, work->columns);
    product.c = work->memory;
    product.ldc = product.m;
    if (reads_c(&product))
        GT_TRY(copy_triangle(work));
    GT_TRY(multiply(context, &product));
    work->is_done = true;
    return copy_triangle(work);
}

static gt_status multiply_triangle(gputune_context *context, gt_gemm *rest) {
    int64_t column_bytes = rest->n * gt_dtype_bytes(rest->dtype);
    int64_t width = gt_min(rest->n, gt_ceil_div(PANEL_BYTES, column_bytes));
    char *memory = calloc((size_t)width, (size_t)column_bytes);
    gt_status status = memory ? GT_OK : gt_out_of_memory();
    while (status == GT_OK && rest->n > 0) {
        int64_t count = gt_min(width, rest->n);
        bool is_upper = rest->uplo == 'U';
        gt_range columns = {is_upper ? rest->n - count : 0, count};
        gt_range others = {is_upper ? 0 : count, rest->n - count};
        status = multiply_panel(context, &(panel){rest, columns, memory, false});
        if (status == GT_OK)
            *rest = gt_gemm_block(rest, others, others);
    }
    free(memory);
    return status;
}

/* After a failure, `call` is what is left. */
static gt_status compute(gputune_context *context, gt_gemm *call) {
    return call->is_syrk ? multiply_triangle(context, call) : multiply_or_restore(context, call);
}

static gt_status open_device(gputune_context **context, bool may_be_cpu) {
    const char *math = gt_getenv("GPUTUNE_BLAS_MATH");
    splits = math && !strcmp(math, "split");
    if (math && !splits && strcmp(math, "strict") != 0)
        gt_log("GPUTUNE_BLAS_MATH is '%s', not strict or split; taking strict", math);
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

gt_status gt_gemm_on_device(gt_gemm *call, bool may_be_cpu) {
    /* Drivers and compilers raise floating-point exceptions, which the program may trap or test. */
    fenv_t environment;
    feholdexcept(&environment);
    gputune_context *context = NULL;
    gt_status status = get_context(&context, may_be_cpu);
    if (status == GT_OK)
        status = compute(context, call);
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
    for (int64_t j = 0; j < call->n; j++) {
        gt_range rows = gt_gemm_rows_in(call, j);
        for (int64_t i = rows.first; i < rows.first + rows.count; i++) {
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
}

void gt_gemm_on_host(const gt_gemm *call) {
    gt_gemm rest = *call;
    if (compute(NULL, &rest) != GT_OK)
        multiply_plainly(&rest);
}
