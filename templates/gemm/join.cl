/* Copies one part of B to its place in the workspace, for the main loops that need B in one piece.
 * A group takes ITEMS * RUN elements of a line. */

#include "../core/types.cl"

KERNEL(ITEMS, 1) matmul_join(long k, INPUT(from), long ld, OUTPUT(to), long first_line) {
    BIND(from);
    BIND(to);
    uint along = (k + ITEMS * RUN - 1) / (ITEMS * RUN);
    long line = GROUP / along;
    long depth = (long)(GROUP % along) * ITEMS * RUN + ITEM;
    UNROLL
    for (int i = 0; i < RUN; i++, depth += ITEMS)
        if (depth < k)
            to[(first_line + line) * k + depth] = from[line * ld + depth];
}
