/* The host's matmul in one type. host.c includes this once for each, defining T, TYPED(name) and
 * WIDE, a type through which a double converts safely to T. */

#define LANES (32 / (int)sizeof(T))
#define PANEL (2 * LANES)

/* Copies `lines` lines of a factor, `depth` long, as [depth][width], padded with zeros. */
static inline void TYPED(pack)(T *restrict to, const T *from, const gt_factor *factor, int lines,
                               int width, int depth) {
    int64_t line_step = factor->k_major ? factor->ld : 1;
    int64_t depth_step = factor->k_major ? 1 : factor->ld;
    for (int d = 0; d < depth; d++)
        for (int i = 0; i < width; i++)
            to[d * width + i] = i < lines ? from[d * depth_step + i * line_step] : 0;
}

static inline void TYPED(multiply_tile)(T sums[ROWS][PANEL], const T *a, const T *b, int depth) {
    typedef T simd __attribute__((vector_size(32), aligned(sizeof(T)), may_alias));
    simd tile[ROWS][2] = {{{0}}};
    for (int d = 0; d < depth; d++, a += ROWS, b += PANEL)
        for (int r = 0; r < ROWS; r++) {
            tile[r][0] += a[r] * *(const simd *)b;
            tile[r][1] += a[r] * *(const simd *)(b + LANES);
        }
    for (int r = 0; r < ROWS; r++) {
        *(simd *)sums[r] = tile[r][0];
        *(simd *)(sums[r] + LANES) = tile[r][1];
    }
}

/* Computes one block of C. `scratch` holds DEPTH x (COLUMNS + ROWS) elements. */
GT_WIDEST_VECTORS static void TYPED(multiply_block)(const gt_product *p, const gt_host_data *data,
                                                    const host_block *block, void *scratch) {
    T alpha = (T)(WIDE)data->scalar[MATMUL_ALPHA];
    T beta = (T)(WIDE)data->scalar[MATMUL_BETA];
    T *c = (T *)data->operand[MATMUL_C] + block->matrix * p->stride_c + block->row * p->ldc +
           block->column;
    for (int row = 0; row < block->rows && beta != 1; row++)
        for (int j = 0; j < block->columns; j++)
            c[row * p->ldc + j] = beta != 0 ? beta * c[row * p->ldc + j] : 0;

    T *panels = scratch;
    T *strip = panels + DEPTH * COLUMNS;
    for (int64_t from = 0; from < p->k && alpha != 0; from += DEPTH) {
        const T *a = (const T *)data->operand[p->a.operand] + block->matrix * p->a.stride;
        const T *b = (const T *)data->operand[p->b.operand] + block->matrix * p->b.stride;
        int depth = (int)gt_min(DEPTH, p->k - from);
        for (int j = 0; j < block->columns; j += PANEL)
            TYPED(pack)
        (panels + j * DEPTH, b + offset(&p->b, block->column + j, from), &p->b, block->columns - j,
         PANEL, depth);
        for (int i = 0; i < block->rows; i += ROWS) {
            TYPED(pack)
            (strip, a + offset(&p->a, block->row + i, from), &p->a, block->rows - i, ROWS, depth);
            for (int j = 0; j < block->columns; j += PANEL) {
                T sums[ROWS][PANEL];
                TYPED(multiply_tile)(sums, strip, panels + j * DEPTH, depth);
                for (int r = 0; r < ROWS && i + r < block->rows; r++)
                    for (int lane = 0; lane < gt_min(PANEL, block->columns - j); lane++)
                        c[(i + r) * p->ldc + j + lane] += alpha * sums[r][lane];
            }
        }
    }
}

#undef PANEL
#undef LANES
#undef TYPED
#undef WIDE
#undef T
