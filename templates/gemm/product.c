#include "product.h"

#include "sources.h"

#define LARGEST_SLICES (INT64_C(64) << 20)

const char *const gt_math_names[] = {"strict", "tf32", "split"};

void gt_define_moduli(gt_recipe *recipe, int64_t planes) {
    int each = planes == GT_COMPLEX_PLANES ? 2 : 1;
    gt_define(recipe, "MODULI", planes / each);
    gt_define(recipe, "MODULUS_PLANES", each);
}

int64_t gt_product_blocks(const gt_product *product, int block_m, int block_n) {
    return product->batch * gt_ceil_div(product->m, block_m) * gt_ceil_div(product->n, block_n);
}

int64_t gt_product_outputs(const gt_product *product) {
    return product->batch * product->m * product->n;
}

gt_product gt_product_transposed(const gt_product *product) {
    gt_product other = *product;
    other.m = product->n;
    other.n = product->m;
    other.a = product->b;
    other.b = product->a;
    other.c.by_columns = true;
    other.c.columns_aligned = product->c.aligned;
    other.c.aligned = false;
    other.c.gaps_in_rows = !product->c.gaps_in_rows;
    other.c.epilogue.row_scales = product->c.epilogue.column_scales;
    other.c.epilogue.column_scales = product->c.epilogue.row_scales;
    gt_gate *gate = &other.c.epilogue.gate;
    if (*gate)
        *gate = *gate == GT_GATED_BY_ROW ? GT_GATED_BY_COLUMN : GT_GATED_BY_ROW;
    gt_bias *bias = &other.c.epilogue.bias;
    if (*bias)
        *bias = *bias == GT_BIAS_BY_ROW ? GT_BIAS_BY_COLUMN : GT_BIAS_BY_ROW;
    return other;
}

int gt_gemm_operand_width(gt_recipe *recipe, const gt_product *product,
                          const gt_gemm_operand *operand) {
    return gt_access_width(recipe, product->problem, operand->start, operand->aligned);
}

int gt_gemm_output_width(gt_recipe *recipe, const gt_product *product,
                         const gt_gemm_output *result) {
    return gt_access_width(recipe, product->problem, result->start, result->aligned);
}

static int add_writer(gt_recipe *recipe, const gt_product *product, const gt_gemm_output *result,
                      const char *const *sources) {
    int program = gt_add_program(recipe, product->problem, sources);
    gt_define(recipe, "WIDE_RESULTS", result->element_bytes > gt_element_bytes(product->problem));
    gt_define(recipe, "BYTE_RESULTS", result->element_bytes == 1);
    gt_define_epilogue(recipe, &result->epilogue);
    gt_define(recipe, "C_BY_COLUMNS", result->by_columns);
    gt_define(recipe, "GAPS", result->gap_count);
    gt_define(recipe, "GAPS_IN_ROWS", result->gap_count > 0 && result->gaps_in_rows);
    gt_define(recipe, "GUARD", product->guard);
    gt_define(recipe, "C_TWO_LEVELS", result->inner_batch > 0);
    gt_define(recipe, "BATCH_INVARIANT", product->is_invariant);
    return program;
}

int gt_product_add_program(gt_recipe *recipe, const gt_product *product,
                           const gt_gemm_output *result, const char *const *sources) {
    int program = add_writer(recipe, product, result, sources);
    gt_define(recipe, "TWO_LEVELS", product->inner_batch > 0);
    gt_define(recipe, "A_K_MAJOR", product->a.k_major);
    gt_define(recipe, "B_K_MAJOR", product->b.k_major);
    gt_define(recipe, "A_CONJUGATE", product->a.conjugate);
    gt_define(recipe, "B_CONJUGATE", product->b.conjugate);
    gt_define(recipe, "A_GATHERED", product->a.gathered);
    gt_define(recipe, "B_GATHERED", product->b.gathered);
    return program;
}

gt_launch *gt_product_add_launch(gt_recipe *recipe, const gt_product *product, const char *entry,
                                 int64_t groups, int items) {
    gt_launch *launch = gt_add_launch(recipe, recipe->program_count - 1, entry, groups, items);
    launch->condition = product->c.alpha.kind == GT_ARG_SCALAR ? GT_IF_ALPHA : GT_ALWAYS;
    return launch;
}

void gt_product_add_split_guard(gt_recipe *recipe, gt_product *product) {
    product->guard = GT_IF_CLEAR;
    product->flag = gt_workspace_arg(gt_add_workspace(recipe, sizeof(uint32_t)));
    GT_ARGUMENTS(gt_product_add_launch(recipe, product, "matmul_clear_flag", 1, 1), product->flag);
}

void gt_product_add_operands(gt_launch *launch, const gt_product *product) {
    const gt_gemm_operand *a = &product->a;
    const gt_gemm_operand *b = &product->b;
    GT_ARGUMENTS(launch, gt_long(product->m), gt_long(product->n), gt_long(product->k), a->start,
                 gt_long(a->ld), gt_long(a->stride), b->start, gt_long(b->ld), gt_long(b->stride));
    if (product->inner_batch)
        GT_ARGUMENTS(launch, gt_int(product->inner_batch), gt_long(a->outer_stride),
                     gt_long(b->outer_stride));
}

void gt_product_add_output(gt_launch *launch, const gt_product *product,
                           const gt_gemm_output *result) {
    GT_ARGUMENTS(launch, result->alpha, result->beta, result->start, gt_long(result->ld),
                 gt_long(result->stride));
    if (result->inner_batch)
        GT_ARGUMENTS(launch, gt_int(result->inner_batch), gt_long(result->outer_stride));
    if (result->epilogue.row_scales.scaling)
        GT_ARGUMENTS(launch, gt_operand_arg(result->epilogue.row_scales.operand));
    if (result->epilogue.column_scales.scaling)
        GT_ARGUMENTS(launch, gt_operand_arg(result->epilogue.column_scales.operand));
    if (result->epilogue.bias)
        GT_ARGUMENTS(launch, gt_operand_arg(GT_BIAS_OPERAND), gt_long(result->bias_stride));
    if (result->epilogue.has_residual)
        GT_ARGUMENTS(launch, gt_operand_arg(gt_residual_operand(product->problem)));
    for (int i = 0; i < result->gap_count; i++)
        GT_ARGUMENTS(launch, gt_int(result->gaps[i].run), gt_long(result->gaps[i].skip));
    if (product->guard)
        GT_ARGUMENTS(launch, product->flag);
}

bool gt_slices_fit(const gt_product *product, int count) {
    return gt_product_outputs(product) * count * gt_sum_bytes(product->problem) <= LARGEST_SLICES;
}

gt_gemm_output gt_product_slices(gt_recipe *recipe, const gt_product *product, int count) {
    if (count == 0 && !product->c.epilogue.gate)
        return product->c;
    int bytes = gt_sum_bytes(product->problem);
    gt_gemm_output slices = {.alpha = gt_element_value(1),
                             .beta = gt_element_value(0),
                             .element_bytes = bytes,
                             .aligned = product->n * bytes % GT_VECTOR_BYTES == 0,
                             .ld = product->n,
                             .stride = product->m * product->n,
                             .count = product->batch * gt_max(count, 1)};
    slices.start = gt_workspace_arg(gt_add_workspace(recipe, slices.count * slices.stride * bytes));
    return slices;
}

static bool are_the_same(const gt_program *a, const gt_program *b) {
    bool same = a->sources == b->sources && a->define_count == b->define_count;
    for (int i = 0; same && i < a->define_count; i++)
        same = a->defines[i].value == b->defines[i].value;
    return same;
}

/* Starts a launch of one of split_k.cl's kernels, with an item for each `width` elements of C. */
static gt_launch *add_pass_over_c(gt_recipe *recipe, const gt_product *product, const gt_caps *caps,
                                  const char *entry, int width, int64_t sums) {
    int items = (int)gt_min(128, caps->group_items);
    int program = add_writer(recipe, product, &product->c, gt_source_gemm_split_k);
    gt_define(recipe, "ITEMS", items);
    gt_define(recipe, "MANY_SUMS", sums > INT32_MAX);
    if (program > 0 && are_the_same(&recipe->programs[program - 1], &recipe->programs[program]))
        recipe->program_count--;
    int64_t m = gt_result_rows(product, &product->c);
    int64_t n = gt_result_columns(product, &product->c);
    int64_t total = product->batch * m * n;
    gt_launch *launch =
        gt_product_add_launch(recipe, product, entry, gt_ceil_div(total, items * width), items);
    GT_ARGUMENTS(launch, gt_long(m), gt_long(n), gt_long(total));
    return launch;
}

void gt_product_add_reduction(gt_recipe *recipe, const gt_product *product, const gt_caps *caps,
                              const gt_gemm_output *slices) {
    if (slices->start.kind == product->c.start.kind &&
        slices->start.value == product->c.start.value)
        return;
    /* With few elements, each gets an item of its own, so that more loads are in flight. */
    bool is_large = gt_product_outputs(product) >= 512 * caps->compute_units;
    int width = is_large ? gt_gemm_output_width(recipe, product, &product->c) : 1;
    gt_launch *launch = add_pass_over_c(recipe, product, caps, "matmul_reduce", width,
                                        slices->count * slices->stride);
    launch->is_dependent = true;
    GT_ARGUMENTS(launch, slices->start, gt_int(slices->count / product->batch), gt_int(width));
    gt_product_add_output(launch, product, &product->c);
}

gt_launch *gt_product_add_scaling(gt_recipe *recipe, const gt_product *product,
                                  const gt_caps *caps) {
    gt_launch *launch = add_pass_over_c(recipe, product, caps, "matmul_scale", 1, 0);
    launch->grid[0] = gt_min(launch->grid[0], 1 << 24); /* its items loop */
    gt_product_add_output(launch, product, &product->c);
    return launch;
}
