#include "oracle.h"

#include "host.h"
#include "os.h"
#include "threads.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Large buffers are written on several cores, since the first touch of a page takes most time. */
enum { BYTES_PER_SHARE = 8 << 20, RUN = 4096 };

static int share_count(int64_t bytes) {
    return (int)gt_max(1, gt_min(gt_min(GT_MOST_SHARES, gt_core_count()), bytes / BYTES_PER_SHARE));
}

typedef struct {
    uint16_t *memory;
    int64_t count;
    uint16_t poison;
} poisoning;

static gt_status poison_share(void *closure, int part, int parts) {
    const poisoning *job = closure;
    uint16_t pattern[RUN];
    for (int i = 0; i < RUN; i++)
        pattern[i] = job->poison;
    int64_t end = job->count * (part + 1) / parts;
    for (int64_t i = job->count * part / parts; i < end; i += RUN)
        memcpy(job->memory + i, pattern, gt_min(RUN, end - i) * sizeof *pattern);
    return GT_OK;
}

void gt_poison(void *memory, int64_t bytes, uint32_t poison) {
    gt_run_shares(poison_share, &(poisoning){memory, bytes / 2, (uint16_t)poison},
                  share_count(bytes));
}

typedef struct {
    const gt_problem *problem;
    int operand;
    void *memory;
} filling;

static double draw(const gt_fill *fill, gt_dtype dtype, uint64_t *random) {
    uint64_t bits = gt_random(random);
    if (fill->has_spikes)
        return (double)(int64_t)bits * (bits % 32 ? 0x1p-67 : 0x1p-63);
    if (!fill->has_range)
        return dtype == GT_I32 ? (int32_t)bits : (double)(int64_t)bits * 0x1p-63;
    double share = (double)(bits >> 11) * 0x1p-53;
    double width = (double)fill->most - fill->least;
    return gt_dtype_is_integer(dtype) ? fill->least + floor(share * (width + 1))
                                      : fill->least + share * width;
}

/* Each run of a row has a sequence of its own, so the values do not depend on the shares. */
static gt_status fill_share(void *closure, int part, int parts) {
    const filling *job = closure;
    const gt_operand *view = &job->problem->operand[job->operand];
    gt_dtype dtype = view->dtype;
    int reals = gt_dtype_is_complex(dtype) ? 2 : 1;
    if (reals == 2)
        dtype = dtype == GT_C64 ? GT_F32 : GT_F64;
    int64_t length = reals * view->extent[3];
    int64_t across = gt_ceil_div(length, RUN);
    int64_t runs = gt_operand_rows(view) * across;
    for (int64_t run = runs * part / parts; run < runs * (part + 1) / parts; run++) {
        int64_t at[4];
        int64_t start = reals * gt_operand_row(view, run / across, at);
        uint64_t random = gt_hash(0, (int64_t[]){job->operand, run}, 2 * sizeof run);
        for (int64_t i = run % across * RUN, end = gt_min(length, i + RUN); i < end; i++) {
            gt_store(dtype, job->memory, start + i, draw(&view->fill, dtype, &random));
        }
    }
    return GT_OK;
}

void gt_fill_operand(const gt_problem *problem, int operand, void *memory) {
    gt_run_shares(fill_share, &(filling){problem, operand, memory},
                  share_count(gt_operand_bytes(problem, operand)));
}

void gt_grade_operand(const gt_problem *problem, int operand, gt_grading grading, void *memory) {
    const gt_operand *view = &problem->operand[operand];
    int edge = gt_dtype_epsilon(view->dtype) < FLT_EPSILON ? -500 : -100;
    uint64_t random = 0;
    for (int64_t row = 0; row < gt_operand_rows(view); row++) {
        int64_t at[4];
        int64_t start = gt_operand_row(view, row, at);
        for (int64_t i = 0; i < view->extent[3]; i++) {
            int inside = (row + i) % 16 ? -(int)gt_random_between(&random, 0, 20) : 0;
            bool is_tiny = grading == GT_OUT_OF_RANGE && (row == 0 || i == 0);
            gt_number value = gt_load_number(view->dtype, memory, start + i);
            gt_store_number(view->dtype, memory, start + i,
                            value * ldexp(1, is_tiny ? edge : inside));
        }
    }
}

bool gt_is_within(gt_dtype dtype, gt_number got, gt_number expected, double tolerance) {
    tolerance += gt_storage_epsilon(dtype) * fabs((double)expected);
    return fabs(__real__(got - expected)) <= tolerance &&
           fabs(__imag__(got - expected)) <= tolerance;
}

int64_t gt_first_difference(gt_dtype dtype, const void *got, const void *expected, int64_t count,
                            double tolerance) {
    int64_t size = gt_dtype_bytes(dtype);
    for (int64_t i = 0; i < count; i++)
        if (memcmp((const char *)got + i * size, (const char *)expected + i * size, size) != 0 &&
            !gt_is_within(dtype, gt_load_number(dtype, got, i), gt_load_number(dtype, expected, i),
                          tolerance))
            return i;
    return count;
}

static gt_status check_element(const gt_problem *problem, const gt_host_data *data,
                               const void *output, int64_t index) {
    const gt_operand *view = &problem->operand[problem->output];
    int64_t at[4];
    int64_t start = gt_operand_row(view, index / view->extent[3], at);
    at[3] = index % view->extent[3];
    gt_number got = gt_load_number(view->dtype, output, start + at[3]);
    gt_number expected = problem->op->reference(problem, data, at);
    if (gt_is_within(view->dtype, got, expected, problem->op->tolerance(problem) / 2))
        return GT_OK;
    return gt_fail(GT_DEVICE_FAILED,
                   "the host's %s gives %.9g for element %" PRId64 ", but its reference gives %.9g",
                   problem->op->name, (double)got, index, (double)expected);
}

gt_status gt_compute_expected(const gt_problem *problem, const gt_host_data *data,
                              void *const *outputs, double terms) {
    int64_t count = gt_operand_elements(&problem->operand[problem->output]);
    if (count == 0)
        return GT_OK;
    gt_host_data computed = *data;
    for (int i = 0; i < problem->operand_count; i++)
        if (gt_operand_is_written(&problem->operand[i]))
            computed.operand[i] = outputs[i];
    GT_TRY(gt_compute_on_host(problem, &computed));
    if (!problem->op->reference)
        return GT_OK;

    const void *output = outputs[problem->output];
    double terms_each = 8 + problem->flops / 2 / (double)count;
    int64_t step = (int64_t)fmax(1, (double)count / fmax(16, terms / terms_each));
    uint64_t random = 0;
    for (int64_t first = 0; first < count; first += step) {
        int64_t last = gt_min(count, first + step) - 1;
        GT_TRY(check_element(problem, data, output,
                             first ? gt_random_between(&random, first, last) : 0));
    }
    return check_element(problem, data, output, count - 1);
}
