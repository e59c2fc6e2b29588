/* How the CPU's loop packs a gathered operand: see windows.cl. It copies both operands anyway, so
 * gathering costs little more where whole vectors lie side by side in X. Those are a tap's channels
 * in NHWC, where the pixels are A's rows, and a row's pixels in NCHW, where they are B's columns.
 * */
#pragma once

#include "../gemm/cpu/packing.cl"
#include "windows.cl"

#if A_GATHERED

INLINE void copy_or_clear(SHARED T *to, GLOBAL const E *from, int count, bool present) {
    int i = 0;
    for (; i + LANES <= count; i += LANES)
        simd_store(to + i, present ? simd_load_elements(from + i) : simd_splat((T)0));
    for (; i < count; i++)
        to[i] = present ? widen(from[i]) : 0;
}

INLINE void gather_strip(SHARED T *strip, GLOBAL const E *x, image_shape shape, uint pixel,
                         uint first_term, int rows, int depth) {
    window windows[TILE_M];
    for (int r = 0; r < TILE_M; r++)
        windows[r] = find_window(&shape, pixel + MIN(r, rows - 1));
    for (int d = 0, count; d < depth; d += count) {
        term t = find_term(&shape, first_term + d);
        count = MIN(depth - d, (int)(FAN_IN - (first_term + d) % FAN_IN));
        for (int r = 0; r < TILE_M; r++) {
            GLOBAL const E *from;
            bool present = locate(&shape, x, windows[r], t, &from);
            copy_or_clear(strip + r * STRIP_PITCH + d, from, count, present);
        }
    }
}

#else

/* Whether LANES windows lie side by side. If so, `all` is a window that misses what any does. */
INLINE bool join_windows(window *all, const window *windows) {
    bool are_neighbours = PADDING != BY_PLACES;
    *all = windows[0];
    for (int lane = 1; lane < LANES; lane++) {
        are_neighbours = are_neighbours && windows[lane].offset == all->offset + lane;
        all->mask |= windows[lane].mask;
    }
    return are_neighbours;
}

/* Pixels past the end repeat the last. */
INLINE void gather_panels(SHARED T *panels, GLOBAL const E *x, image_shape shape, uint pixel,
                          uint first_term, int columns, int depth) {
    for (int j = 0; j < (columns + PANEL - 1) / PANEL * PANEL; j += LANES) {
        window windows[LANES], all;
        for (int lane = 0; lane < LANES; lane++)
            windows[lane] = find_window(&shape, pixel + MIN(j + lane, columns - 1));
        bool are_neighbours = join_windows(&all, windows);
        SHARED T *to = panels + j / PANEL * PANEL * BLOCK_K + j % PANEL;
        for (int d = 0; d < depth; d++, to += PANEL) {
            term t = find_term(&shape, first_term + d);
            GLOBAL const E *from;
            if (are_neighbours && locate(&shape, x, all, t, &from)) {
                simd_store(to, simd_load_elements(from));
                continue;
            }
            UNROLL
            for (int lane = 0; lane < LANES; lane++)
                to[lane] = locate(&shape, x, windows[lane], t, &from) ? widen(*from) : 0;
        }
    }
}

#endif
