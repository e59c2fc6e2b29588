/* C = alpha * (slice 0 + slice 1 + ...) + beta * C, always in that order, so that a product split
 * along k gives the same bits on every run. Each matrix of the batch has `count` dense slices in a
 * row. With none, this is C = beta * C. */

KERNEL(ITEMS, 1)
matmul_reduce(long m, long n, long total, INPUT_OF(T, slices), int count, RESULT_PARAMETERS) {
    BIND(slices);
    BIND(c);
    if (count == 0 && equals(beta, 1))
        return;
    for (long i = (long)GROUP * ITEMS + ITEM; i < total; i += (long)GROUPS * ITEMS) {
        long line = i / n;
        long matrix = line / m;
        GLOBAL E *result = c + matrix * stride_c + (line - matrix * m) * ldc + (i - line * n);
        if (count == 0) {
            *result = narrow(equals(beta, 0) ? (T)0 : scale(beta, widen(*result)));
            continue;
        }
        GLOBAL const T *part = slices + i + matrix * (count - 1) * m * n;
        T sum = 0;
        for (int slice = 0; slice < count; slice++)
            sum = sum + part[slice * m * n];
        store_result(result, &sum, 1, alpha, beta);
    }
}
