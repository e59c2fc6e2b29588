/* NHWC layers whose filters are small enough for registers: narrow groups, first layers, and few
 * channels. A product would gather each input once for every tap. Here a block copies the patch
 * under a tile of Y to shared memory once, and each warp walks down it with mma.sync:
 *
 *       the patch, for a slab's inputs          the tile of Y
 *       . . . . . . . . . .
 *       . # # # # # # # # .                     # # # # # # # #    a strip: TILE_ROWS x 8 pixels
 *       . # # # # # # # # .   x filters  ->     # # # # # # # #    x a warp's 16 channels
 *       . . . . . . . . . .
 *
 * The instruction's A is 16 filters, which a warp holds from start to end. Its B is 8 pixels of a
 * row of the patch, and serves every row of the filter. Its k runs along one row of the filter, over
 * taps and then channels. A lane has a quad: four neighbouring k.
 *
 * With groups of 4 or 8 filters, a warp multiplies each group's inputs by all 16 and keeps that
 * group's results. Zeros in A would be less work, but would let a NaN into other groups.
 *
 * Blocks are persistent. Each keeps to one slab of 64 filters, and loads its next patch while it
 * multiplies one.
 *
 * SHARERS      warps that have the same filters, and take turns at a tile's strips
 * FAN_IN       a group's channels; fewer than 4 are padded with zeros in the patch
 * SLAB_INPUTS  the channels that a slab needs, and PIXEL_BYTES their pitch in the patch
 * WIDTH        2: a lane's results are packets of two channels */

#include "../core/cp_async.cu"
#include "common.cl"
#include "packets.cl"

#define SLAB 64
#define WARP_FILTERS 16
#define STRIP_COLUMNS 8
#define ITEMS (32 * SLAB / WARP_FILTERS * SHARERS)
#define DEPTH ROUND_UP(FAN_IN, 4)
#define STEPS CEIL_DIV(FILTER_COLUMNS * DEPTH, 16)
#define WARP_GROUPS (IS_GROUPED ? CEIL_DIV(WARP_FILTERS, FAN_OUT) : 1)
#define PATCH_ROWS ROW_SPAN(TILE_ROWS, FILTER_ROWS)
#define PATCH_COLUMNS COLUMN_SPAN(TILE_COLUMNS)
#define PATCH_BYTES ROUND_UP(PATCH_ROWS * PATCH_COLUMNS * PIXEL_BYTES, 16)

#ifdef IS_F16
#define PRODUCT "m16n8k16.row.col.f32.f16.f16.f32"
#else
#define PRODUCT "m16n8k16.row.col.f32.bf16.bf16.f32"
#endif

struct tile_corner {
    int image, row, column;
};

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
        const uint *a = fragments[row][step];
        asm("mma.sync.aligned." PRODUCT " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
            : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(pixels.x), "r"(pixels.y));
    }
};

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
        char *to = patch + i / chunks * PIXEL_BYTES + channel * sizeof(E);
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

/* `pixels` is the lane's column of the patch, at the warp's first input. A row of Y leaves as soon
 * as it is whole, so few sums are live at once. */
INLINE void walk_strip(const char *pixels, const filters &weights, strip_writer out) {
    T sums[TILE_ROWS][WARP_GROUPS][4] = {};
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

KERNEL(ITEMS, RESIDENT) conv2d_patch(LAYER_PARAMETERS, uint across, uint down, uint slabs) {
    SHARED_ARRAY(char, patches, 2 * PATCH_BYTES);
    GRID_DEPENDENCY_WAIT();
    GRID_DEPENDENCY_LAUNCH();
    BIND_LAYER(layer);
    const int warp = ITEM / 32, lane = ITEM % 32;
    const int slab = GROUP % slabs;
    const int first_input = IS_GROUPED ? slab * SLAB_INPUTS : 0;
    const int warp_filter = warp * WARP_FILTERS % SLAB;
    const int warp_input = IS_GROUPED ? warp_filter / FAN_OUT * FAN_IN : 0;
    const int channel = slab * SLAB + warp_filter + lane / 4 * 2;
    const bool has_channel = channel < out_channels;
    const uint tiles = batch * down * across, stride = GROUPS / slabs;
    auto corner = [&](uint tile) {
        return tile_corner{(int)(tile / across / down), (int)(tile / across % down * TILE_ROWS),
                           (int)(tile % across * TILE_COLUMNS)};
    };

    uint number = GROUP / slabs;
    request_patch(patches, x, layer, corner(number), first_input);
    const filters weights(w, channel, has_channel);
    strip_writer out = {y, residual, y_pitch, out_channels};
    UNROLL
    for (int second = 0; second < 2; second++)
        out.bias[second] = has_channel ? BIAS_OF(channel + second) : 0;

    for (int stage = 0; number < tiles; number += stride, stage ^= 1) {
        cp_async_wait_all();
        BARRIER();
        if (number + stride < tiles)
            request_patch(patches + (stage ^ 1) * PATCH_BYTES, x, layer, corner(number + stride),
                          first_input);
        const tile_corner tile = corner(number);
        const int width = MIN(TILE_COLUMNS, out_width - tile.column);
        NO_UNROLL
        for (int left = warp * WARP_FILTERS / SLAB * STRIP_COLUMNS; left < width;
             left += SHARERS * STRIP_COLUMNS) {
            const int column = tile.column + left + lane % 4 * 2;
            const long start = Y_PLANE(layer, tile.image, channel) + tile.row * y_pitch +
                               column * out_channels;
            out.y = y + start;
            out.residual = residual + start;
            out.rows = has_channel ? out_height - tile.row : 0;
            out.columns = out_width - column;
            walk_strip(patches + stage * PATCH_BYTES + warp_input * sizeof(E) +
                           (left + lane / 4) * COLUMN_STRIDE * PIXEL_BYTES,
                       weights, out);
        }
    }
}
