/* What a matmul must give. Written from the caller's view, sharing nothing with the kernels. */
#include "matmul.h"

#include <complex.h>
#include <math.h>

/* Element (row, column) of op(X) in one matrix of the batch. */
static gt_number element(const gt_problem *problem, const gt_host_data *data, int operand,
                         int64_t matrix, int64_t row, int64_t column) {
    const int64_t *field = problem->field;
    bool transposed = operand != MATMUL_C && field[MATMUL_TRANS_A + operand];
    int64_t i = transposed ? column : row;
    int64_t j = transposed ? row : column;
    int64_t ld = field[MATMUL_LDA + operand];
    int64_t within = field[MATMUL_LAYOUT] == MATMUL_ROW_MAJOR ? i * ld + j : j * ld + i;
    gt_number value = gt_load_number(gt_problem_dtype(problem), data->operand[operand],
                                     matrix * field[MATMUL_STRIDE_A + operand] + within);
    return operand != MATMUL_C && field[MATMUL_CONJ_A + operand] ? conj(value) : value;
}

static uint32_t wrapped(gt_number value) {
    return (uint32_t)(int32_t)value;
}

static gt_number before_activation(const gt_problem *problem, const gt_host_data *data,
                                   const int64_t at[4]) {
    bool by_rows = problem->field[MATMUL_LAYOUT] == MATMUL_ROW_MAJOR;
    int64_t row = at[by_rows ? 2 : 3];
    int64_t column = at[by_rows ? 3 : 2];
    gt_number alpha = data->scalar[MATMUL_ALPHA];
    gt_number beta = data->scalar[MATMUL_BETA];
    gt_number old = beta != 0 ? element(problem, data, MATMUL_C, at[1], row, column) : 0;
    gt_number bias =
        problem->field[MATMUL_HAS_BIAS]
            ? gt_load_number(gt_problem_dtype(problem), data->operand[MATMUL_BIAS], column)
            : 0;
    int64_t k = alpha != 0 ? problem->field[MATMUL_K] : 0;

    if (gt_problem_dtype(problem) == GT_I32) {
        uint32_t sum = 0;
        for (int64_t i = 0; i < k; i++)
            sum += wrapped(element(problem, data, MATMUL_A, at[1], row, i)) *
                   wrapped(element(problem, data, MATMUL_B, at[1], i, column));
        return (int32_t)(wrapped(alpha) * sum + wrapped(beta) * wrapped(old) + wrapped(bias));
    }
    long double complex sum = 0;
    for (int64_t i = 0; i < k; i++)
        sum += (long double complex)element(problem, data, MATMUL_A, at[1], row, i) *
               element(problem, data, MATMUL_B, at[1], i, column);
    return (gt_number)(alpha * sum + (long double complex)beta * old + bias);
}

gt_number gt_matmul_reference(const gt_problem *problem, const gt_host_data *data,
                              const int64_t at[4]) {
    return gt_activate_number(problem->field[MATMUL_ACTIVATION],
                              before_activation(problem, data, at));
}

/* Each of k additions rounds a partial sum that has grown like sqrt(k), so over random inputs the
 * error grows like k: its deviation is about k epsilon / 20, and the worst of a billion elements
 * stays under k epsilon. The factor 4 is for two such results and an alpha of 2. One lost term is
 * 0.25 on average, and rounding the inputs to tf32 costs about sqrt(k) / 10,000, which is
 * allowed only when asked for. A part of a complex sum has twice the terms. */
double gt_matmul_tolerance(const gt_problem *problem) {
    gt_dtype dtype = gt_problem_dtype(problem);
    double terms = (double)problem->field[MATMUL_K] * (gt_dtype_is_complex(dtype) ? 2 : 1);
    double rounded_inputs = problem->field[MATMUL_MATH] == GT_TF32 ? 0x1p-9 * (1 + sqrt(terms)) : 0;
    return gt_activation_tolerance(problem->field[MATMUL_ACTIVATION],
                                   4 * gt_dtype_epsilon(dtype) * (terms + 2) + rounded_inputs);
}
