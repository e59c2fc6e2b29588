/* Matmul on the host: blocked for the caches, with packed operands and a register tile. Narrow
 * types are widened as they are packed, and a complex product is four real ones. */
#include "matmul.h"

#include "fp8.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS = 6, COLUMNS = 256, DEPTH = 256, BLOCK_ROWS = 32 * ROWS };
enum { PART_BYTES = sizeof(double) * BLOCK_ROWS * COLUMNS };

typedef struct {
    int64_t matrix, row, column, k;
    int rows, columns;
} host_block;

/* An operand, or the real or imaginary parts of one. Offsets count real numbers. */
typedef struct {
    const void *data;
    gt_dtype dtype;
    int64_t start, line_step, depth_step;

    /* For i4, whose `dtype` is that of its scales. */
    int64_t group_size, groups;
    const void *scales;
    const uint8_t *zero_points;
} real_view;

/* The values of `count` i4 weights of a line from `first` on, which are whole groups. */
static void widen_i4(float *to, const real_view *from, int64_t line, int64_t first, int count) {
    const uint8_t *codes = (const uint8_t *)from->data + line * from->line_step;
    for (int64_t start = first; start < first + count; start += from->group_size) {
        int64_t group = line * from->groups + start / from->group_size;
        int zero = from->zero_points ? from->zero_points[group] : GT_I4_USUAL_ZERO;
        double scale = gt_load(from->dtype, from->scales, group);
        float values[GT_I4_LARGEST + 1];
        for (int code = 0; code < GT_COUNT(values); code++)
            values[code] = (float)gt_rounded(from->dtype, (code - zero) * scale);
        for (int64_t depth = start; depth < start + from->group_size; depth++)
            *to++ = values[gt_i4_code(codes, depth)];
    }
}

#define T float
#define TYPED(name) name##_f32
#include "host_typed.h"

#define T double
#define TYPED(name) name##_f64
#include "host_typed.h"

#define T uint32_t
#define TYPED(name) name##_i32
#include "host_typed.h"

static gt_dtype sum_dtype(gt_dtype dtype) {
    return dtype == GT_I32 ? GT_I32 : dtype == GT_F64 || dtype == GT_C128 ? GT_F64 : GT_F32;
}

static real_view view_of(const gt_product *product, const gt_gemm_operand *operand,
                         const gt_host_data *data, int64_t matrix, int part) {
    const gt_storage *storage = &operand->storage;
    bool is_i4 = storage->format == GT_AS_I4;
    gt_dtype dtype =
        product->problem->operand[is_i4 ? storage->scales : operand->start.value].dtype;
    int64_t start = gt_matrix_start(product, matrix, operand->stride, operand->outer_stride);
    int parts = gt_dtype_is_complex(dtype) ? 2 : 1;
    return (real_view){data->operand[operand->start.value],
                       dtype,
                       start * parts + part,
                       (operand->k_major ? operand->ld : 1) * parts,
                       (operand->k_major ? 1 : operand->ld) * parts,
                       storage->group_size,
                       is_i4 ? product->k / storage->group_size : 0,
                       data->operand[storage->scales],
                       storage->zero_points ? data->operand[storage->zero_points] : NULL};
}

/* The part of B that has a column, or all of B. */
static gt_part part_with(const gt_product *product, int64_t column) {
    for (int i = product->part_count - 1; i >= 0; i--)
        if (column >= product->parts[i].first_line)
            return product->parts[i];
    return (gt_part){(int)product->b.start.value, 0, product->n};
}

/* `sums` receives the real parts, and PART_BYTES on, the imaginary ones. */
static void multiply_block(const gt_product *product, gt_dtype dtype, const gt_host_data *data,
                           const host_block *block, char *sums, void *scratch) {
    gt_dtype real = sum_dtype(dtype);
    int parts = gt_dtype_is_complex(dtype) ? 2 : 1;
    for (int part = 0; part < parts; part++)
        memset(sums + part * PART_BYTES, 0,
               gt_round_up(block->rows, ROWS) * COLUMNS * gt_dtype_bytes(real));
    gt_part piece = part_with(product, block->column);
    for (int i = 0; i < parts; i++)
        for (int j = 0; j < parts; j++) {
            real_view a = view_of(product, &product->a, data, block->matrix, i);
            real_view b = view_of(product, &product->b, data, block->matrix, j);
            b.data = data->operand[piece.operand];
            b.start -= piece.first_line * b.line_step;
            int flips = (i & j) + (i & product->a.conjugate) + (j & product->b.conjugate);
            (real == GT_F32   ? multiply_block_f32
             : real == GT_F64 ? multiply_block_f64
                              : multiply_block_i32)(block, &a, &b, flips % 2 ? -1 : 1,
                                                    sums + (i ^ j) * PART_BYTES, scratch);
        }
}

/* A real scalar scales the parts apart, as the kernels do. */
static gt_number scale(gt_number scalar, gt_number value) {
    return __imag__ scalar == 0 ? (double)scalar * value : scalar * value;
}

static uint32_t wrapped(gt_number value) {
    return (uint32_t)(int32_t)value;
}

static gt_number bias_at(const gt_product *product, const gt_host_data *data, int64_t row,
                         int64_t column) {
    gt_bias bias = product->c.epilogue.bias;
    return bias ? gt_load_number(gt_problem_dtype(product->problem), data->operand[MATMUL_BIAS],
                                 bias == GT_BIAS_BY_ROW ? row : column)
                : 0;
}

static double scale_at(const gt_scales *scales, const gt_host_data *data, int64_t line) {
    const float *values = data->operand[scales->operand];
    return scales->scaling ? values[scales->scaling == GT_SCALE_EACH ? line : 0] : 1;
}

/* Of sums in f32. */
static void scale_block(const gt_epilogue *epilogue, const gt_host_data *data,
                        const host_block *block, void *sums) {
    if (block->k == 0 || !(epilogue->row_scales.scaling || epilogue->column_scales.scaling))
        return;
    for (int i = 0; i < block->rows; i++) {
        float *row = (float *)sums + i * COLUMNS;
        double row_scale = scale_at(&epilogue->row_scales, data, block->row + i);
        for (int j = 0; j < block->columns; j++)
            row[j] = (float)(row[j] * row_scale *
                             scale_at(&epilogue->column_scales, data, block->column + j));
    }
}

/* The block of a gated product's second half. */
static host_block second_half(const gt_product *product, host_block block) {
    block.row += product->m - gt_result_rows(product, &product->c);
    block.column += product->n - gt_result_columns(product, &product->c);
    return block;
}

/* The slow way, for conversions and for an epilogue. The block's `row` starts at element `at` of C.
 * PART_BYTES after its sums are their imaginary parts, or those of the second half. */
static void store_row_with_epilogue(const gt_product *product, const gt_host_data *data,
                                    const host_block *block, int row, int64_t at, const char *sums,
                                    gt_number alpha) {
    const gt_epilogue *epilogue = &product->c.epilogue;
    const void *residuals = data->operand[gt_residual_operand(product->problem)];
    void *c = data->operand[MATMUL_C];
    gt_dtype dtype = product->problem->operand[MATMUL_C].dtype;
    gt_number beta = data->scalar[MATMUL_BETA];
    host_block second = second_half(product, *block);
    for (int j = 0; j < block->columns; j++) {
        gt_number sum = gt_load(sum_dtype(dtype), sums, j);
        if (gt_dtype_is_complex(dtype))
            __imag__ sum = gt_load(sum_dtype(dtype), sums + PART_BYTES, j);
        gt_number old = beta != 0 ? gt_load_number(dtype, c, at + j) : 0;
        gt_number bias = bias_at(product, data, block->row + row, block->column + j);
        gt_number residual = epilogue->has_residual ? gt_load_number(dtype, residuals, at + j) : 0;
        if (dtype == GT_I32)
            sum = (int32_t)(wrapped(alpha) * wrapped(sum) + wrapped(beta) * wrapped(old) +
                            wrapped(bias) + wrapped(residual));
        else
            sum = scale(alpha, sum) + scale(beta, old) + bias + residual;
        sum = gt_activate_number(epilogue->activation, sum);
        if (epilogue->gate)
            sum =
                (double)sum * ((double)alpha * gt_load(sum_dtype(dtype), sums + PART_BYTES, j) +
                               (double)bias_at(product, data, second.row + row, second.column + j));
        gt_store_number(dtype, c, at + j, sum);
    }
}

static void store_block(const gt_product *product, const gt_host_data *data,
                        const host_block *block, const char *sums) {
    gt_dtype dtype = product->problem->operand[MATMUL_C].dtype;
    gt_number alpha = block->k > 0 ? data->scalar[MATMUL_ALPHA] : 0;
    gt_number beta = data->scalar[MATMUL_BETA];
    bool is_plain = dtype == sum_dtype(dtype) && !gt_has_epilogue(&product->c.epilogue);
    for (int row = 0; row < block->rows; row++) {
        int64_t at =
            gt_matrix_start(product, block->matrix, product->c.stride, product->c.outer_stride) +
            (block->row + row) * product->c.ld;
        void *c = (char *)data->operand[MATMUL_C] + (at + block->column) * gt_dtype_bytes(dtype);
        const void *from = sums + row * COLUMNS * gt_dtype_bytes(sum_dtype(dtype));
        if (!is_plain)
            store_row_with_epilogue(product, data, block, row, at + block->column, from, alpha);
        else if (dtype == GT_F32)
            store_row_f32(c, from, block->columns, (float)alpha, (float)beta);
        else if (dtype == GT_F64)
            store_row_f64(c, from, block->columns, (double)alpha, (double)beta);
        else
            store_row_i32(c, from, block->columns, (int32_t)alpha, (int32_t)beta);
    }
}

static void compute_block(const gt_product *product, const gt_host_data *data,
                          const host_block *block, char *sums) {
    gt_dtype dtype = gt_problem_dtype(product->problem);
    multiply_block(product, dtype, data, block, sums, sums + 2 * PART_BYTES);
    scale_block(&product->c.epilogue, data, block, sums);
    if (product->c.epilogue.gate) {
        host_block second = second_half(product, *block);
        multiply_block(product, dtype, data, &second, sums + PART_BYTES, sums + 2 * PART_BYTES);
        scale_block(&product->c.epilogue, data, &second, sums + PART_BYTES);
    }
    store_block(product, data, block, sums);
}

gt_status gt_matmul_on_host(const gt_problem *problem, const gt_host_data *data, int part,
                            int parts) {
    gt_product product = gt_matmul_product(problem);
    char *sums = aligned_alloc(64, 2 * PART_BYTES + sizeof(double) * DEPTH * (COLUMNS + ROWS));
    if (!sums)
        return gt_out_of_memory();
    int64_t m = gt_result_rows(&product, &product.c);
    int64_t n = gt_result_columns(&product, &product.c);
    int64_t down = gt_ceil_div(m, BLOCK_ROWS);
    int64_t across = gt_ceil_div(n, COLUMNS);
    for (int64_t i = part; i < product.batch * down * across; i += parts) {
        host_block block = {.matrix = i / (down * across),
                            .row = i / across % down * BLOCK_ROWS,
                            .column = i % across * COLUMNS,
                            .k = data->scalar[MATMUL_ALPHA] != 0 ? product.k : 0};
        block.rows = (int)gt_min(BLOCK_ROWS, m - block.row);
        for (int64_t end = gt_min(block.column + COLUMNS, n); block.column < end;) {
            gt_part piece = part_with(&product, block.column);
            block.columns = (int)(gt_min(end, piece.first_line + piece.lines) - block.column);
            compute_block(&product, data, &block, sums);
            block.column += block.columns;
        }
    }
    free(sums);
    return GT_OK;
}
