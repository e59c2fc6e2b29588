/* Gives C from slice 0 + slice 1 + ..., always in that order, so that a product split along k has
 * the same bits on every run. Each matrix of the batch has `count` dense slices in a row. With none,
 * alpha is not used either. */

KERNEL(ITEMS, 1)
matmul_reduce(long m, long n, long total, INPUT_OF(T, slices), int count, RESULT_PARAMETERS) {
    HEED_GUARD();
    BIND(slices);
    BIND_TARGET(first, 0);
    if (count == 0 && equals(beta, 1) && !BIAS && !RELU)
        return;
    for (long i = (long)GROUP * ITEMS + ITEM; i < total; i += (long)GROUPS * ITEMS) {
        long line = i / n;
        long matrix = line / m;
        target at = past(element_at(first, line - matrix * m, i - line * n), matrix * stride_c);
#if BIAS
        at.bias += matrix * bias_stride;
#endif
        if (count == 0) {
            *at.c = narrow(finished(at, 0, equals(beta, 0) ? (T)0 : scale(beta, widen(*at.c))));
            continue;
        }
        GLOBAL const T *part = slices + i + matrix * (count - 1) * m * n;
        T sum = 0;
        UNROLL_BY(8)
        for (int slice = 0; slice < count; slice++)
            sum = sum + part[slice * m * n];
        store_result(at, &sum, 1);
    }
}
