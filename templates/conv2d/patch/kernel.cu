/* NHWC layers whose filters are small enough for registers: narrow groups, first layers, and few
 * channels. A product would gather each input once for every tap. Here a block copies the patch
 * under a tile of Y to shared memory once, and tensor cores read it from there:
 *
 *       the patch, for a slab's inputs          the tile of Y
 *       . . . . . . . . . .
 *       . # # # # # # # # .                     # # # # # # # #    a strip: TILE_ROWS x 8 pixels
 *       . # # # # # # # # .   x filters  ->     # # # # # # # #    x a warp's 16 channels
 *       . . . . . . . . . .
 *
 * The instruction's A is a warp's 16 filters, which stay in registers from start to end. Its k runs
 * along a row of the filter, over taps and then channels.
 *
 * Blocks are persistent. Each keeps to one slab of 64 filters, and loads its next patch while it
 * multiplies one.
 *
 * SHARERS   warps that have the same filters, and take turns at a tile's strips
 * BY_WGMMA  wgmma_strips.cu multiplies, and not mma_strips.cu */

#include "mma_strips.cu"
#include "wgmma_strips.cu"

KERNEL(ITEMS, RESIDENT) conv2d_patch(LAYER_PARAMETERS, uint across, uint down, uint slabs) {
    SHARED_ARRAY(char, patches, 2 * PATCH_BYTES);
    GRID_DEPENDENCY_WAIT();
    GRID_DEPENDENCY_LAUNCH();
    BIND_LAYER(layer);
    const int warp = __shfl_sync(~0U, ITEM / 32, 0), lane = ITEM % 32;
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
    filters weights(w, channel, has_channel);
    strip_writer out = {y, residual, y_pitch, out_channels};
    UNROLL
    for (int second = 0; second < 2; second++)
        out.bias[second] = has_channel ? BIAS_OF(channel + second) : 0;

    for (int stage = 0; number < tiles; number += stride, stage ^= 1) {
        cp_async_wait_all();
#if BY_WGMMA
        fence_proxy_async();
#endif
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
                           left * COLUMN_STRIDE * PIXEL_BYTES,
                       weights, out);
        }
    }
}
