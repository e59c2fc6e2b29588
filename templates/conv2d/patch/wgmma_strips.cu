/* On sm_90, four warps that have the same inputs take a whole strip as one wgmma's B. The patch has
 * a plane for every 8 channels, so a row's 8 pixels are one of its unswizzled core matrices, and
 * each tap is just another start:
 *
 *     channels 0..7    | a b c d e f g h i j |    tap 0 reads a..h, tap 1 b..i, and tap 2 c..j
 *                      | the next row ...    |
 *     channels 8..15   | a b c d e f g h i j |
 */
#pragma once

#include "../../gemm/hopper/wgmma.cu"
#include "tiles.cu"

#if BY_WGMMA

#define TAP_STEPS (FAN_IN / 16)

/* The instruction's rows lane / 4 and 8 below are neighbouring filters, the lane's two. */
struct filters {
    uint fragments[TAPS * TAP_STEPS][4];

    __device__ __forceinline__ filters(const E *w, int first, bool exist) {
        w += (long)first * TAPS * FAN_IN + ITEM % 4 * 2;
        UNROLL
        for (int i = 0; i < TAPS * TAP_STEPS * 4; i++) {
            const int step = i / 4, second = i % 2, channel = step % TAP_STEPS * 16 + i / 2 % 2 * 8;
            const int index = weight_index(channel, FAN_IN, step / TAP_STEPS, TAPS, FLIP);
            fragments[step][i % 4] = exist ? *(const uint *)(w + second * TAPS * FAN_IN + index) : 0;
        }
    }
};

/* `pixels` is the strip's corner of the patch. */
INLINE void walk_strip(const char *pixels, filters &weights, strip_writer out) {
    const int row_bytes = PATCH_COLUMNS * PIXEL_BYTES;
    const ulong corner =
        plain_descriptor(shared_address(pixels), CHUNK_BYTES, ROW_STRIDE * row_bytes);
    T sums[4 * TILE_ROWS] = {};
    fence_accumulators(sums);
    wgmma_fence();
    UNROLL
    for (int step = 0; step < TAPS * TAP_STEPS; step++) {
        const int tap = step / TAP_STEPS;
        const int bytes = tap / FILTER_COLUMNS * ROW_DILATION * row_bytes +
                          tap % FILTER_COLUMNS * COLUMN_DILATION * PIXEL_BYTES +
                          step % TAP_STEPS * 2 * CHUNK_BYTES;
        wgmma(sums, weights.fragments[step], corner + bytes / 16, step > 0);
    }
    wgmma_commit();
    wgmma_wait<0>();
    fence_accumulators(sums);
    UNROLL
    for (int i = 0; i < 4 * TILE_ROWS; i += 4)
        out.store_row({{sums[i], sums[i + 1], sums[i + 2], sums[i + 3]}});
}

#endif
