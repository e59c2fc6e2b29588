/* Copies parts of A and B into the strips and panels that kernel.cl draws. */
#pragma once

#include "../../core/simd.cl"
#include "../product.cl"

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
