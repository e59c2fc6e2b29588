/* Finds the value of a given rank in a list, exactly and without sorting. Values are read as keys
 * that order as they do, and a search settles its key from the top, DIGIT_BITS at a time: one
 * launch counts the next digit of the keys that match so far, and another picks the digit. */
#pragma once

#include "group.cl"

#ifdef IS_F64
typedef ulong Key;
#else
typedef uint Key;
#endif
#define SIGN ((Key)1 << (8 * sizeof(Key) - 1))
#define DIGITS (1 << DIGIT_BITS)

/* PARTS groups share `count` elements: each takes a run of them, and deals it out to its items. */
#define FOR_SHARE(i, count)                                                                        \
    for (uint i = (ulong)(count) * (GROUP % PARTS) / PARTS + ITEM,                                 \
              end = (ulong)(count) * (GROUP % PARTS + 1) / PARTS;                                  \
         i < end; i += ITEMS)

typedef struct {
    Key key;
    uint rank; /* among the keys that match so far; 0 is the least */
    uint counts[DIGITS];
} Search;

typedef union {
    T value;
    Key bits;
} Bits;

INLINE Key key_of(T value) {
    Bits both;
    both.value = value;
    return both.bits & SIGN ? ~both.bits : both.bits | SIGN;
}

/* What search number `index` found. */
INLINE T found(GLOBAL const T *searches, uint index) {
    Key key = ((GLOBAL const Search *)searches)[index].key;
    Bits both;
    both.bits = key & SIGN ? key ^ SIGN : ~key;
    return both.value;
}

/* The whole group calls this. */
INLINE void begin_search(GLOBAL T *searches, uint index, uint rank) {
    GLOBAL Search *search = (GLOBAL Search *)searches + index;
    for (int digit = ITEM; digit < DIGITS; digit += ITEMS)
        search->counts[digit] = 0;
    if (ITEM == 0) {
        search->key = 0;
        search->rank = rank;
    }
}

/* PARTS groups for each search, and `each` searches in each list of `length` values. */
KERNEL(ITEMS, 1) select_count(OUTPUT(searches), int shift, INPUT(values), uint length, uint each) {
    SHARED_ARRAY(uint, counts, DIGITS);
    BIND(searches);
    BIND(values);
    GLOBAL Search *search = (GLOBAL Search *)searches + GROUP / PARTS;
    values += (long)(GROUP / PARTS / each) * length;
    for (int digit = ITEM; digit < DIGITS; digit += ITEMS)
        counts[digit] = 0;
    BARRIER();
    Key settled = search->key;
    FOR_SHARE(i, length) {
        Key digit = (key_of(values[i]) ^ settled) >> shift;
        if (digit < DIGITS)
            SHARED_ADD(counts + digit, 1U);
    }
    BARRIER();
    for (int digit = ITEM; digit < DIGITS; digit += ITEMS)
        if (counts[digit] > 0)
            ATOMIC_ADD(search->counts + digit, counts[digit]);
}

/* A group for each search. */
KERNEL(ITEMS, 1) select_digit(OUTPUT(searches), int shift) {
    BIND(searches);
    GLOBAL Search *search = (GLOBAL Search *)searches + GROUP;
    if (ITEM > 0)
        return;
    uint rank = search->rank;
    int digit = 0;
    while (digit < DIGITS - 1 && rank >= search->counts[digit])
        rank -= search->counts[digit++];
    search->rank = rank;
    search->key |= (Key)digit << shift;
    for (digit = 0; digit < DIGITS; digit++)
        search->counts[digit] = 0;
}
