/* What a guard knows of an operand: the most of any of its lines, but those of zeros. */
#pragma once

#include "state.cu"

struct operand_facts {
    uint exact_bits, squares, is_out_of_range;

    /* Floats, of the magnitudes as line_facts sums them: 1 over their mean, and their variance over
     * the mean's square. Positive floats are in the order of their bits. */
    uint per_mean, spread;
};

#define SURVEY_PARAMETERS int m, int n, int k, const line_facts *rows, const line_facts *columns

/* Declares `both`, with A's facts and B's. It is for a kernel of one group. */
#define SURVEY_BOTH()                                                                              \
    SHARED_ARRAY(operand_facts, both, 2);                                                          \
    if (ITEM < 2)                                                                                  \
        both[ITEM] = {};                                                                           \
    BARRIER();                                                                                     \
    survey(both, rows, m, k);                                                                      \
    survey(both + 1, columns, n, k);                                                               \
    BARRIER()

INLINE void take_line(operand_facts &own, const line_facts &line, int k) {
    const float per_mean = (float)k / line.sum;
    const float spread = fmaxf(0, per_mean * line.squares / line.sum - 1);
    own.exact_bits = MAX(own.exact_bits, line.top + 53 - (LOW_ORIGIN - line.low));
    own.squares = MAX(own.squares, line.squares);
    own.is_out_of_range |= line.top < LEAST_TOP || line.top > MOST_TOP;
    own.per_mean = MAX(own.per_mean, BITS_OF_FLOAT(per_mean));
    own.spread = MAX(own.spread, BITS_OF_FLOAT(spread));
}

INLINE void survey(operand_facts *all, const line_facts *lines, int count, int k) {
    operand_facts own = {};
    const int at_once = 8;
    for (int first = ITEM; first < count; first += at_once * ITEMS) {
        line_facts some[at_once];
        UNROLL
        for (int i = 0; i < at_once; i++)
            some[i] = lines[MIN(first + i * ITEMS, count - 1)];
        UNROLL
        for (const line_facts &line : some)
            if (line.top > 0)
                take_line(own, line, k);
    }
    atomicMax(&all->exact_bits, own.exact_bits);
    atomicMax(&all->squares, own.squares);
    atomicMax(&all->is_out_of_range, own.is_out_of_range);
    atomicMax(&all->per_mean, own.per_mean);
    atomicMax(&all->spread, own.spread);
}
