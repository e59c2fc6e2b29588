/* How the passes over A and B read them. A group takes 16 lines and 256 of k, and an item a run:
 * every 16th value of one line. It writes its pieces side by side, since any order of k will do
 * that A and B share:
 *
 *     k        0 1 2 ... 15 16 17 ...        a plane    0 16 32 ... 240  1 17 33 ...
 *     item     0 1 2 ... 15  0  1 ...                   <--- item 0 --->  <- item 1
 *
 * Where a value is one real number, a complex product is a real one of twice the k and twice the n:
 *
 *     | re a   im a |  x  |  re b   im b |
 *                         | -im b   re b |                                                     */
#pragma once

#include "state.cu"

/* `first_line` to `end_line` are wanted. Lines and k count values. */
#define LINE_PARAMETERS const REAL *from, long ld, int is_b, int k, int first_line, int end_line
#define LINE_ARGUMENTS from, ld, (bool)is_b, k, first_line, end_line

/* Each method has a kernel `split_cut`. */
#define CUT_PARAMETERS                                                                             \
    LINE_PARAMETERS, const line_facts *facts, char *planes, long plane_bytes,                      \
        const decision *decided

/* A value is so many `reals`: one, or a whole element. */
template <int reals> struct line_run {
    double values[reals][RUN];
    int real_line; /* whose facts it has */
    long place;    /* of its pieces in a plane */
    bool is_wanted;

    __device__ __forceinline__ line_run(const REAL *from, long ld, bool is_b, int k,
                                        int first_line, int end_line) {
        const bool k_major = is_b ? B_K_MAJOR : A_K_MAJOR;
        const uint along = (k + ITEMS - 1) / ITEMS;
        const int own = k_major ? ITEM % RUN : ITEM / RUN;
        const int first = GROUP % along * ITEMS;
        const int line = first_line + GROUP / along * RUN + (k_major ? ITEM / RUN : ITEM % RUN);
        real_line = is_b ? line * reals : line;
        place = (long)(line - first_line) * along * ITEMS + first + own * RUN;
        is_wanted = line < end_line;

        const int per_element = PARTS / reals;
        const int column_part = is_b ? line % per_element : 0;
        const int part = own % per_element ^ column_part;
        const bool is_conjugated = is_b ? B_CONJUGATE : A_CONJUGATE;
        const bool negates = is_conjugated != (per_element == 2 && is_b && column_part == 0);
        const long side = is_b ? line / per_element : line;
        from += operand_offset(k_major, ld, side, (first + own) / per_element) * PARTS + part;
        const long step = operand_offset(k_major, ld, 0, RUN * reals);
        UNROLL
        for (int i = 0; i < RUN * reals; i++) {
            const int real = i % reals, at = i / reals;
            const double value = is_wanted && first + own + at * RUN < k ? from[at * step + real] : 0;
            values[real][at] = negates && part + real == 1 ? -value : value;
        }
    }

    /* `byte(i)` is from 0 to 255, and `flip` is for the bits of each. */
    template <class Byte>
    __device__ __forceinline__ void store_bytes(char *plane, uint flip, Byte byte) const {
        uint words[RUN / 4] = {};
        UNROLL
        for (int i = 0; i < RUN; i++)
            words[i / 4] += byte(i) << 8 * (i % 4);
        flip *= EACH_BYTE;
        *(uint4 *)(plane + place) = {words[0] ^ flip, words[1] ^ flip, words[2] ^ flip,
                                     words[3] ^ flip};
    }
};
