/* One work-item for each element of C, in groups of GROUP_M rows by GROUP_N columns. */

#include "../gemm/product.cl"

KERNEL(GROUP_M * GROUP_N, 1) matmul_per_element(OPERAND_PARAMETERS, OUTPUT_PARAMETERS) {
    uint across = (n + GROUP_N - 1) / GROUP_N;
    uint down = (m + GROUP_M - 1) / GROUP_M;
    uint matrix = GROUP / across / down;
    long row = (long)(GROUP / across % down) * GROUP_M + ITEM / GROUP_N;
    long column = (long)(GROUP % across) * GROUP_N + ITEM % GROUP_N;
    if (row >= m || column >= n)
        return;
    BIND_OPERANDS(matrix);
    BIND_TARGET(out, matrix);

    T sum = 0;
    for (long depth = 0; depth < k; depth++)
        ADD_TERM(sum, widen(A_AT(row, depth)), widen(B_AT(depth, column)));
    store_result(moved(out, row, column), &sum, 1);
}
