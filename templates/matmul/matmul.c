/* The matmul op: its fields, their rules, and its table of variants. */
#include "matmul.h"

#include "loops.h"

#include <math.h>

extern const gt_variant gt_matmul_modular, gt_matmul_halves, gt_matmul_batched, gt_matmul_direct,
    gt_matmul_hopper, gt_matmul_mma, gt_matmul_tiled, gt_matmul_cpu, gt_matmul_per_row,
    gt_matmul_per_element;

static const gt_variant *const variants[] = {
    &gt_matmul_modular, &gt_matmul_halves,      &gt_matmul_batched, &gt_matmul_direct,
    &gt_matmul_hopper,  &gt_matmul_mma,         &gt_matmul_tiled,   &gt_matmul_cpu,
    &gt_matmul_per_row, &gt_matmul_per_element,
};

/* `batched` and `direct` are for where a block would be mostly padding, of which tensor cores have
 * more to spare. `hopper` takes longer to start than a short, thin product is worth, unless
 * it has a thin block for it. `modular` and `halves` make several passes over each matrix, which
 * only a long product in every direction pays for. In f32, `halves` also needs sums
 * that are long enough for two planes. */
static bool is_poor_guess(const gt_problem *problem, const gt_caps *caps,
                          const gt_variant *variant) {
    const int64_t *field = problem->field;
    gt_dtype dtype = gt_problem_dtype(problem);
    bool has_tensor_cores =
        caps->arch >= 80 && dtype != GT_C64 && (dtype != GT_F32 || field[MATMUL_MATH] == GT_TF32);
    int64_t narrow = gt_min(field[MATMUL_M], field[MATMUL_N]);
    int64_t wide = gt_max(field[MATMUL_M], field[MATMUL_N]);
    bool is_thin = narrow <= (has_tensor_cores ? 4 : 16);
    bool is_small = wide <= 24;
    bool pads_blocks = !has_tensor_cores && !is_thin && wide <= 128 && (narrow | wide) % 64 != 0;
    if (variant == &gt_matmul_modular)
        return gt_min(narrow, field[MATMUL_K]) < (dtype == GT_C128 ? 2048 : 4096);
    if (variant == &gt_matmul_halves)
        return gt_min(narrow, field[MATMUL_K]) < (dtype == GT_F32 ? 2048 : 1024);
    if (variant == &gt_matmul_batched)
        return gt_mul(field[MATMUL_BATCH], field[MATMUL_OUTER_BATCH]) < 2 * caps->compute_units ||
               !(is_small || pads_blocks);
    /* There `hopper` has no rival, and `direct` cannot share out k. */
    if (field[MATMUL_BATCH_INVARIANT])
        return variant == &gt_matmul_direct && !is_small;
    gt_product product = gt_matmul_product(problem);
    if (gt_hopper_streams(&product, caps) || gt_hopper_reads_in_place(&product, caps))
        return variant == &gt_matmul_direct;
    if (variant == &gt_matmul_hopper)
        return (narrow <= 16 && problem->bytes < 3e7) || gt_hopper_wastes_doubles(&product, caps);
    return variant == &gt_matmul_direct && !is_thin && !is_small;
}

/* `hopper`'s model of its time beats any extrapolation. Only `direct` outruns it, on one row and
 * weights so few that `hopper`'s slower start counts. */
static bool trusts_guess(const gt_problem *problem, const gt_variant *guessed,
                         const gt_variant *other) {
    gt_product product = gt_matmul_product(problem);
    return guessed == &gt_matmul_hopper && gt_hopper_guesses_well(&product) &&
           !(other == &gt_matmul_direct && product.m == 1 && problem->bytes < 2e7);
}

static bool ignores_split(const gt_problem *problem, const gt_variant *variant, gt_problem *plain) {
    bool has_planes = variant == &gt_matmul_hopper || variant == &gt_matmul_mma;
    if (problem->field[MATMUL_MATH] != GT_SPLIT || variant == &gt_matmul_modular ||
        variant == &gt_matmul_halves || (has_planes && gt_problem_dtype(problem) == GT_F32))
        return false;
    *plain = *problem;
    plain->field[MATMUL_MATH] = GT_STRICT;
    return gt_problem_resolve(plain) == GT_OK;
}

/* A layer's tokens are the lines of C. They must be an input's lines too, or its alignment would
 * depend on their number. */
static gt_ladder ladder(const gt_problem *problem) {
    bool by_columns = problem->field[MATMUL_LAYOUT] == MATMUL_COL_MAJOR;
    if (problem->field[by_columns ? MATMUL_TRANS_B : MATMUL_TRANS_A])
        return (gt_ladder){.field = -1};
    return (gt_ladder){by_columns ? MATMUL_N : MATMUL_M, .step = 16, .ample = 16384,
                       .sizes_needed = 2};
}

static const char *const layouts[] = {"row", "col"};
static const char *const out_dtypes[] = {"same", "f32|float32|float"};
static const char *const a_scalings[] = {"none", "tensor", "row"};
static const char *const b_scalings[] = {"none", "tensor", "column"};

#define SIZE(name, initial, help)                                                                  \
    { name, GT_SIZE, initial, 0, GT_LARGEST_SIZE, NULL, help }
#define PART(name, help)                                                                           \
    { name, GT_OPTION, 0, 0, GT_LARGEST_SIZE, NULL, help }
#define STRIDE(name, least, help)                                                                  \
    { name, GT_STRIDE, GT_UNSET, least, GT_LARGEST_SIZE, NULL, help }

static const gt_field fields[] = {
    GT_COMMON_FIELDS,
    [MATMUL_M] = SIZE("m", GT_UNSET, "rows of C"),
    [MATMUL_N] = SIZE("n", GT_UNSET, "columns of C"),
    [MATMUL_K] = SIZE("k", GT_UNSET, "terms in each sum"),
    [MATMUL_N2] = PART("n2", "columns of op(B) that are in a second array, after B's own"),
    [MATMUL_N3] = PART("n3", "columns of op(B) that are in a third array, after those"),
    [MATMUL_BATCH] = SIZE("batch", 1, "number of products"),
    [MATMUL_OUTER_BATCH] = SIZE("outer_batch", 1, "number of such batches, an outer stride apart"),
    [MATMUL_LAYOUT] = {"layout", GT_OPTION, MATMUL_ROW_MAJOR, 0, 1, layouts, "storage order"},
    [MATMUL_TRANS_A] = {"trans_a", GT_SWITCH, 0, 0, 1, NULL, "A is stored transposed"},
    [MATMUL_TRANS_B] = {"trans_b", GT_SWITCH, 0, 0, 1, NULL, "B is stored transposed"},
    [MATMUL_CONJ_A] = {"conj_a", GT_SWITCH, 0, 0, 1, NULL, "A is stored transposed and conjugated"},
    [MATMUL_CONJ_B] = {"conj_b", GT_SWITCH, 0, 0, 1, NULL, "B is stored transposed and conjugated"},
    [MATMUL_MATH] = {"math", GT_OPTION, GT_STRICT, 0, GT_SPLIT, gt_math_names,
                     "narrower tensor cores: f32 rounded to 11 bits, or f32 and wider in pieces"},
    [MATMUL_HAS_BIAS] = GT_BIAS_FIELD("add a value for each column of C"),
    [MATMUL_ACTIVATION] = GT_ACTIVATION_FIELD,
    [MATMUL_HAS_RESIDUAL] = GT_RESIDUAL_FIELD,
    [MATMUL_GATED] = {"gated", GT_SWITCH, 0, 0, 1, NULL,
                      "B has 2n columns, and C is activation(first n) * (last n)"},
    [MATMUL_OUT_DTYPE] = {"out_dtype", GT_EPILOGUE, MATMUL_SAME_TYPE, 0, 1, out_dtypes,
                          "f32 gives f16 or bf16 inputs an f32 C"},
    [MATMUL_BATCH_INVARIANT] = {"batch_invariant", GT_SWITCH, 0, 0, 1, NULL,
                                "a row's bits do not depend on m, the batch or tuning"},
    [MATMUL_A_DTYPE] = {"a_dtype", GT_OPTION, GT_PLAIN, 0, GT_AS_I8, gt_format_names,
                        "A's own type; dtype is then C's"},
    [MATMUL_B_DTYPE] = {"b_dtype", GT_OPTION, GT_PLAIN, 0, GT_AS_I4, gt_format_names,
                        "B's own type"},
    [MATMUL_SCALE_A] = {"scale_a", GT_EPILOGUE, GT_NO_SCALE, 0, GT_SCALE_EACH, a_scalings,
                        "an 8-bit A has one f32 scale, or one for each row of C"},
    [MATMUL_SCALE_B] = {"scale_b", GT_EPILOGUE, GT_NO_SCALE, 0, GT_SCALE_EACH, b_scalings,
                        "an 8-bit B has one f32 scale, or one for each column"},
    [MATMUL_GROUP_SIZE] = {"group_size", GT_OPTION, 0, 0, 128, NULL,
                           "i4 weights along k that share a scale: 32, 64, or by default 128"},
    [MATMUL_ZERO_POINTS] = {"zero_points", GT_SWITCH, 0, 0, 1, NULL,
                            "each group of i4 has its own zero point, in place of 8"},
    [MATMUL_LDA] = STRIDE("lda", 1, "leading dimension of A"),
    [MATMUL_LDB] = STRIDE("ldb", 1, "leading dimension of B"),
    [MATMUL_LDC] = STRIDE("ldc", 1, "leading dimension of C"),
    [MATMUL_STRIDE_A] = STRIDE("stride_a", 0, "elements from one A to the next; 0 shares one"),
    [MATMUL_STRIDE_B] = STRIDE("stride_b", 0, "elements from one B to the next; 0 shares one"),
    [MATMUL_STRIDE_C] = STRIDE("stride_c", 0, "elements from one C to the next"),
    [MATMUL_OUTER_STRIDE_A] =
        STRIDE("outer_stride_a", 0, "elements from one batch of A to the next; 0 shares one"),
    [MATMUL_OUTER_STRIDE_B] =
        STRIDE("outer_stride_b", 0, "elements from one batch of B to the next; 0 shares one"),
    [MATMUL_OUTER_STRIDE_C] =
        STRIDE("outer_stride_c", 0, "elements from one batch of C to the next"),
};

/* C = alpha A B + beta C. */
static const gt_scalar scalars[] = {
    [MATMUL_ALPHA] = {.name = "alpha", .initial = 1},
    [MATMUL_BETA] = {.name = "beta", .initial = 0},
};

static gt_status set_size(gt_problem *problem, const char *text) {
    int64_t sizes[3];
    int count = gt_parse_ints(text, 'x', sizes, 3);
    if (count != 1 && count != 3)
        return gt_fail(GT_INVALID, "size is '%s', but matmul takes MxNxK or N in whole numbers",
                       text);
    for (int i = 0; i < 3; i++)
        if (gt_problem_set(problem, MATMUL_M + i, sizes[count == 1 ? 0 : i]) != GT_OK)
            return gt_fail(GT_INVALID, "size %s: %s", text, gt_message());
    return GT_OK;
}

static const gt_shorthand shorthands[] = {{"size", set_size, "MxNxK, or N for a cube"}, {0}};

void gt_matmul_stored_shape(const gt_problem *problem, int operand, int64_t *lines,
                            int64_t *length) {
    const int64_t *field = problem->field;
    int64_t rows = operand == MATMUL_B ? field[MATMUL_K] : field[MATMUL_M];
    int64_t columns = operand == MATMUL_A   ? field[MATMUL_K]
                      : operand == MATMUL_B ? gt_matmul_weights(problem)
                                            : field[MATMUL_N];
    bool transposed = operand != MATMUL_C && field[MATMUL_TRANS_A + operand];
    bool by_columns = transposed != (field[MATMUL_LAYOUT] == MATMUL_COL_MAJOR);
    *lines = by_columns ? columns : rows;
    *length = by_columns ? rows : columns;
    if (gt_matmul_format(problem, operand) == GT_AS_I4)
        *length /= 2;
}

static gt_status describe_operand(gt_problem *problem, int operand) {
    static const char *const names[] = {"A", "B", "C"};
    int64_t *ld = &problem->field[MATMUL_LDA + operand];
    int64_t *stride = &problem->field[MATMUL_STRIDE_A + operand];
    int64_t lines;
    int64_t length;
    gt_matmul_stored_shape(problem, operand, &lines, &length);
    if (*ld == GT_UNSET)
        *ld = gt_max(1, length);
    if (*ld < length)
        return gt_fail(GT_INVALID, "%s is %" PRId64 ", but must be at least %" PRId64,
                       fields[MATMUL_LDA + operand].name, *ld, length);
    if (*stride == GT_UNSET)
        *stride = gt_max(1, gt_mul(lines, *ld));
    int64_t batch = problem->field[MATMUL_BATCH];
    if (*stride == 0 && operand != MATMUL_C)
        batch = gt_min(batch, 1);
    int64_t *outer_stride = &problem->field[MATMUL_OUTER_STRIDE_A + operand];
    if (*outer_stride == GT_UNSET)
        *outer_stride =
            gt_min(GT_LARGEST_SIZE, gt_max(1, gt_max(gt_mul(batch, *stride), gt_mul(lines, *ld))));
    int64_t outer_batch = problem->field[MATMUL_OUTER_BATCH];
    if (*outer_stride == 0 && operand != MATMUL_C)
        outer_batch = gt_min(outer_batch, 1);
    bool is_wide = operand == MATMUL_C && problem->field[MATMUL_OUT_DTYPE] == MATMUL_OUT_F32;
    problem->operand[operand] =
        (gt_operand){.name = names[operand],
                     .dtype = is_wide ? GT_F32 : gt_problem_dtype(problem),
                     .access = operand == MATMUL_C ? GT_READ_WRITE : GT_READ,
                     .scaled_by = &scalars[operand == MATMUL_C ? MATMUL_BETA : MATMUL_ALPHA],
                     .extent = {outer_batch, batch, lines, length},
                     .stride = {outer_batch > 1 ? *outer_stride : 0, *stride, *ld}};
    return GT_OK;
}

/* Of the axes from `first` on. Each must step over all those with shorter strides, so matrices may
 * follow each other, or stand side by side within the leading dimension. */
static bool matrices_overlap(const gt_operand *view, int first) {
    for (int axis = first; axis < 3 && gt_operand_elements(view) > 0; axis++) {
        int64_t span = view->extent[3];
        for (int other = first; other < 3; other++)
            if (other != axis && view->stride[other] <= view->stride[axis])
                span = gt_add(span, gt_mul(view->extent[other] - 1, view->stride[other]));
        if (view->extent[axis] > 1 && view->stride[axis] < span)
            return true;
    }
    return false;
}

static gt_status check_overlap(const gt_problem *problem) {
    const gt_operand *c = &problem->operand[MATMUL_C];
    int field = matrices_overlap(c, 1) ? MATMUL_STRIDE_C : MATMUL_OUTER_STRIDE_C;
    if (matrices_overlap(c, 0))
        return gt_fail(GT_INVALID, "%s is %" PRId64 ", so the matrices of C would overlap",
                       fields[field].name, problem->field[field]);
    return GT_OK;
}

static gt_status resolve_epilogue(gt_problem *problem) {
    int64_t *field = problem->field;
    gt_dtype dtype = gt_problem_dtype(problem);
    char name[32];
    gt_field_text(problem, GT_FIELD_DTYPE, name);
    if (dtype == GT_F32)
        field[MATMUL_OUT_DTYPE] = MATMUL_SAME_TYPE;
    if (field[MATMUL_OUT_DTYPE] == MATMUL_OUT_F32 && !gt_dtype_is_half(dtype))
        return gt_fail(GT_INVALID, "out_dtype f32 is for f16 and bf16, but dtype is %s", name);
    if (field[MATMUL_GATED] && !gt_is_real_float(dtype))
        return gt_fail(GT_INVALID, "gated is for real floating-point types, but dtype is %s", name);
    if (dtype == GT_I32) /* its sums are exact */
        field[MATMUL_BATCH_INVARIANT] = 0;
    if (field[MATMUL_BATCH_INVARIANT] && !gt_is_real_float(dtype))
        return gt_fail(GT_INVALID, "batch_invariant is for real types, but dtype is %s", name);
    return gt_activation_check(field[MATMUL_ACTIVATION], dtype);
}

static gt_status check_parts(const gt_problem *problem) {
    const int64_t *field = problem->field;
    if (!field[MATMUL_N2])
        return field[MATMUL_N3] ? gt_fail(GT_INVALID, "n3 needs n2") : GT_OK;
    if (field[MATMUL_LAYOUT] != MATMUL_ROW_MAJOR || !field[MATMUL_TRANS_B])
        return gt_fail(GT_INVALID, "n2 needs the row layout and trans_b");
    if (field[MATMUL_BATCH] != 1 || field[MATMUL_OUTER_BATCH] != 1)
        return gt_fail(GT_INVALID, "n2 is for one product, not for a batch");
    if (field[MATMUL_GATED] && (field[MATMUL_N2] != field[MATMUL_N] || field[MATMUL_N3]))
        return gt_fail(GT_INVALID, "the parts of a gated B are its halves, so n2 must be n");
    if (field[MATMUL_N2] + field[MATMUL_N3] >= gt_matmul_weights(problem))
        return gt_fail(GT_INVALID,
                       "n2 and n3 come to %" PRId64 ", which leaves B none of the %" PRId64
                       " columns",
                       field[MATMUL_N2] + field[MATMUL_N3], field[MATMUL_N]);
    return GT_OK;
}

/* So far B has all the columns. */
static void describe_parts(gt_problem *problem) {
    static const char *const names[] = {"B", "B2", "B3"};
    gt_part parts[GT_MOST_PARTS];
    int count = gt_matmul_parts(problem, parts);
    for (int i = 0; i < count && i < GT_COUNT(names); i++) {
        gt_operand *part = &problem->operand[parts[i].operand];
        *part = problem->operand[MATMUL_B];
        part->name = names[i];
        part->extent[2] = parts[i].lines;
    }
    problem->operand_count += count - 1;
}

static void shrink_test_weights(gt_problem *problem) {
    int64_t k = problem->field[MATMUL_K];
    if (k <= MATMUL_GATED_TEST_TERMS)
        return;
    float most = sqrtf(MATMUL_GATED_TEST_TERMS / (float)k);
    problem->operand[MATMUL_B].fill = (gt_fill){.has_range = true, .least = -most, .most = most};
}

static gt_status resolve(gt_problem *problem) {
    int64_t *field = problem->field;
    bool is_complex = gt_dtype_is_complex(gt_problem_dtype(problem));
    if (field[MATMUL_MATH] == GT_TF32 && gt_problem_dtype(problem) != GT_F32)
        return gt_fail(GT_INVALID, "math tf32 is only for f32");
    if (field[MATMUL_MATH] == GT_SPLIT && !gt_can_split(gt_problem_dtype(problem)))
        return gt_fail(GT_INVALID, "math split is only for f32, f64, c64 and c128");
    GT_TRY(resolve_epilogue(problem));
    for (int operand = MATMUL_A; operand <= MATMUL_B; operand++) {
        field[MATMUL_TRANS_A + operand] |= field[MATMUL_CONJ_A + operand];
        field[MATMUL_CONJ_A + operand] &= is_complex;
    }
    GT_TRY(check_parts(problem));
    GT_TRY(gt_matmul_resolve_formats(problem));
    for (int operand = MATMUL_A; operand <= MATMUL_C; operand++)
        GT_TRY(describe_operand(problem, operand));
    GT_TRY(check_overlap(problem));
    problem->operand_count = 3;
    if (field[MATMUL_HAS_BIAS])
        gt_problem_add_bias(problem, gt_matmul_weights(problem));
    if (field[MATMUL_GATED])
        shrink_test_weights(problem);
    problem->operand[MATMUL_A].fill.is_guarded = field[MATMUL_MATH] == GT_SPLIT;
    if (field[MATMUL_N2])
        describe_parts(problem);
    gt_matmul_describe_formats(problem);
    if (field[MATMUL_HAS_RESIDUAL])
        gt_problem_add_residual(problem);
    problem->flops = (is_complex            ? 8.0
                      : field[MATMUL_GATED] ? 4.0
                                            : 2.0) *
                     (double)gt_operand_elements(&problem->operand[MATMUL_C]) *
                     (double)field[MATMUL_K];
    return GT_OK;
}

static gt_conditions conditions(const gt_problem *problem, const gt_variant *variant) {
    gt_product product = gt_matmul_product(problem);
    return gt_loop_conditions(variant, &product);
}

const gt_op gt_matmul = {
    .name = "matmul",
    .fields = fields,
    .field_count = MATMUL_FIELD_COUNT,
    .shorthands = shorthands,
    .variants = variants,
    .variant_count = GT_COUNT(variants),
    .is_poor_guess = is_poor_guess,
    .trusts_guess = trusts_guess,
    .ignores_option = ignores_split,
    .conditions = conditions,
    .ladder = ladder,
    .scalars = scalars,
    .scalar_count = GT_COUNT(scalars),
    .resolve = resolve,
    .finish_recipe = gt_matmul_finish_recipe,
    .reference = gt_matmul_reference,
    .tolerance = gt_matmul_tolerance,
    .compute_on_host = gt_matmul_on_host,
    .default_size = gt_matmul_default_size,
    .shrink = gt_matmul_shrink,
    .make_ragged = gt_matmul_make_ragged,
    .randomize = gt_matmul_randomize,
};
