/* What a matmul must give. Written from the caller's view, sharing nothing with the kernels. */
#include "matmul.h"

#include <complex.h>
#include <math.h>

static double i4_weight(const gt_problem *problem, const gt_host_data *data, int64_t depth,
                        int64_t column) {
    const int64_t *field = problem->field;
    gt_dtype dtype = gt_problem_dtype(problem);
    gt_scale_operands found = gt_matmul_scale_operands(problem);
    int64_t group = (column * field[MATMUL_K] + depth) / field[MATMUL_GROUP_SIZE];
    const uint8_t *line = (const uint8_t *)data->operand[MATMUL_B] + column * field[MATMUL_LDB];
    double zero = found.zero_points ? gt_load(GT_U8, data->operand[found.zero_points], group)
                                    : GT_I4_USUAL_ZERO;
    double scale = gt_load(dtype, data->operand[found.scales[MATMUL_B]], group);
    return gt_rounded(dtype, (gt_i4_code(line, depth) - zero) * scale);
}

/* Of a row of op(A), or a column of op(B). */
static double scale_of(const gt_problem *problem, const gt_host_data *data, int operand,
                       int64_t line) {
    int64_t scaling = problem->field[MATMUL_SCALE_A + operand];
    const float *scales = data->operand[gt_matmul_scale_operands(problem).scales[operand]];
    return scaling ? scales[scaling == GT_SCALE_EACH ? line : 0] : 1;
}

/* Element (row, column) of op(X) in one matrix of the batch. The residual lies as C does. */
static gt_number element(const gt_problem *problem, const gt_host_data *data, int operand,
                         int64_t matrix, int64_t row, int64_t column) {
    const int64_t *field = problem->field;
    if (gt_matmul_format(problem, operand) == GT_AS_I4)
        return i4_weight(problem, data, row, column);
    bool is_factor = operand < MATMUL_C;
    int layout = is_factor ? operand : MATMUL_C;
    bool transposed = is_factor && field[MATMUL_TRANS_A + operand];
    int array = operand;
    if (operand == MATMUL_B && field[MATMUL_N2]) {
        gt_part parts[GT_MOST_PARTS];
        int part = gt_matmul_parts(problem, parts) - 1;
        while (column < parts[part].first_line)
            part--;
        array = parts[part].operand;
        column -= parts[part].first_line;
    }
    int64_t i = transposed ? column : row;
    int64_t j = transposed ? row : column;
    int64_t ld = field[MATMUL_LDA + layout];
    int64_t within = field[MATMUL_LAYOUT] == MATMUL_ROW_MAJOR ? i * ld + j : j * ld + i;
    int64_t start = matrix / field[MATMUL_BATCH] * field[MATMUL_OUTER_STRIDE_A + layout] +
                    matrix % field[MATMUL_BATCH] * field[MATMUL_STRIDE_A + layout];
    gt_number value =
        gt_load_number(problem->operand[array].dtype, data->operand[array], start + within);
    return is_factor && field[MATMUL_CONJ_A + operand] ? conj(value) : value;
}

static uint32_t wrapped(gt_number value) {
    return (uint32_t)(int32_t)value;
}

/* alpha A B + beta `old` + bias + `residual`, at one column of op(B). */
static gt_number value_at(const gt_problem *problem, const gt_host_data *data, int64_t matrix,
                          int64_t row, int64_t column, gt_number old, gt_number residual) {
    gt_number alpha = data->scalar[MATMUL_ALPHA];
    gt_number beta = data->scalar[MATMUL_BETA];
    gt_number bias =
        problem->field[MATMUL_HAS_BIAS]
            ? gt_load_number(gt_problem_dtype(problem), data->operand[MATMUL_BIAS], column)
            : 0;
    int64_t k = alpha != 0 ? problem->field[MATMUL_K] : 0;

    if (gt_problem_dtype(problem) == GT_I32) {
        uint32_t sum = 0;
        for (int64_t i = 0; i < k; i++)
            sum += wrapped(element(problem, data, MATMUL_A, matrix, row, i)) *
                   wrapped(element(problem, data, MATMUL_B, matrix, i, column));
        return (int32_t)(wrapped(alpha) * sum + wrapped(beta) * wrapped(old) + wrapped(bias) +
                         wrapped(residual));
    }
    long double complex sum = 0;
    for (int64_t i = 0; i < k; i++)
        sum += (long double complex)element(problem, data, MATMUL_A, matrix, row, i) *
               element(problem, data, MATMUL_B, matrix, i, column);
    if (k > 0)
        sum *= scale_of(problem, data, MATMUL_A, row) * scale_of(problem, data, MATMUL_B, column);
    return (gt_number)(alpha * sum + (long double complex)beta * old + bias + residual);
}

gt_number gt_matmul_reference(const gt_problem *problem, const gt_host_data *data,
                              const int64_t at[4]) {
    const int64_t *field = problem->field;
    bool by_rows = field[MATMUL_LAYOUT] == MATMUL_ROW_MAJOR;
    int64_t matrix = at[0] * field[MATMUL_BATCH] + at[1];
    int64_t row = at[by_rows ? 2 : 3];
    int64_t column = at[by_rows ? 3 : 2];
    gt_number old =
        data->scalar[MATMUL_BETA] != 0 ? element(problem, data, MATMUL_C, matrix, row, column) : 0;
    gt_number residual =
        field[MATMUL_HAS_RESIDUAL]
            ? element(problem, data, gt_residual_operand(problem), matrix, row, column)
            : 0;
    gt_number result = gt_activate_number(
        field[MATMUL_ACTIVATION], value_at(problem, data, matrix, row, column, old, residual));
    return field[MATMUL_GATED]
               ? result * value_at(problem, data, matrix, row, field[MATMUL_N] + column, 0, 0)
               : result;
}

/* Each of k additions rounds a partial sum that has grown like sqrt(k), so over random inputs the
 * error grows like k: its deviation is about k epsilon / 20, and the worst of a billion elements
 * stays under k epsilon. The factor 4 is for two such results and an alpha of 2. One lost term is
 * 0.25 on average, and rounding the inputs to tf32 costs about sqrt(k) / 10,000, which is
 * allowed only when asked for. A part of a complex sum has twice the terms. Each scale rounds once.
 *
 * Within a step, fp8's tensor cores keep 14 bits of a sum that stays under 16. That is as coarse
 * for each term as tf32 is.
 *
 * Tensor cores truncate once in 16 terms, by half an epsilon of a sum that stays under 2 sqrt(k).
 * Only an f32 result of halves shows that. A gated result has each half's error, times the other
 * half. */
double gt_matmul_tolerance(const gt_problem *problem) {
    const int64_t *field = problem->field;
    gt_dtype dtype = gt_problem_dtype(problem);
    double terms = (double)field[MATMUL_K] * (gt_dtype_is_complex(dtype) ? 2 : 1);
    bool is_coarse =
        field[MATMUL_MATH] == GT_TF32 || gt_format_is_fp8(gt_matmul_format(problem, MATMUL_A));
    double rounded_inputs = is_coarse ? 0x1p-9 * (1 + sqrt(terms)) : 0;
    double truncations = field[MATMUL_OUT_DTYPE] == MATMUL_OUT_F32 ? terms * sqrt(terms) / 8 : 0;
    double roundings = 4 * (terms + 2) + 4 * (double)field[MATMUL_HAS_RESIDUAL] +
                       4 * (field[MATMUL_SCALE_A] > 0) + 4 * (field[MATMUL_SCALE_B] > 0);
    double of_sum = gt_dtype_epsilon(dtype) * (roundings + truncations) + rounded_inputs;
    double activated = gt_activation_tolerance(field[MATMUL_ACTIVATION], of_sum);
    double largest = 4 + 4 * sqrt(fmin(terms, MATMUL_GATED_TEST_TERMS));
    return field[MATMUL_GATED] ? (activated + of_sum) * largest : activated;
}
