/* One work-item for each row of C, in groups of GROUP_M. It walks along its row TILE_N columns at a
 * time, so that each element of A that it reads serves TILE_N accumulators. */

#include "../gemm/product.cl"

KERNEL(GROUP_M, 1) matmul_per_row(OPERAND_PARAMETERS, OUTPUT_PARAMETERS) {
    uint down = (m + GROUP_M - 1) / GROUP_M;
    uint matrix = GROUP / down;
    long row = (long)(GROUP % down) * GROUP_M + ITEM;
    if (row >= m)
        return;
    BIND_OPERANDS(matrix);
    BIND_TARGET(out, matrix);

    for (long first = 0; first < n; first += TILE_N) {
        T acc[TILE_N] = {(T)0};
        for (long depth = 0; depth < k; depth++) {
            T left = widen(A_AT(row, depth));
            UNROLL
            for (int j = 0; j < TILE_N; j++)
                ADD_TERM(acc[j], left, widen(B_AT(depth, MIN(first + j, n - 1))));
        }
        UNROLL
        for (int j = 0; j < TILE_N; j++)
            if (first + j < n)
                store_result(moved(out, row, first + j), &acc[j], 1);
    }
}
