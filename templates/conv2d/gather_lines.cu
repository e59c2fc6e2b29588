/* The gathered operand's reader for tensor cores: see windows.cl. A step of a line is eight chunks
 * of 16 bytes. Each of `items` items keeps one chunk, and takes it from several pixels.
 *
 * BY_VECTORS  a chunk is neighbouring channels of one input pixel, and goes by cp.async. Otherwise,
 *             as in NCHW or a first layer's few channels, it is put together element by element,
 *             and neighbouring items take neighbouring pixels. */
#pragma once

#include "../gemm/tensor.cu"
#include "windows.cl"

template <int side, int items> struct line_gatherer {
    static const int LINES_AT_ONCE = items / 8;
    static const int WINDOWS = side / LINES_AT_ONCE;
    static_assert(WINDOWS <= 8, "a line has eight items");

    const E *first_plane;
    long plane_bytes;
    image_shape shape;
    int line, chunk;
    window windows[WINDOWS];

    /* Pixels past the end repeat the last, and their accumulators are not stored. */
    __device__ __forceinline__ line_gatherer(const char *start, long plane_bytes, image_shape of,
                                             int first, int extent)
        : first_plane((const E *)start), plane_bytes(plane_bytes), shape(of) {
        uint item = (uint)ITEM % items;
        line = BY_VECTORS ? item / 8 : item % LINES_AT_ONCE;
        chunk = BY_VECTORS ? item % 8 : item / LINES_AT_ONCE;
        auto find = [&](int i) {
            return find_window(&shape, MIN(first + line + i * LINES_AT_ONCE, extent - 1));
        };
#if BY_VECTORS /* the eight items of a line work out one of its windows each */
        window mine = find(chunk % WINDOWS);
        auto of_item = [](int value, int i) { return __shfl_sync(~0U, value, i, 8); };
        UNROLL
        for (int i = 0; i < WINDOWS; i++) {
            windows[i] = {of_item(mine.offset, i)};
            if (PADDING == BY_MASKS)
                windows[i].mask = of_item(mine.mask, i);
            if (PADDING == BY_PLACES) {
                windows[i].row = of_item(mine.row, i);
                windows[i].column = of_item(mine.column, i);
            }
        }
#else
        UNROLL
        for (int i = 0; i < WINDOWS; i++)
            windows[i] = find(i);
#endif
    }

    /* Asks for the step that starts `byte` along k. */
    __device__ __forceinline__ void request(char *to, int plane, long byte, long k_bytes) const {
        const E *x = (const E *)((const char *)first_plane + (PLANES > 1) * plane * plane_bytes);
        int k = (ulong)byte / sizeof(E) + chunk * CHUNK;
        int left = (int)((ulong)k_bytes / sizeof(E)) - k;
        to += swizzle(line, 16 * chunk);
        const E *from;
#if BY_VECTORS
        /* The next tap reads much the same pixels, if the L1 cache can hold them until then. */
        const bool again = TAPS > 1 && side * FAN_IN * sizeof(E) <= 16384;
        term t = find_term(&shape, k);
        UNROLL
        for (int i = 0; i < WINDOWS; i++) {
            bool exists = locate(&shape, x, windows[i], t, &from) && left > 0;
            cp_async<again>(to + i * LINES_AT_ONCE * STEP_BYTES, (const char *)from, exists);
        }
#else
        E held[WINDOWS][CHUNK] = {};
        if (left > 0) {
            UNROLL
            for (int e = 0; e < CHUNK; e++) {
                term t = find_term(&shape, k + e);
                UNROLL
                for (int i = 0; i < WINDOWS; i++) {
                    bool exists = locate(&shape, x, windows[i], t, &from) & (e < left);
                    asm("" : "+l"(from)); /* or each load would fetch X's address anew */
                    held[i][e] = exists ? __ldg(from) : 0;
                }
            }
        }
        UNROLL
        for (int i = 0; i < WINDOWS; i++)
            store_chunk(to + i * LINES_AT_ONCE * STEP_BYTES, held[i]);
#endif
    }
};
