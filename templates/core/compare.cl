/* Compares a result with the expected one, guard bands and gaps included, and leaves the index of
 * the first difference in `verdict` (which starts with all bits set). */

/* Poison is a NaN that must come back bit for bit; any other NaN fails. */
INLINE bool agrees(GLOBAL const T *got, GLOBAL const T *expected, T tolerance) {
    GLOBAL const uint *got_words = (GLOBAL const uint *)got;
    GLOBAL const uint *expected_words = (GLOBAL const uint *)expected;
    const int last = sizeof(T) / sizeof(uint) - 1;
    bool identical = got_words[0] == expected_words[0] && got_words[last] == expected_words[last];
#ifdef IS_I32
    return identical;
#else
    return isnan(*expected) ? identical : fabs(*got - *expected) <= tolerance;
#endif
}

KERNEL(ITEMS, 1) compare(INPUT(got), INPUT(expected), OUTPUT(verdict), long count, T tolerance) {
    BIND(got);
    BIND(expected);
    BIND(verdict);
    long first = (long)GROUP * ITEMS * RUN + ITEM;
    for (long i = first; i < MIN(count, first + ITEMS * RUN); i += ITEMS)
        if (!agrees(got + i, expected + i, tolerance)) {
            ATOMIC_MIN((GLOBAL uint *)verdict, (uint)MIN(i, 0xFFFFFFFEL));
            return;
        }
}
