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
#pragma once

#include "packing.cl"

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

/* Stores the tile at (`row`, `column`) of C. Only the `last` step of k runs the epilogue. */
INLINE void store_tile(target out, long row, long column, const SIMD *acc, int rows, int columns,
                       bool last) {
#if WIDE_RESULTS || !defined(IS_HALF)
    bool has_epilogue = HAS_SCALES | (HAS_EPILOGUE && last);
    bool has_gap = COLUMN_GAPS(out, column) != COLUMN_GAPS(out, column + PANEL - 1);
    if (rows >= TILE_M && columns >= PANEL && !has_epilogue && !has_gap) {
        UNROLL
        for (int i = 0; i < TILE_M * TILE_VECTORS; i++) {
            GLOBAL T *to =
                element_at(out, row + i / TILE_VECTORS, column).c + i % TILE_VECTORS * LANES;
            SIMD value = simd_splat(out.alpha) * acc[i];
            simd_store(to, out.beta != 0 ? simd_splat(out.beta) * simd_load(to) + value : value);
        }
        return;
    }
#endif
    T values[TILE_M * PANEL];
    UNROLL
    for (int i = 0; i < TILE_M * TILE_VECTORS; i++)
        simd_store(values + i * LANES, acc[i]);
    long gaps[PANEL];
    for (int j = 0; j < PANEL; j++)
        gaps[j] = COLUMN_GAPS(out, column + j);
    for (int r = 0; r < MIN(rows, TILE_M); r++) {
        target line = past(moved(out, row + r, column), ROW_GAPS(out, row + r));
        for (int j = 0; j < MIN(columns, PANEL); j++) {
            target here = past(moved(line, 0, j), GAPS ? gaps[j] : 0);
            T old = 0;
            if (out.beta != 0)
                load_results(&old, here.c, 1);
            T value = out.alpha * scaled_sum(here, 0, values[r * PANEL + j]) + out.beta * old;
            value = last ? with_epilogue(here, value) : value;
            store_results(here.c, &value, 1);
        }
    }
}

KERNEL(1, 1) matmul_cpu(OPERAND_PARAMETERS, GATHER_PARAMETERS OUTPUT_PARAMETERS, int block_m) {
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

    for (long from = 0; from < k; from += BLOCK_K) {
        int depth = MIN(BLOCK_K, k - from);
#if B_GATHERED
        gather_panels(panels, b, GATHER_SHAPE(matrix), column, from, columns, depth);
#else
        pack_panels(panels, &B_AT(from, column), ldb, columns, depth);
#endif
        for (int i = 0; i < rows; i += TILE_M) {
#if A_GATHERED
            gather_strip(strip, a, GATHER_SHAPE(matrix), row + i, from, rows - i, depth);
#else
            pack_strip(strip, &A_AT(row + i, from), lda, rows - i, depth);
#endif
            for (int j = 0; j < columns; j += PANEL) {
                SIMD acc[TILE_M * TILE_VECTORS];
                prefetch_rows(element_at(out, row + i, column + j).c, ldc * sizeof(RESULT),
                              rows - i);
                /* The next strip, a little with each tile. */
                if ((A_GATHERED ? false : A_K_MAJOR) && i + TILE_M < rows)
                    prefetch_rows(&A_AT(row + i + TILE_M, from + j * depth / BLOCK_N),
                                  lda * sizeof(E), rows - i - TILE_M);
                multiply_tile(acc, strip, panels + j * BLOCK_K, depth);
                store_tile(out, row + i, column + j, acc, rows - i, columns - j, from + depth == k);
            }
        }
        out.beta = 1;
    }
}
