#include "oracle.h"

#include "host.h"

#include <math.h>
#include <string.h>

void gt_poison(void *memory, int64_t bytes, uint32_t poison) {
    for (int64_t done = 0; done < bytes; done += 2)
        memcpy((char *)memory + done, &poison, 2);
}

void gt_fill_operand(const gt_problem *problem, int operand, void *memory) {
    const gt_view *view = &problem->operand[operand];
    gt_dtype dtype = gt_problem_dtype(problem);
    int parts = gt_dtype_is_complex(dtype) ? 2 : 1;
    if (parts == 2)
        dtype = dtype == GT_C64 ? GT_F32 : GT_F64;
    uint64_t random = gt_hash(0, &operand, sizeof operand);
    for (int64_t row = 0, rows = gt_view_rows(view); row < rows; row++) {
        int64_t at[4];
        int64_t start = parts * gt_view_row(view, row, at);
        for (int64_t i = 0; i < parts * view->extent[3]; i++) {
            int64_t bits = (int64_t)gt_random(&random);
            gt_store(dtype, memory, start + i,
                     dtype == GT_I32 ? (int32_t)bits : (double)bits * 0x1p-63);
        }
    }
}

bool gt_is_within(gt_dtype dtype, gt_number got, gt_number expected, double tolerance) {
    tolerance += gt_storage_epsilon(dtype) * fabs((double)expected);
    return fabs(__real__(got - expected)) <= tolerance &&
           fabs(__imag__(got - expected)) <= tolerance;
}

static gt_status check_element(const gt_problem *problem, const gt_host_data *data,
                               const void *output, int64_t index) {
    const gt_view *view = &problem->operand[problem->output];
    int64_t at[4];
    int64_t start = gt_view_row(view, index / view->extent[3], at);
    at[3] = index % view->extent[3];
    gt_number got = gt_load_number(gt_problem_dtype(problem), output, start + at[3]);
    gt_number expected = problem->op->reference(problem, data, at);
    if (gt_is_within(gt_problem_dtype(problem), got, expected, problem->op->tolerance(problem) / 2))
        return GT_OK;
    return gt_fail(GT_DEVICE_FAILED,
                   "the host's %s gives %.9g for element %" PRId64 ", but its reference gives %.9g",
                   problem->op->name, (double)got, index, (double)expected);
}

gt_status gt_compute_expected(const gt_problem *problem, const gt_host_data *data, void *output,
                              double terms) {
    int64_t count = gt_view_count(&problem->operand[problem->output]);
    if (count == 0)
        return GT_OK;
    gt_host_data computed = *data;
    computed.operand[problem->output] = output;
    GT_TRY(gt_compute_on_host(problem, &computed));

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
