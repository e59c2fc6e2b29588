/* Matmul on files, with numpy.matmul's rules for vectors and for stacks of matrices. */
#include "run.h"

#include "array_file.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An array as a stack of matrices, after any transpose. */
typedef struct {
    int64_t count, rows, columns;
    int stack_rank;
} stack;

static bool is_set(const gt_file_run *run, const char *field) {
    return run->problem.field[gt_field_index(run->problem.op, field)] != 0;
}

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

/* Sets the sizes, and gives the output's shape. A stack of one serves the whole of the other. */
static gt_status match_shapes(gt_file_run *run, gt_array *result) {
    const gt_array *a = &run->inputs[0];
    const gt_array *b = &run->inputs[1];
    char shapes[2][192];
    gt_array_shape_text(a, shapes[0]);
    gt_array_shape_text(b, shapes[1]);
    if (a->rank == 0 || b->rank == 0)
        return gt_fail(GT_INVALID, "A is %s and B is %s, but matmul needs matrices", shapes[0],
                       shapes[1]);
    stack left = as_stack(a, true, is_set(run, "trans_a") || is_set(run, "conj_a"));
    stack right = as_stack(b, false, is_set(run, "trans_b") || is_set(run, "conj_b"));
    if (left.columns != right.rows)
        return gt_fail(GT_INVALID,
                       "the shapes do not match: A is %s and B is %s, so %" PRId64
                       " columns meet %" PRId64 " rows",
                       shapes[0], shapes[1], left.columns, right.rows);
    if (left.count != 1 && right.count != 1 &&
        (a->rank != b->rank || memcmp(a->shape, b->shape, left.stack_rank * sizeof(int64_t)) != 0))
        return gt_fail(GT_INVALID, "the batch shapes do not match: A is %s and B is %s", shapes[0],
                       shapes[1]);

    const gt_array *full = left.count != 1 ? a : b;
    int own_rank = left.count != 1 ? left.stack_rank : right.stack_rank;
    result->rank = (int)gt_max(left.stack_rank, right.stack_rank);
    for (int i = 0, missing = result->rank - own_rank; i < result->rank; i++)
        result->shape[i] = i < missing ? 1 : full->shape[i - missing];
    if (a->rank > 1)
        result->shape[result->rank++] = left.rows;
    if (b->rank > 1)
        result->shape[result->rank++] = right.columns;

    GT_TRY(gt_run_set_size(run, "m", left.rows));
    GT_TRY(gt_run_set_size(run, "n", right.columns));
    GT_TRY(gt_run_set_size(run, "k", left.columns));
    GT_TRY(gt_run_set_size(run, "batch", full == a ? left.count : right.count));
    if (left.count == right.count)
        return GT_OK;
    return gt_problem_set_text(&run->problem, full == a ? "stride_b" : "stride_a", "0");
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

static gt_status read_scalar(gt_file_run *run, const char *flag, gt_number *value) {
    const char *text = gt_flag_value(run->arguments, flag);
    gt_dtype dtype = gt_problem_dtype(&run->problem);
    if (text && !parse_number(text, value))
        return gt_fail(GT_INVALID, "--%s is '%s', but must be a number", flag, text);
    double real = (double)*value;
    if (__imag__ * value != 0 && !gt_dtype_is_complex(dtype))
        return gt_fail(GT_INVALID, "--%s is %s, but the matrices are real; add --dtype c64 or c128",
                       flag, text);
    if (dtype == GT_I32 && (real != floor(real) || real < INT32_MIN || real > INT32_MAX))
        return gt_fail(GT_INVALID, "--%s is %s, but must be a 32-bit integer for i32", flag, text);
    bool is_single = dtype != GT_F64 && dtype != GT_C128;
    if (is_single && (!fits_f32(real) || !fits_f32(__imag__ * value)))
        return gt_fail(GT_INVALID,
                       "--%s is %s, which is past the range of f32; add --dtype f64 or c128", flag,
                       text);
    return GT_OK;
}

/* With --c, the output holds that file already. */
static gt_status make_output(gt_file_run *run, const gt_array *shape) {
    const char *path = gt_flag_value(run->arguments, "c");
    gt_dtype dtype = gt_problem_dtype(&run->problem);
    run->scalars[1] = path ? 1 : 0;
    GT_TRY(read_scalar(run, "alpha", &run->scalars[0]));
    GT_TRY(read_scalar(run, "beta", &run->scalars[1]));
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

/* Turns each `rows` x `columns` matrix of the data from row-major to column-major. */
static gt_status transpose(gt_array *array, gt_dtype dtype, int64_t rows, int64_t columns) {
    gt_array turned;
    GT_TRY(gt_array_create(&turned, dtype, array->rank, array->shape));
    for (int64_t i = 0, count = gt_array_count(array); i < count; i++) {
        int64_t within = i % (rows * columns);
        gt_store_number(dtype, turned.data, i - within + within % columns * rows + within / columns,
                        gt_load_number(dtype, array->data, i));
    }
    gt_array_free(array);
    *array = turned;
    return GT_OK;
}

/* Files hold matrices, not layouts: --layout col chooses the kernels and changes no result. */
static gt_status compute(gt_file_run *run) {
    gt_array *arrays[] = {&run->inputs[0], &run->inputs[1], &run->output};
    gt_problem resolved = run->problem;
    gt_dtype dtype = gt_problem_dtype(&resolved);
    bool by_columns = is_set(run, "layout");
    void *operands[GT_COUNT(arrays)];
    GT_TRY(gt_problem_resolve(&resolved));
    for (int i = 0; i < GT_COUNT(arrays); i++) {
        const int64_t *extent = resolved.operand[i].extent;
        if (by_columns)
            GT_TRY(transpose(arrays[i], dtype, extent[3], extent[2]));
        operands[i] = arrays[i]->data;
    }
    GT_TRY(gt_run_compute(run, operands, GT_COUNT(operands)));
    const int64_t *extent = resolved.operand[resolved.output].extent;
    return by_columns ? transpose(&run->output, dtype, extent[2], extent[3]) : GT_OK;
}

static gt_dtype own_dtype(const gt_array *array) {
    if (gt_array_is_complex(array))
        return array->element == GT_ELEMENT_C64 ? GT_C64 : GT_C128;
    return gt_real_dtype_or_half(array);
}

/* The smallest type that holds every value of both. */
static gt_dtype common_dtype(gt_dtype a, gt_dtype b) {
    const unsigned singles = 1U << GT_F16 | 1U << GT_F32 | 1U << GT_C64;
    bool single = singles >> a & singles >> b & 1;
    if (a == b)
        return a;
    if (gt_dtype_is_complex(a) || gt_dtype_is_complex(b))
        return single ? GT_C64 : GT_C128;
    return single ? GT_F32 : GT_F64;
}

gt_status gt_run_matmul(gt_file_run *run) {
    const char *c_path = gt_flag_value(run->arguments, "c");
    gt_dtype dtype = common_dtype(own_dtype(&run->inputs[0]), own_dtype(&run->inputs[1]));
    if (c_path) {
        GT_TRY(gt_array_read(c_path, &run->output));
        dtype = common_dtype(dtype, own_dtype(&run->output));
    }
    GT_TRY(gt_run_set_dtype(run, dtype));
    gt_array shape = {0};
    GT_TRY(match_shapes(run, &shape));
    for (int i = 0; i < 2; i++)
        GT_TRY(gt_array_convert(&run->inputs[i], gt_problem_dtype(&run->problem),
                                run->arguments->files[i]));
    GT_TRY(make_output(run, &shape));
    run->bias_is_row = true;
    return compute(run);
}
