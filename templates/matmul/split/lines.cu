/* The passes over A and B. A group takes 16 lines and 256 of k, and an item every 16th value of one
 * line. It writes its pieces side by side, since any order of k will do that A and B share:
 *
 *     k        0 1 2 ... 15 16 17 ...        a plane    0 16 32 ... 240  1 17 33 ...
 *     item     0 1 2 ... 15  0  1 ...                   <--- item 0 --->  <- item 1
 *
 * A complex product is a real one of twice the k and twice the n:
 *
 *     | re a   im a |  x  |  re b   im b |
 *                         | -im b   re b |                                                     */
#pragma once

#include "state.cu"

#define RUN 16

/* `first_line` to `end_line` are wanted. Lines and k count real numbers. */
#define LINE_PARAMETERS                                                                            \
    const REAL *from, long ld, int is_b, int k, int first_line, int end_line, line_facts *facts
#define LINE_RUN line_run(from, ld, is_b, k, first_line, end_line)

/* Each method has a kernel `split_cut`. */
#define CUT_PARAMETERS LINE_PARAMETERS, char *planes, long plane_bytes, const decision *decided

struct line_run {
    double values[RUN];
    int line, sharers;
    long place; /* of its pieces in a plane */
    bool is_wanted;

    __device__ __forceinline__ line_run(const REAL *from, long ld, bool is_b, int k,
                                        int first_line, int end_line) {
        const bool k_major = is_b ? B_K_MAJOR : A_K_MAJOR;
        const uint along = (k + ITEMS - 1) / ITEMS;
        const int own = k_major ? ITEM % RUN : ITEM / RUN;
        const int first = GROUP % along * ITEMS;
        line = first_line + GROUP / along * RUN + (k_major ? ITEM / RUN : ITEM % RUN);
        place = (long)(line - first_line) * along * ITEMS + first + own * RUN;
        sharers = k_major ? RUN : 1;
        is_wanted = line < end_line;

        const int column_part = is_b ? line % PARTS : 0, part = own % PARTS ^ column_part;
        const bool is_conjugated = is_b ? B_CONJUGATE : A_CONJUGATE;
        const bool is_negated = part == 1 && is_conjugated != (is_b && column_part == 0);
        const long side = is_b ? line / PARTS : line;
        from += operand_offset(k_major, ld, side, (first + own) / PARTS) * PARTS + part;
        const long step = operand_offset(k_major, ld, 0, RUN);
        UNROLL
        for (int i = 0; i < RUN; i++) {
            const double value = is_wanted && first + own + i * RUN < k ? from[i * step] : 0;
            values[i] = is_negated ? -value : value;
        }
    }

    /* Of the neighbours in the warp that have the same line, one gets all their values joined. */
    template <class Join> __device__ __forceinline__ uint shared(uint value, Join join) const {
        for (int distance = 1; distance < sharers; distance *= 2)
            value = join(value, __shfl_xor_sync(~0U, value, distance));
        return value;
    }

    __device__ bool speaks_for_its_line() const {
        return is_wanted && ITEM % sharers == 0;
    }

    /* `byte(i)` is from 0 to 255, and `flip` is for the bits of each. */
    template <class Byte>
    __device__ __forceinline__ void store_bytes(char *plane, uint flip, Byte byte) const {
        uint words[RUN / 4] = {};
        UNROLL
        for (int i = 0; i < RUN; i++)
            words[i / 4] += byte(i) << 8 * (i % 4);
        flip *= 0x01010101;
        if (is_wanted)
            *(uint4 *)(plane + place) = {words[0] ^ flip, words[1] ^ flip, words[2] ^ flip,
                                         words[3] ^ flip};
    }
};

/* Infinities and NaN have the highest top of all. */
KERNEL(ITEMS, 1) split_ranges(LINE_PARAMETERS) {
    const line_run run = LINE_RUN;
    uint top = 0, low = 0;
    UNROLL
    for (double value : run.values) {
        const ulong bits = __double_as_longlong(fabs(value));
        const uint exponent = MAX((uint)(bits >> 52), 1);
        if (bits != 0) {
            top = MAX(top, exponent);
            low = MAX(low, LOW_ORIGIN - exponent - (__ffsll(bits | 1UL << 52) - 1));
        }
    }
    auto larger = [](uint a, uint b) { return MAX(a, b); };
    top = run.shared(top, larger);
    low = run.shared(low, larger);
    if (run.speaks_for_its_line()) {
        atomicMax(&facts[run.line].top, top);
        atomicMax(&facts[run.line].low, low);
    }
}

#if KEEPS_MAGNITUDES
#define PLANE_PARAMETER , char *plane
#else
#define PLANE_PARAMETER
#endif

KERNEL(ITEMS, 1) split_magnitudes(LINE_PARAMETERS PLANE_PARAMETER) {
    const line_run run = LINE_RUN;
    const double scale =
        run.is_wanted ? power_of_two(scaling_exponent(facts[run.line], MAGNITUDE_BITS)) : 0;
    uint magnitudes[RUN], sum = 0, squares = 0;
    UNROLL
    for (int i = 0; i < RUN; i++) {
        magnitudes[i] = (uint)fmin(fabs(run.values[i]) * scale, 127.0);
        const uint bound = magnitudes[i] + (run.values[i] != 0);
        sum += bound;
        squares += bound * bound;
    }
#if KEEPS_MAGNITUDES
    run.store_bytes(plane, 0, [&](int i) { return magnitudes[i]; });
#endif
    auto both = [](uint a, uint b) { return a + b; };
    sum = run.shared(sum, both);
    squares = run.shared(squares, both);
    if (run.speaks_for_its_line()) {
        atomicAdd(&facts[run.line].sum, sum);
        atomicAdd(&facts[run.line].squares, squares);
    }
}
