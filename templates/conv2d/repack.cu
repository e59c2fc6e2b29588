/* Copies X or W to the workspace as the Hopper loop gathers it fastest: a line of channels for each
 * pixel or tap, padded with zeros to whole 16-byte chunks. An f32 is rounded to tf32 on the way,
 * or becomes 3 PLANES of bf16.
 *
 *     channel 0   a b c                       a d g 0
 *     channel 1   d e f          ->           b e h 0
 *     channel 2   g h i                       c f i 0
 *
 * A warp takes 16 lines, two chunks at a time, so that it reads and writes whole 32-byte sectors
 * with no need for shared memory. */

#include "../gemm/bf16_planes.cu"

#define CHUNK (PLANES > 1 ? 8 : 16 / (int)sizeof(E))
#define WARP_LINES 16

#if PLANES > 1
INLINE void store_chunk(uint4 *to, E (&left)[CHUNK], long plane_chunks) {
    UNROLL
    for (int plane = 0; plane < PLANES; plane++)
        to[plane * plane_chunks] = {
            take_bf16_pair(left[0], left[1]), take_bf16_pair(left[2], left[3]),
            take_bf16_pair(left[4], left[5]), take_bf16_pair(left[6], left[7])};
}
#else
INLINE E rounded(E value) {
#ifdef IS_F32
    uint bits;
    asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
    return FLOAT_FROM_BITS(bits);
#else
    return value;
#endif
}

INLINE void store_chunk(uint4 *to, E (&values)[CHUNK], long) {
    UNROLL
    for (E &value : values)
        value = rounded(value);
    uint4 bytes;
    memcpy(&bytes, values, sizeof bytes);
    *to = bytes;
}
#endif

/* The lines are those of `width` pixels in a row, and of `pixels` in an image. `by_vectors` says
 * that a chunk is whole, aligned vectors of the source too. */
KERNEL(ITEMS, 1)
conv2d_repack(INPUT(from), OUTPUT(to), uint lines, int channels, uint width, uint pixels,
              long channel_step, long pixel_step, long row_step, long image_step, int by_vectors
              FLAG_PARAMETER) {
    GRID_DEPENDENCY_WAIT();
    GRID_DEPENDENCY_LAUNCH();
    const int chunks = (channels + CHUNK - 1) / CHUNK;
    const uint across = (chunks + GROUP_CHUNKS - 1) / GROUP_CHUNKS;
    const uint line = GROUP / across * (ITEMS / 2) + ITEM / 32 * WARP_LINES + ITEM % WARP_LINES;
    const int first_chunk = GROUP % across * GROUP_CHUNKS + ITEM / WARP_LINES % 2;
    if (line >= lines)
        return;
    const uint pixel = line % pixels;
    from += line / pixels * image_step + pixel / width * row_step + pixel % width * pixel_step;

    E held[GROUP_CHUNKS / 2][CHUNK] = {};
    UNROLL
    for (int i = 0; i < GROUP_CHUNKS / 2; i++) {
        const int channel = (first_chunk + 2 * i) * CHUNK;
        const E *source = from + channel * channel_step;
        UNROLL
        for (int e = 0; e < CHUNK; e += 16 / sizeof(E))
            if (by_vectors && channel + e < channels) {
                const uint4 bytes = *(const uint4 *)(source + e);
                memcpy(held[i] + e, &bytes, sizeof bytes);
            }
        UNROLL
        for (int e = 0; e < CHUNK; e++, source += channel_step)
            if (!by_vectors && channel + e < channels)
                held[i][e] = *source;
    }
    UNROLL
    for (int i = 0; i < GROUP_CHUNKS / 2; i++)
        if (first_chunk + 2 * i < chunks) {
#if PLANES > 1
            flag_unless_they_split(held[i], flag);
#endif
            store_chunk((uint4 *)to + (long)line * chunks + first_chunk + 2 * i, held[i],
                        (long)lines * chunks);
        }
}
