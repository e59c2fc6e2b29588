/* Matmul's operands in 8 and 4 bits: their rules, and the scales that come with them. */
#include "matmul.h"

#include "fp8.h"

enum { USUAL_GROUP_SIZE = 128 };

const char *const gt_format_names[] = {"same", "e4m3|float8_e4m3fn", "e5m2|float8_e5m2", "i8|int8",
                                       "i4|int4"};

/* In tests, values fill their type's range, and scales bring them back to at most 1. */
static const struct {
    gt_dtype dtype;
    float least, most;
} formats[] = {
    [GT_AS_E4M3] = {GT_E4M3, -GT_LARGEST_E4M3, GT_LARGEST_E4M3},
    [GT_AS_E5M2] = {GT_E5M2, -GT_LARGEST_E5M2, GT_LARGEST_E5M2},
    [GT_AS_I8] = {GT_I8, INT8_MIN, INT8_MAX},
    [GT_AS_I4] = {GT_U8, 0, UINT8_MAX},
};

static gt_status check_types(const gt_problem *problem) {
    const int64_t *field = problem->field;
    gt_format a = gt_matmul_format(problem, MATMUL_A);
    gt_format b = gt_matmul_format(problem, MATMUL_B);
    gt_dtype dtype = gt_problem_dtype(problem);
    char name[32];
    gt_field_text(problem, GT_FIELD_DTYPE, name);
    if (a && a != b && !(gt_format_is_fp8(a) && gt_format_is_fp8(b)))
        return gt_fail(GT_INVALID, "with a_dtype, A and B must both be i8, or each e4m3 or e5m2");
    if (b && gt_arithmetic_dtype(dtype) != GT_F32 && !(a == GT_AS_I8 && dtype == GT_I32))
        return gt_fail(GT_INVALID,
                       "dtype is %s, but with b_dtype it must be f32, f16 or bf16, or i32 if A and "
                       "B are both i8",
                       name);
    if (a && field[MATMUL_MATH] != GT_STRICT)
        return gt_fail(GT_INVALID, "math is for an A in f32, so it cannot go with a_dtype");
    if (b && field[MATMUL_N2])
        return gt_fail(GT_INVALID, "n2 cannot go with b_dtype: join the weights before quantizing");
    return GT_OK;
}

static gt_status check_scale(const gt_problem *problem, int operand) {
    gt_format format = gt_matmul_format(problem, operand);
    bool has_scale = problem->field[MATMUL_SCALE_A + operand];
    bool is_exact = gt_problem_dtype(problem) == GT_I32;
    char letter = (char)('a' + operand);
    if (has_scale && (format == GT_PLAIN || format == GT_AS_I4))
        return gt_fail(GT_INVALID, "scale_%c needs %c_dtype e4m3, e5m2 or i8", letter, letter);
    if (has_scale && is_exact)
        return gt_fail(GT_INVALID, "scale_%c needs dtype f32, f16 or bf16", letter);
    if (format == GT_AS_I8 && !has_scale && !is_exact)
        return gt_fail(GT_INVALID, "%c_dtype i8 needs scale_%c, unless dtype is i32", letter,
                       letter);
    return GT_OK;
}

static gt_status resolve_groups(gt_problem *problem) {
    int64_t *field = problem->field;
    if (gt_matmul_format(problem, MATMUL_B) != GT_AS_I4)
        return field[MATMUL_GROUP_SIZE] || field[MATMUL_ZERO_POINTS]
                   ? gt_fail(GT_INVALID, "group_size and zero_points need b_dtype i4")
                   : GT_OK;
    int64_t size = field[MATMUL_GROUP_SIZE] ? field[MATMUL_GROUP_SIZE] : USUAL_GROUP_SIZE;
    if (size != 32 && size != 64 && size != 128)
        return gt_fail(GT_INVALID, "group_size is %" PRId64 ", but must be 32, 64 or 128", size);
    if (field[MATMUL_K] % size != 0)
        return gt_fail(GT_INVALID,
                       "k is %" PRId64 ", but must be a multiple of group_size, which is %" PRId64,
                       field[MATMUL_K], size);
    if (field[MATMUL_LAYOUT] != MATMUL_ROW_MAJOR || !field[MATMUL_TRANS_B])
        return gt_fail(GT_INVALID, "b_dtype i4 needs the row layout and trans_b");
    if (field[MATMUL_BATCH] != 1 || field[MATMUL_OUTER_BATCH] != 1)
        return gt_fail(GT_INVALID, "b_dtype i4 is for one product, not for a batch");
    field[MATMUL_GROUP_SIZE] = size;
    return GT_OK;
}

gt_status gt_matmul_resolve_formats(gt_problem *problem) {
    GT_TRY(check_types(problem));
    GT_TRY(check_scale(problem, MATMUL_A));
    GT_TRY(check_scale(problem, MATMUL_B));
    return resolve_groups(problem);
}

gt_scale_operands gt_matmul_scale_operands(const gt_problem *problem) {
    const int64_t *field = problem->field;
    int next = MATMUL_BIAS + (int)field[MATMUL_HAS_BIAS];
    gt_scale_operands found = {{0}, 0};
    if (field[MATMUL_SCALE_A])
        found.scales[MATMUL_A] = next++;
    if (field[MATMUL_SCALE_B] || field[MATMUL_GROUP_SIZE])
        found.scales[MATMUL_B] = next++;
    if (field[MATMUL_ZERO_POINTS])
        found.zero_points = next;
    return found;
}

static gt_operand *add_array(gt_problem *problem, const char *name, gt_dtype dtype, int64_t rows,
                             int64_t columns) {
    gt_operand *added = &problem->operand[problem->operand_count++];
    *added = (gt_operand){.name = name,
                          .dtype = dtype,
                          .access = GT_READ,
                          .scaled_by = &problem->op->scalars[MATMUL_ALPHA],
                          .extent = {1, 1, rows, columns},
                          .stride = {0, 0, columns}};
    return added;
}

static gt_fill range(float least, float most) {
    return (gt_fill){.has_range = true, .least = least, .most = most};
}

/* `size` is what the operand's values may reach in tests, once they are scaled. */
static void describe_format(gt_problem *problem, int operand, float size) {
    const int64_t *field = problem->field;
    gt_format format = gt_matmul_format(problem, operand);
    const char *name = operand == MATMUL_A ? "scale_a" : "scale_b";
    int64_t lines = operand == MATMUL_A ? field[MATMUL_M] : gt_matmul_weights(problem);
    gt_fill fill = range(formats[format].least, formats[format].most);
    if (format == GT_AS_I4) {
        int64_t groups = field[MATMUL_K] / field[MATMUL_GROUP_SIZE];
        add_array(problem, name, gt_problem_dtype(problem), lines, groups)->fill =
            range(size / 32, size / 16);
        if (field[MATMUL_ZERO_POINTS])
            add_array(problem, "zero_points", GT_U8, lines, groups)->fill = range(0, GT_I4_LARGEST);
    } else if (field[MATMUL_SCALE_A + operand]) {
        int64_t count = field[MATMUL_SCALE_A + operand] == GT_SCALE_EACH ? lines : 1;
        float most = size / -fill.least;
        add_array(problem, name, GT_F32, 1, count)->fill = range(most / 2, most);
    } else if (format != GT_AS_I8) {
        fill = range(-size, size);
    }
    problem->operand[operand].dtype = formats[format].dtype;
    problem->operand[operand].fill = fill;
}

void gt_matmul_describe_formats(gt_problem *problem) {
    for (int operand = MATMUL_A; operand <= MATMUL_B; operand++) {
        const gt_fill *fill = &problem->operand[operand].fill;
        if (gt_matmul_format(problem, operand))
            describe_format(problem, operand, fill->has_range ? fill->most : 1);
    }
}
