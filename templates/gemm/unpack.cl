/* Copies an operand, or one part of it, to dense lines of the problem's type in the workspace. That
 * serves the main loops which need an operand in one piece, and in that type. Every 8-bit value is
 * exact there, and an i4 weight is rounded once. A group takes ITEMS * RUN elements of a line. */

#include "batch.cl"
#include "storage.cl"

#if FORMAT == AS_PLAIN
typedef E STORED;
#else
typedef unsigned char STORED;
#endif

KERNEL(ITEMS, 1)
matmul_unpack(long lines, long length, INPUT_OF(STORED, from), long ld, long stride, OUTPUT(to),
              long first_line
#if TWO_LEVELS
              , uint inner_batch, long outer_stride
#endif
              GROUP_PARAMETERS) {
    BIND(from);
    BIND(to);
    uint along = (length + ITEMS * RUN - 1) / (ITEMS * RUN);
    uint matrix = GROUP / along / (uint)lines;
    long line = GROUP / along % (uint)lines;
    long place = (long)(GROUP % along) * ITEMS * RUN + ITEM;
    from += MATRIX_START(matrix, stride, outer_stride) + line * ld;
    to += (first_line + GROUP / along) * length;
#if GROUP_SIZE
    BIND(group_scales);
#endif
#if ZERO_POINTS
    BIND(zero_points);
#endif
    UNROLL
    for (int i = 0; i < RUN; i++, place += ITEMS) {
        if (place >= length)
            continue;
#if FORMAT == AS_PLAIN
        to[place] = from[place];
#elif FORMAT == AS_I4
        long group = line * groups + (ulong)place / GROUP_SIZE;
        int steps = i4_code(from, place) - ZERO_POINT(group);
        to[place] = narrow(steps * widen(group_scales[group]));
#else
        to[place] = narrow(from_byte(from[place]));
#endif
    }
}
