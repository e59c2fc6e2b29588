/* Copies an operand into the workspace as tensor cores want it: k-major, with lines `pitch` long
 * that are aligned and padded with zeros.
 *
 *     [matrix][plane][side][pitch]
 *
 * With 4 PLANES an i32 becomes bytes, lowest first. With 3 an f32 becomes bf16, largest first.
 *
 * A group transposes a tile of TILE_SIDE x 64 in shared memory, so both sides of the copy are
 * coalesced. */

#include "bf16_planes.cu"
#include "operands.cl"

#define ITEMS 256
#define TILE_DEPTH 64
#define LINE (TILE_DEPTH + (sizeof(E) == 2 ? 2 : 1))

#if PLANES == 4
#define RUN 4
typedef unsigned char PACKED;

INLINE void store_run(PACKED *to, const E *run, long plane_size) {
    UNROLL
    for (int plane = 0; plane < 4; plane++) {
        uint select = plane | (4 + plane) << 4;
        *(uint *)(to + plane * plane_size) = __byte_perm(
            __byte_perm(run[0], run[1], select), __byte_perm(run[2], run[3], select), 0x5410);
    }
}
#elif PLANES == 3
#define RUN 4
typedef ushort PACKED;

INLINE void store_run(PACKED *to, const E *run, long plane_size) {
    E left[RUN] = {run[0], run[1], run[2], run[3]};
    UNROLL
    for (int plane = 0; plane < 3; plane++)
        *(uint2 *)(to + plane * plane_size) = {take_bf16_pair(left[0], left[1]),
                                               take_bf16_pair(left[2], left[3])};
}
#else
#define RUN (16 / (int)sizeof(E))
typedef E PACKED;

INLINE void store_run(PACKED *to, const E *run, long) {
    uint4 bytes;
    memcpy(&bytes, run, sizeof bytes);
    *(uint4 *)to = bytes;
}
#endif

KERNEL(ITEMS, 1)
matmul_repack(long extent, long k, INPUT(from), long ld, long stride, int k_major,
              OUTPUT_OF(PACKED, to), long pitch
#if TWO_LEVELS
              , uint inner_batch, long outer_stride
#endif
              FLAG_PARAMETER) {
    SHARED_ARRAY(E, tile, TILE_SIDE * LINE);
    GRID_DEPENDENCY_WAIT();
    GRID_DEPENDENCY_LAUNCH();
    uint along = pitch / TILE_DEPTH;
    uint across = (extent + TILE_SIDE - 1) / TILE_SIDE;
    uint matrix = GROUP / along / across;
    long first_side = (long)(GROUP / along % across) * TILE_SIDE;
    long first_depth = (long)(GROUP % along) * TILE_DEPTH;
    int sides = MIN(TILE_SIDE, extent - first_side);
    int depths = MIN(TILE_DEPTH, k - first_depth);

    /* An item keeps its place along the source's lines, and steps from line to line. */
    const int count = TILE_SIDE * TILE_DEPTH / ITEMS;
    int width = k_major ? TILE_DEPTH : TILE_SIDE;
    int place = ITEM % width;
    int line = ITEM / width;
    int step = ITEMS / width;
    int lines = place < (k_major ? depths : sides) ? (k_major ? sides : depths) : 0;
    from += MATRIX_START(matrix, stride, outer_stride) +
            operand_offset(k_major, ld, first_side, first_depth) + line * ld + place;
    E held[count];
    UNROLL
    for (int i = 0; i < count; i++)
        held[i] = line + i * step < lines ? from[i * step * ld] : (E)0;
    UNROLL
    for (int i = 0; i < count; i++)
        tile[k_major ? (line + i * step) * LINE + place : place * LINE + line + i * step] = held[i];
#if PLANES == 3
    flag_unless_they_split(held, flag);
#endif
    BARRIER();

    long plane_size = extent * pitch;
    to += matrix * PLANES * plane_size + first_side * pitch + first_depth;
    UNROLL
    for (int i = 0; i < count / RUN; i++) {
        int side = (ITEM + i * ITEMS) / (TILE_DEPTH / RUN);
        int depth = (ITEM + i * ITEMS) % (TILE_DEPTH / RUN) * RUN;
        E run[RUN];
        UNROLL
        for (int e = 0; e < RUN; e++)
            run[e] = tile[side * LINE + depth + e];
        if (side < sides)
            store_run(to + side * pitch + depth, run, plane_size);
    }
}
