/* How a patch of X comes to shared memory, and how a strip of Y leaves.
 *
 * FAN_IN       a group's channels; fewer than 4 are padded with zeros in the patch
 * SLAB_INPUTS  the channels that a slab needs
 * PIXEL_BYTES  from one pixel of the patch to the next
 * CHUNK_BYTES  from 8 of a pixel's channels to the next 8
 * WIDTH        2: a lane's results are packets of two channels */
#pragma once

#include "../../core/cp_async.cu"
#include "../common.cl"
#include "../packets.cl"

#define SLAB 64
#define WARP_FILTERS 16
#define STRIP_COLUMNS 8
#define ITEMS (32 * SLAB / WARP_FILTERS * SHARERS)
#define DEPTH ROUND_UP(FAN_IN, 4)
#define STEPS CEIL_DIV(FILTER_COLUMNS * DEPTH, 16)
#define WARP_GROUPS (IS_GROUPED ? CEIL_DIV(WARP_FILTERS, FAN_OUT) : 1)
#define PATCH_ROWS ROW_SPAN(TILE_ROWS, FILTER_ROWS)
#define PATCH_COLUMNS COLUMN_SPAN(TILE_COLUMNS)

struct tile_corner {
    int image, row, column;
};

INLINE uint2 quad_or_zeros(const E *from, bool present) {
    if constexpr (FAN_IN > 4 || IS_GROUPED)
        return present ? *(const uint2 *)from : uint2{};
    uint quad[4] = {};
    UNROLL
    for (int i = 0; i < MIN(FAN_IN, 4); i++)
        if (present)
            quad[i] = __ldg(from + i);
    return {quad[0] | quad[1] << 16, quad[2] | quad[3] << 16};
}

/* Starts to copy a tile's patch, from the slab's `first_input` on. An item takes 16 bytes of one
 * column, in every row. */
INLINE void request_patch(char *patch, const E *x, const layer_shape *layer, tile_corner tile,
                          int first_input) {
    const int chunks = CEIL_DIV(SLAB_INPUTS, 8);
    const int top = tile.row * ROW_STRIDE - layer->pad_top;
    const int left = tile.column * COLUMN_STRIDE - layer->pad_left;
    NO_UNROLL
    for (uint i = ITEM; i < PATCH_COLUMNS * chunks; i += ITEMS) {
        const int channel = i % chunks * 8;
        const int column = near_source(BORDER, left + (int)(i / chunks), layer->width);
        const bool is_there =
            is_inside(column, layer->width) && first_input + channel < layer->in_channels;
        const E *start = x + X_PLANE(layer, tile.image, first_input + channel) +
                         column * layer->in_channels;
        asm("" : "+l"(start)); /* or each row would work it out anew */
        char *to = patch + i / chunks * PIXEL_BYTES + i % chunks * CHUNK_BYTES;
        UNROLL
        for (int down = 0; down < PATCH_ROWS; down++, to += PATCH_COLUMNS * PIXEL_BYTES) {
            const int row = near_source(BORDER, top + down, layer->height);
            const bool exists = is_there && is_inside(row, layer->height);
            const E *from = start + row * layer->x_pitch;
            if constexpr (SLAB_INPUTS > 4)
                cp_async<false>(to, (const char *)from, exists);
            else
                *(uint2 *)to = quad_or_zeros(from, exists);
        }
    }
}

/* As `wanted ? value : other`, which the compiler would turn into an index, and so into memory. */
INLINE T choose(bool wanted, T value, T other) {
    asm("{ .reg .pred p; setp.ne.b32 p, %2, 0; selp.f32 %0, %0, %1, p; }"
        : "+f"(value)
        : "f"(other), "r"((int)wanted));
    return value;
}

/* A lane's part of a strip: two channels, of two neighbouring pixels in each row. */
struct strip_writer {
    E *y;
    const E *residual;
    int pitch, step;   /* to the next row, and to the next pixel */
    int rows, columns; /* how many Y has from there on */
    T bias[2];

    __device__ __forceinline__ void store_row(const T (&sums)[WARP_GROUPS][4]) {
        UNROLL
        for (int pixel = 0; pixel < 2; pixel++) {
            const bool exists = rows > 0 && pixel < columns;
            T results[2], residuals[2];
            widen_packet(residuals, packet_or_zeros(residual + pixel * step, RESIDUAL && exists));
            UNROLL
            for (int second = 0; second < 2; second++) {
                T sum = sums[0][2 * second + pixel];
                UNROLL
                for (int group = 1; group < WARP_GROUPS; group++)
                    sum = choose(ITEM % 32 * WARP_GROUPS / 32 == group,
                                 sums[group][2 * second + pixel], sum);
                results[second] = apply_epilogue(bias[second], residuals[second], sum);
            }
            store_packet_if(exists, y + pixel * step, results);
        }
        y += pitch;
        residual += pitch;
        rows--;
    }
};
