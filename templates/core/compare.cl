/* Compares a result with the expected one, guard bands and gaps included, and leaves the index of
 * the first difference in `verdict` (which starts with all bits set). */

#include "types.cl"

INLINE bool identical(GLOBAL const E *a, GLOBAL const E *b) {
    bool same = true;
    UNROLL
    for (int i = 0; i < (int)sizeof(E) / 2; i++)
        same &= ((GLOBAL const ushort *)a)[i] == ((GLOBAL const ushort *)b)[i];
    return same;
}

/* Poison is a NaN that must come back bit for bit; any other NaN fails. */
INLINE bool agrees(GLOBAL const E *got, GLOBAL const E *expected, T absolute, T relative) {
    T a = widen(*got);
    T b = widen(*expected);
#if defined(IS_I32)
    return a == b;
#elif defined(IS_COMPLEX)
    return isnan(b.x) ? identical(got, expected)
                      : fabs(a.x - b.x) <= absolute.x && fabs(a.y - b.y) <= absolute.x;
#else
    return isnan(b) ? identical(got, expected) : fabs(a - b) <= absolute + relative * fabs(b);
#endif
}

KERNEL(ITEMS, 1)
compare(INPUT(got), INPUT(expected), OUTPUT_OF(uint, verdict), long count, T absolute, T relative) {
    BIND(got);
    BIND(expected);
    BIND(verdict);
    long first = (long)GROUP * ITEMS * RUN + ITEM;
    for (long i = first; i < MIN(count, first + ITEMS * RUN); i += ITEMS)
        if (!agrees(got + i, expected + i, absolute, relative)) {
            ATOMIC_MIN(verdict, (uint)MIN(i, 0xFFFFFFFEL));
            return;
        }
}
