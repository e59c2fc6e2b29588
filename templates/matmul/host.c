/* Matmul on the host: blocked for the caches, with packed operands and a register tile. */
#include "matmul.h"

#include <stdlib.h>

enum { ROWS = 6, COLUMNS = 256, DEPTH = 256, BLOCK_ROWS = 32 * ROWS };

typedef struct {
    int64_t matrix, row, column;
    int rows, columns;
} host_block;

static inline int64_t offset(const gt_factor *factor, int64_t side, int64_t depth) {
    return factor->k_major ? side * factor->ld + depth : depth * factor->ld + side;
}

#define T float
#define WIDE double
#define TYPED(name) name##_f32
#include "host_typed.h"

#define T double
#define WIDE double
#define TYPED(name) name##_f64
#include "host_typed.h"

#define T uint32_t
#define WIDE int64_t
#define TYPED(name) name##_i32
#include "host_typed.h"

gt_status gt_matmul_on_host(const gt_problem *problem, const gt_host_data *data, int part,
                            int parts) {
    gt_product product = gt_matmul_product(problem);
    void *scratch = aligned_alloc(64, sizeof(double) * DEPTH * (COLUMNS + ROWS));
    if (!scratch)
        return gt_out_of_memory();
    int64_t down = gt_ceil_div(product.m, BLOCK_ROWS);
    int64_t across = gt_ceil_div(product.n, COLUMNS);
    for (int64_t i = part; i < product.batch * down * across; i += parts) {
        host_block block = {.matrix = i / (down * across),
                            .row = i / across % down * BLOCK_ROWS,
                            .column = i % across * COLUMNS};
        block.rows = (int)gt_min(BLOCK_ROWS, product.m - block.row);
        block.columns = (int)gt_min(COLUMNS, product.n - block.column);
        if (gt_problem_dtype(problem) == GT_F32)
            multiply_block_f32(&product, data, &block, scratch);
        else if (gt_problem_dtype(problem) == GT_F64)
            multiply_block_f64(&product, data, &block, scratch);
        else
            multiply_block_i32(&product, data, &block, scratch);
    }
    free(scratch);
    return GT_OK;
}
