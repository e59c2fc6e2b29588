/* A warp walks down its strip with mma.sync. The instruction's B is 8 pixels of one row of the
 * patch, and serves every row of the filter. The order of k is free, so a lane takes a quad: four
 * neighbouring k.
 *
 * With groups of 4 or 8 filters, a warp multiplies each group's inputs by all 16 and keeps that
 * group's results. Zeros in A would be less work, but would let a NaN into other groups. */
#pragma once

#include "../../gemm/matrices.cu"
#include "tiles.cu"

#if !BY_WGMMA

/* Where a lane's quad of one step lies along a row of the filter. */
struct quad_place {
    int tap, channel;

    __device__ quad_place(int step) {
        const int quad = 4 * (ITEM % 4);
        const int k = 16 * step + (DEPTH % 16 ? quad : 0);
        tap = k / DEPTH;
        channel = k % DEPTH + (DEPTH % 16 ? 0 : quad);
    }

    __device__ bool exists() const {
        return FILTER_COLUMNS * DEPTH % 16 == 0 || tap < FILTER_COLUMNS;
    }
};

/* The instruction's rows lane / 4 and 8 below are neighbouring filters, the lane's two. */
struct filters {
    uint fragments[FILTER_ROWS][STEPS][4];

    __device__ __forceinline__ filters(const E *w, int first, bool exist) {
        UNROLL
        for (int i = 0; i < FILTER_ROWS * STEPS * 2; i++) {
            const int row = i / 2 / STEPS, step = i / 2 % STEPS, second = i % 2;
            const quad_place at(step);
            const int index =
                weight_index(at.channel, FAN_IN, row * FILTER_COLUMNS + at.tap, TAPS, FLIP);
            const uint2 quad = quad_or_zeros(w + (long)(first + second) * TAPS * FAN_IN + index,
                                             exist && at.exists());
            fragments[row][step][second] = quad.x;
            fragments[row][step][2 + second] = quad.y;
        }
    }

    __device__ __forceinline__ void multiply(T (&sums)[4], int row, int step, uint2 pixels) const {
        multiply_matrices(sums, fragments[row][step], pixels.x, pixels.y);
    }
};

/* `pixels` is the strip's corner of the patch, at the warp's first input. A row of Y leaves as soon
 * as it is whole, so few sums are live at once. */
INLINE void walk_strip(const char *pixels, const filters &weights, strip_writer out) {
    T sums[TILE_ROWS][WARP_GROUPS][4] = {};
    pixels += ITEM % 32 / 4 * COLUMN_STRIDE * PIXEL_BYTES;
    UNROLL
    for (int row = 0; row < PATCH_ROWS; row++) {
        UNROLL
        for (int i = 0; i < STEPS * WARP_GROUPS; i++) {
            const int step = i / WARP_GROUPS, group = i % WARP_GROUPS;
            const quad_place at(step);
            const char *from = pixels +
                               (row * PATCH_COLUMNS + at.tap * COLUMN_DILATION) * PIXEL_BYTES +
                               (group * DEPTH + at.channel) * sizeof(E);
            const uint2 quad = at.exists() ? *(const uint2 *)from : uint2{};
            UNROLL
            for (int tap = 0; tap < FILTER_ROWS; tap++) {
                const int top = row - tap * ROW_DILATION;
                if (top >= 0 && top % ROW_STRIDE == 0 && top / ROW_STRIDE < TILE_ROWS)
                    weights.multiply(sums[top / ROW_STRIDE][group], tap, step, quad);
            }
        }
        const int top = row - (FILTER_ROWS - 1) * ROW_DILATION;
        if (top >= 0 && top % ROW_STRIDE == 0)
            out.store_row(sums[top / ROW_STRIDE]);
    }
}

#endif
