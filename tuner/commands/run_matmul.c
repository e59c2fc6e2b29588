/* Matmul on files, with numpy.matmul's rules for vectors and for stacks of matrices. */
#include "run.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An array as a stack of matrices, after any transpose. */
typedef struct {
    int64_t count, rows, columns;
    int stack_rank;
} stack;

/* A vector is a row on the left and a column on the right. */
static stack as_stack(const gt_array *array, bool on_left, bool transposed) {
    int64_t last = array->shape[array->rank - 1];
    if (array->rank == 1)
        return (stack){1, on_left ? 1 : last, on_left ? last : 1, 0};
    int64_t other = array->shape[array->rank - 2];
    stack made = {1, transposed ? last : other, transposed ? other : last, array->rank - 2};
    for (int i = 0; i < made.stack_rank; i++)
        made.count = gt_mul(made.count, array->shape[i]);
    return made;
}

/* The length of a stack along one of the `rank` axes of the result's stack. */
static int64_t side_along(const gt_array *array, const stack *own, int rank, int axis) {
    axis -= rank - own->stack_rank;
    return axis < 0 ? 1 : array->shape[axis];
}

/* Gives the result the shape that both stacks broadcast to, if there is one. */
static bool broadcast_shapes(const gt_file_run *run, const stack *left, const stack *right,
                             gt_array *result) {
    result->rank = (int)gt_max(left->stack_rank, right->stack_rank);
    for (int axis = 0; axis < result->rank; axis++) {
        int64_t a = side_along(&run->inputs[0], left, result->rank, axis);
        int64_t b = side_along(&run->inputs[1], right, result->rank, axis);
        if (a != b && a != 1 && b != 1)
            return false;
        result->shape[axis] = a == 1 ? b : a;
    }
    return true;
}

/* A problem has one stride from matrix to matrix. A stride of 0 repeats a single matrix; any other
 * stack that is smaller than `batch` is repeated in memory. */
static gt_status broadcast(gt_file_run *run, int input, const stack *own, const gt_array *batch) {
    gt_array *array = &run->inputs[input];
    if (own->count == gt_array_count(batch))
        return GT_OK;
    if (own->count == 1)
        return gt_problem_set_text(&run->problem, input ? "stride_b" : "stride_a", "0");
    int64_t step = own->rows * own->columns;
    gt_view view = {.rank = batch->rank + 1};
    view.shape[batch->rank] = step;
    view.step[batch->rank] = 1;
    for (int axis = batch->rank - 1; axis >= 0; axis--) {
        int64_t side = side_along(array, own, batch->rank, axis);
        view.shape[axis] = batch->shape[axis];
        view.step[axis] = side == 1 ? 0 : step;
        step *= side;
    }
    return gt_array_gather(array, &view);
}

/* Sets the sizes, and gives the output's shape. */
static gt_status match_shapes(gt_file_run *run, gt_array *result) {
    const gt_array *a = &run->inputs[0];
    const gt_array *b = &run->inputs[1];
    char shapes[2][192];
    gt_array_shape_text(a, shapes[0]);
    gt_array_shape_text(b, shapes[1]);
    if (a->rank == 0 || b->rank == 0)
        return gt_fail(GT_INVALID, "A is %s and B is %s, but matmul needs matrices", shapes[0],
                       shapes[1]);
    stack left = as_stack(a, true,
                          gt_problem_field(&run->problem, "trans_a") ||
                              gt_problem_field(&run->problem, "conj_a"));
    stack right = as_stack(b, false,
                           gt_problem_field(&run->problem, "trans_b") ||
                               gt_problem_field(&run->problem, "conj_b"));
    if (left.columns != right.rows)
        return gt_fail(GT_INVALID,
                       "the shapes do not match: A is %s and B is %s, so %" PRId64
                       " columns meet %" PRId64 " rows",
                       shapes[0], shapes[1], left.columns, right.rows);
    if (!broadcast_shapes(run, &left, &right, result))
        return gt_fail(GT_INVALID, "the batch shapes do not match: A is %s and B is %s", shapes[0],
                       shapes[1]);

    int halves = gt_problem_field(&run->problem, "gated") ? 2 : 1;
    if (right.columns % halves != 0)
        return gt_fail(GT_INVALID,
                       "--gated needs two halves, but B is %s, which gives %" PRId64 " column%s",
                       shapes[1], right.columns, right.columns == 1 ? "" : "s");

    const gt_array batch = *result;
    if (a->rank > 1)
        result->shape[result->rank++] = left.rows;
    if (b->rank > 1)
        result->shape[result->rank++] = right.columns / halves;

    GT_TRY(gt_run_set_size(run, "m", left.rows));
    GT_TRY(gt_run_set_size(run, "n", right.columns / halves));
    GT_TRY(gt_run_set_size(run, "k", left.columns));
    GT_TRY(gt_run_set_size(run, "n2", 0));
    GT_TRY(gt_run_set_size(run, "batch", gt_array_count(&batch)));
    GT_TRY(gt_run_set_size(run, "outer_batch", 1));
    GT_TRY(broadcast(run, 0, &left, &batch));
    return broadcast(run, 1, &right, &batch);
}

/* Takes "2", "3j" or "1-2j". */
static bool parse_number(const char *text, gt_number *value) {
    char *end;
    *value = strtod(text, &end);
    if (end != text && (*end == '+' || *end == '-'))
        text = end;
    else if (end != text && !*end)
        return true;
    else
        *value = 0;
    __imag__ *value = strtod(text, &end);
    return end != text && (!strcmp(end, "j") || !strcmp(end, "i"));
}

static bool fits_f32(double value) {
    return !isfinite(value) || value == 0 ||
           (fabs(value) >= FLT_TRUE_MIN && fabs(value) <= FLT_MAX);
}

static gt_status read_scalar(const gt_file_run *run, const char *flag, gt_number *value) {
    const char *text = gt_flag_value(run->arguments, flag);
    if (text && !parse_number(text, value))
        return gt_fail(GT_INVALID, "--%s is '%s', but must be a number", flag, text);
    return GT_OK;
}

static gt_status check_scalar(const gt_file_run *run, const char *flag, gt_number value) {
    const char *text = gt_flag_value(run->arguments, flag);
    gt_dtype dtype = gt_problem_dtype(&run->problem);
    double real = (double)value;
    if (__imag__ value != 0 && !gt_dtype_is_complex(dtype))
        return gt_fail(GT_INVALID, "--%s is %s, but the matrices are real; add --dtype c64 or c128",
                       flag, text);
    if (dtype == GT_I32 && (real != floor(real) || real < INT32_MIN || real > INT32_MAX))
        return gt_fail(GT_INVALID, "--%s is %s, but must be a 32-bit integer for i32", flag, text);
    bool is_single = dtype != GT_F64 && dtype != GT_C128;
    if (is_single && (!fits_f32(real) || !fits_f32(__imag__ value)))
        return gt_fail(GT_INVALID,
                       "--%s is %s, which is past the range of f32; add --dtype f64 or c128", flag,
                       text);
    return GT_OK;
}

/* With --c, the output holds that file already. */
static gt_status make_output(gt_file_run *run, const gt_array *shape) {
    const char *path = gt_flag_value(run->arguments, "c");
    gt_dtype dtype = gt_run_output_dtype(run);
    GT_TRY(check_scalar(run, "alpha", run->scalars[0]));
    GT_TRY(check_scalar(run, "beta", run->scalars[1]));
    if (!path && run->scalars[1] != 0)
        return gt_fail(GT_INVALID, "--beta scales C, so it needs --c FILE");
    if (!path)
        return gt_array_create(&run->output, dtype, shape->rank, shape->shape);

    char shapes[2][192];
    if (run->output.rank != shape->rank ||
        memcmp(run->output.shape, shape->shape, shape->rank * sizeof(int64_t)) != 0)
        return gt_fail(GT_INVALID, "the shapes do not match: C is %s, but the product is %s",
                       gt_array_shape_text(&run->output, shapes[0]),
                       gt_array_shape_text(shape, shapes[1]));
    return gt_array_convert(&run->output, dtype, path);
}

/* Transposes each `rows` x `columns` matrix of the data. The array keeps its shape. */
static gt_status transpose(gt_array *array, int64_t rows, int64_t columns) {
    const gt_array old = *array;
    int64_t size = rows * columns, count = size ? gt_array_count(array) / size : 0;
    GT_TRY(gt_array_gather(array, &(gt_view){3, {count, columns, rows}, {size, 1, columns}, 0}));
    array->rank = old.rank;
    memcpy(array->shape, old.shape, sizeof old.shape);
    return GT_OK;
}

/* Files hold matrices, not layouts: --layout col chooses the kernels and changes no result. */
static gt_status compute(gt_file_run *run) {
    gt_array *arrays[] = {&run->inputs[0], &run->inputs[1], &run->output};
    gt_problem resolved = run->problem;
    bool by_columns = gt_problem_field(&run->problem, "layout");
    void *operands[GT_COUNT(arrays)];
    GT_TRY(gt_problem_resolve(&resolved));
    for (int i = 0; i < GT_COUNT(arrays); i++) {
        const int64_t *extent = resolved.operand[i].extent;
        if (by_columns)
            GT_TRY(transpose(arrays[i], extent[3], extent[2]));
        operands[i] = arrays[i]->data;
    }
    const int64_t *extent = resolved.operand[resolved.output].extent;
    if (by_columns && run->residual.data)
        GT_TRY(transpose(&run->residual, extent[3], extent[2]));
    GT_TRY(gt_run_compute(run, operands, GT_COUNT(operands)));
    return by_columns ? transpose(&run->output, extent[2], extent[3]) : GT_OK;
}

/* Reads the scalars, and any C into the output. */
static gt_status set_dtype(gt_file_run *run) {
    const char *c_path = gt_flag_value(run->arguments, "c");
    run->scalars[1] = c_path ? 1 : 0;
    GT_TRY(read_scalar(run, "alpha", &run->scalars[0]));
    GT_TRY(read_scalar(run, "beta", &run->scalars[1]));
    if (c_path)
        GT_TRY(gt_job_read(run->job, c_path, &run->output));
    return gt_run_set_dtype(run, (gt_computation){.a = &run->inputs[0],
                                                  .b = &run->inputs[1],
                                                  .c = c_path ? &run->output : NULL,
                                                  .terms = gt_problem_field(&run->problem, "k"),
                                                  .alpha = (double)run->scalars[0],
                                                  .beta = (double)run->scalars[1]});
}

gt_status gt_run_matmul(gt_file_run *run) {
    gt_array shape = {0};
    if (run->inputs[1].is_picture && !run->inputs[0].is_picture)
        GT_TRY(gt_result_file_init(&run->file, run->arguments, &run->inputs[1]));
    GT_TRY(match_shapes(run, &shape));
    GT_TRY(gt_run_read_scales(run));
    GT_TRY(set_dtype(run));
    GT_TRY(make_output(run, &shape));
    GT_TRY(gt_run_check_residual(run));
    run->bias_is_row = true;
    GT_TRY(compute(run));
    if (!run->file.source.is_picture)
        gt_result_file_guess_white(&run->file, &run->output);
    return GT_OK;
}
