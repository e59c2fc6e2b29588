/* For CPUs: one work-item to a group, no barriers, and explicit vectors.
 *
 * A group owns BLOCK_M x BLOCK_N of C and goes along k in steps of BLOCK_K. In each step it packs
 * its part of B into panels that stay in the L2 cache, then passes strips of A over them:
 *
 *                      panel 0   panel 1        each panel is [BLOCK_K][PANEL], dense
 *                     +--------+--------+--
 *                     |        |        |
 *                     +--------+--------+--
 *   strip of A        +--------+
 *   TILE_M x BLOCK_K  |  tile  |  ->            TILE_M x TILE_VECTORS vectors of LANES,
 *                     +--------+                held in registers
 */

#include "../core/simd.cl"
#include "../gemm/product.cl"

#define PANEL (TILE_VECTORS * LANES)

INLINE void pack_panels(SHARED T *panels, GLOBAL const E *b, long ldb, int columns, int depth) {
    int whole = B_K_MAJOR ? 0 : columns / PANEL * PANEL;
    for (int d = 0; d < depth; d++)
        for (int j = 0; j < whole; j += PANEL) {
            UNROLL
            for (int lane = 0; lane < PANEL; lane += LANES)
                simd_store(panels + j * BLOCK_K + d * PANEL + lane,
                           simd_load_elements(&B_AT(d, j + lane)));
        }
    for (int j = whole; j < columns; j += PANEL)
        for (int lane = 0; lane < PANEL; lane++)
            for (int d = 0; d < depth; d++)
                panels[j * BLOCK_K + d * PANEL + lane] =
                    j + lane < columns ? widen(B_AT(d, j + lane)) : 0;
}

/* The strip's rows are a little more than BLOCK_K apart, so that they use different cache sets.
 * Rows past the edge repeat the last one. */
#define STRIP_PITCH (BLOCK_K + 16)

INLINE void pack_strip(SHARED T *strip, GLOBAL const E *a, long lda, int rows, int depth) {
    int whole = A_K_MAJOR ? depth / LANES * LANES : 0;
    for (int d = 0; d < whole; d += LANES) {
        UNROLL
        for (int r = 0; r < TILE_M; r++)
            simd_store(strip + r * STRIP_PITCH + d, simd_load_elements(&A_AT(MIN(r, rows - 1), d)));
    }
    for (int d = whole; d < depth; d++) {
        UNROLL
        for (int r = 0; r < TILE_M; r++)
            strip[r * STRIP_PITCH + d] = widen(A_AT(MIN(r, rows - 1), d));
    }
}

INLINE void multiply_tile(SIMD *acc, SHARED const T *strip, SHARED const T *panel, int depth) {
    UNROLL
    for (int i = 0; i < TILE_M * TILE_VECTORS; i++)
        acc[i] = simd_splat((T)0);
    UNROLL_BY(4)
    for (long d = 0; d < depth; d++) {
        UNROLL
        for (int r = 0; r < TILE_M; r++) {
            SIMD left = simd_splat(strip[r * STRIP_PITCH + d]);
            UNROLL
            for (int v = 0; v < TILE_VECTORS; v++) {
                SIMD *sum = &acc[r * TILE_VECTORS + v];
                *sum = left * simd_load(panel + d * PANEL + v * LANES) + *sum;
            }
        }
    }
}

/* Asks for a cache line of each of a tile's rows, which lie further apart than a CPU looks
 * ahead. */
INLINE void prefetch_rows(GLOBAL const void *first, long pitch_bytes, int rows) {
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
    UNROLL
    for (int r = 0; r < TILE_M; r++)
        __builtin_prefetch((const void *)((ulong)first + MIN(r, rows - 1) * pitch_bytes));
#endif
}

/* Only the `last` step of k runs the epilogue. */
INLINE void store_tile(target at, const SIMD *acc, int rows, int columns, bool last) {
#if WIDE_RESULTS || !defined(IS_HALF)
    bool has_epilogue = HAS_EPILOGUE && last;
    if (rows >= TILE_M && columns >= PANEL && !has_epilogue) {
        UNROLL
        for (int i = 0; i < TILE_M * TILE_VECTORS; i++) {
            GLOBAL T *to = moved(at, i / TILE_VECTORS, i % TILE_VECTORS * LANES).c;
            SIMD value = simd_splat(at.alpha) * acc[i];
            simd_store(to, at.beta != 0 ? simd_splat(at.beta) * simd_load(to) + value : value);
        }
        return;
    }
#endif
    T values[TILE_M * PANEL];
    UNROLL
    for (int i = 0; i < TILE_M * TILE_VECTORS; i++)
        simd_store(values + i * LANES, acc[i]);
    for (int r = 0; r < MIN(rows, TILE_M); r++)
        for (int j = 0; j < MIN(columns, PANEL); j++) {
            target here = moved(at, r, j);
            T old = 0;
            if (at.beta != 0)
                load_results(&old, here.c, 1);
            T value = at.alpha * values[r * PANEL + j] + at.beta * old;
            value = last ? with_epilogue(here, value) : value;
            store_results(here.c, &value, 1);
        }
}

KERNEL(1, 1) matmul_cpu(OPERAND_PARAMETERS, OUTPUT_PARAMETERS, int block_m) {
    SHARED_ARRAY(T, panels, BLOCK_K * BLOCK_N + TILE_M * STRIP_PITCH);
    SHARED T *strip = panels + BLOCK_K * BLOCK_N;
    uint across = (n + BLOCK_N - 1) / BLOCK_N;
    uint down = (m + block_m - 1) / block_m;
    uint matrix = GROUP / across / down;
    long row = (long)(GROUP / across % down) * block_m;
    long column = (long)(GROUP % across) * BLOCK_N;
    int rows = MIN(block_m, m - row);
    int columns = MIN(BLOCK_N, n - column);
    BIND_OPERANDS(matrix);
    BIND_TARGET(out, matrix);
    out = moved(out, row, column);

    for (long from = 0; from < k; from += BLOCK_K) {
        int depth = MIN(BLOCK_K, k - from);
        pack_panels(panels, &B_AT(from, column), ldb, columns, depth);
        for (int i = 0; i < rows; i += TILE_M) {
            pack_strip(strip, &A_AT(row + i, from), lda, rows - i, depth);
            for (int j = 0; j < columns; j += PANEL) {
                SIMD acc[TILE_M * TILE_VECTORS];
                prefetch_rows(moved(out, i, j).c, ldc * sizeof(RESULT), rows - i);
                if (A_K_MAJOR && i + TILE_M < rows) /* the next strip, a little with each tile */
                    prefetch_rows(&A_AT(row + i + TILE_M, from + j * depth / BLOCK_N),
                                  lda * sizeof(E), rows - i - TILE_M);
                multiply_tile(acc, strip, panels + j * BLOCK_K, depth);
                store_tile(moved(out, i, j), acc, rows - i, columns - j, from + depth == k);
            }
        }
        out.beta = 1;
    }
}
