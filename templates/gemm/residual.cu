/* How the tensor-core kernels ask for the residual ahead of their epilogue. A layer with a short k
 * is bound by memory, and could not afford to wait for it there. */
#pragma once

#include "../core/cp_async.cu"
#include "output.cl"

/* Brings `rows` x `columns` of it, from (`row`, `column`) on, into the L2 cache. `items` threads
 * share the work. */
template <int rows, int columns, int items>
INLINE void prefetch_residual(target out, int row, int column, int m, int n) {
    const int run = 64 / sizeof(RESULT);
    const int tall = C_BY_COLUMNS ? run : 1, wide = C_BY_COLUMNS ? 1 : run;
    const int across = (columns + wide - 1) / wide;
    UNROLL_BY(4)
    for (uint i = (uint)ITEM % items; RESIDUAL && i < (rows + tall - 1) / tall * across; i += items) {
        int down = row + i / across * tall, right = column + i % across * wide;
        if (down < m && right < n)
            prefetch_to_l2(residual_of(out, element_at(out, down, right).c));
    }
}
