/* The host's matmul in one real type. host.c includes this once for each, defining T and
 * TYPED(name). */

#define LANES (32 / (int)sizeof(T))
#define PANEL (2 * LANES)

static inline void TYPED(pack_i4)(T *restrict to, const real_view *from, int64_t line,
                                  int64_t first, int lines, int width, int depth) {
    for (int i = 0; i < width; i++) {
        float values[DEPTH] = {0};
        if (i < lines)
            widen_i4(values, from, line + i, first, depth);
        for (int d = 0; d < depth; d++)
            to[d * width + i] = (T)values[d];
    }
}

static inline void TYPED(widen_bytes)(T *restrict to, const uint8_t *from, gt_dtype dtype,
                                      int64_t step, int count) {
    for (int i = 0; i < count; i++, from += step)
        to[i] = dtype == GT_I8     ? (T)((*from ^ 0x80) - 0x80)
                : dtype == GT_E4M3 ? (T)gt_from_e4m3(*from)
                                   : (T)gt_from_e5m2(*from);
}

/* Copies `lines` lines of an operand, `depth` long, as [depth][width], padded with zeros. */
static inline void TYPED(pack)(T *restrict to, const real_view *from, int64_t line, int64_t first,
                               int lines, int width, int depth) {
    if (from->group_size) {
        TYPED(pack_i4)(to, from, line, first, lines, width, depth);
        return;
    }
    int64_t start = from->start + line * from->line_step + first * from->depth_step;
    for (int d = 0; d < depth; d++, start += from->depth_step, to += width) {
        for (int i = lines; i < width; i++)
            to[i] = 0;
        int count = lines < width ? lines : width;
        if (from->dtype == GT_F16) {
            for (int i = 0; i < count; i++)
                to[i] = (T)gt_from_f16(((const uint16_t *)from->data)[start + i * from->line_step]);
        } else if (from->dtype == GT_BF16) {
            for (int i = 0; i < count; i++)
                to[i] =
                    (T)gt_from_bf16(((const uint16_t *)from->data)[start + i * from->line_step]);
        } else if (from->dtype >= GT_DTYPE_COUNT) {
            const uint8_t *bytes = (const uint8_t *)from->data + start;
            TYPED(widen_bytes)(to, bytes, from->dtype, from->line_step, count);
        } else {
            for (int i = 0; i < count; i++)
                to[i] = ((const T *)from->data)[start + i * from->line_step];
        }
    }
}

static inline void TYPED(multiply_tile)(T *sums, T sign, const T *a, const T *b, int depth) {
    typedef T simd __attribute__((vector_size(32), aligned(sizeof(T)), may_alias));
    simd tile[ROWS][2] = {{{0}}};
    for (int d = 0; d < depth; d++, a += ROWS, b += PANEL)
        for (int r = 0; r < ROWS; r++) {
            tile[r][0] += a[r] * *(const simd *)b;
            tile[r][1] += a[r] * *(const simd *)(b + LANES);
        }
    for (int r = 0; r < ROWS; r++, sums += COLUMNS) {
        *(simd *)sums += sign * tile[r][0];
        *(simd *)(sums + LANES) += sign * tile[r][1];
    }
}

/* Adds sign * A B to a block's sums. `scratch` holds DEPTH x (COLUMNS + ROWS) elements. */
GT_WIDEST_VECTORS static void TYPED(multiply_block)(const host_block *block, const real_view *a,
                                                    const real_view *b, int sign, void *sums,
                                                    void *scratch) {
    T *panels = scratch;
    T *strip = panels + DEPTH * COLUMNS;
    for (int64_t from = 0; from < block->k; from += DEPTH) {
        int depth = (int)gt_min(DEPTH, block->k - from);
        for (int j = 0; j < block->columns; j += PANEL)
            TYPED(pack)
        (panels + j * depth, b, block->column + j, from, block->columns - j, PANEL, depth);
        for (int i = 0; i < block->rows; i += ROWS) {
            TYPED(pack)(strip, a, block->row + i, from, block->rows - i, ROWS, depth);
            for (int j = 0; j < block->columns; j += PANEL)
                TYPED(multiply_tile)
            ((T *)sums + i * COLUMNS + j, (T)sign, strip, panels + j * depth, depth);
        }
    }
}

/* c = alpha * sums + beta * c, for a row of the type itself. */
GT_WIDEST_VECTORS static void TYPED(store_row)(T *c, const T *sums, int count, T alpha, T beta) {
    for (int j = 0; j < count; j++)
        c[j] = beta != 0 ? alpha * sums[j] + beta * c[j] : alpha * sums[j];
}

#undef PANEL
#undef LANES
#undef TYPED
#undef T
