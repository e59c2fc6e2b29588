/* The facts of an operand's lines, and a plane of its magnitudes. Those depend on a line's top, yet
 * the operand is read only once: each run first has magnitudes under its own top, which are then
 * shifted down. Until then, a byte's highest bit says that its value is not 0. */
#pragma once

#include "lines.cu"

/* As line_facts has them. Infinities and NaN have the highest top of all. */
struct __align__(4) run_range {
    ushort top, low;
};

KERNEL(ITEMS, 1) split_runs(LINE_PARAMETERS, char *plane, run_range *ranges) {
    const line_run<1> run(LINE_ARGUMENTS);
    if (!run.is_wanted)
        return;
    uint top = 0, low = 0;
    UNROLL
    for (double value : run.values[0]) {
        const ulong bits = __double_as_longlong(fabs(value));
        const uint exponent = MAX((uint)(bits >> 52), 1);
        if (bits != 0) {
            top = MAX(top, exponent);
            low = MAX(low, LOW_ORIGIN - exponent - (__ffsll(bits | 1UL << 52) - 1));
        }
    }
    ranges[run.place / RUN] = {(ushort)top, (ushort)low};
    run.store_bytes(plane, 0, [&](int i) {
        const ulong bits = __double_as_longlong(fabs(run.values[0][i]));
        const uint leading = (uint)(bits >> (53 - MAGNITUDE_BITS)) % 64 + 64;
        return bits == 0 ? 0 : 128 + (leading >> MIN(top - (uint)(bits >> 52), MAGNITUDE_BITS));
    });
}

template <class Join> INLINE uint over_warp(uint value, Join join) {
    UNROLL
    for (int distance = 1; distance < 32; distance *= 2)
        value = join(value, __shfl_xor_sync(~0U, value, distance));
    return value;
}

/* Moves four magnitudes `shift` bits down, and adds them to the line's sums. */
INLINE void settle(uint &bytes, uint shift, line_facts &own) {
    const uint not_zero = bytes >> MAGNITUDE_BITS & EACH_BYTE;
    bytes = bytes >> shift & (127 >> shift) * EACH_BYTE;
    own.sum = __dp4a(bytes + not_zero, EACH_BYTE, own.sum);
    own.squares = __dp4a(bytes + not_zero, bytes + not_zero, own.squares);
}

/* A warp takes a line. */
KERNEL(ITEMS, 1)
split_lines(int lines, int runs, uint4 *plane, const run_range *ranges, line_facts *facts) {
    const int line = GROUP * (ITEMS / 32) + ITEM / 32, lane = ITEM % 32;
    if (line >= lines)
        return;
    plane += (long)line * runs;
    ranges += (long)line * runs;
    line_facts own = {};
    UNROLL_BY(4)
    for (int run = lane; run < runs; run += 32) {
        const run_range range = ranges[run];
        own.top = MAX(own.top, range.top);
        own.low = MAX(own.low, range.low);
    }
    auto larger = [](uint a, uint b) { return MAX(a, b); };
    own.top = over_warp(own.top, larger);
    own.low = over_warp(own.low, larger);

    const int at_once = 4;
    for (int first = lane; first < runs; first += 32 * at_once) {
        uint4 bytes[at_once];
        uint shifts[at_once];
        UNROLL
        for (int i = 0; i < at_once; i++) {
            const int run = first + 32 * i < runs ? first + 32 * i : first;
            bytes[i] = plane[run];
            shifts[i] = MIN(own.top - ranges[run].top, MAGNITUDE_BITS);
        }
        UNROLL
        for (int i = 0; i < at_once && first + 32 * i < runs; i++) {
            settle(bytes[i].x, shifts[i], own);
            settle(bytes[i].y, shifts[i], own);
            settle(bytes[i].z, shifts[i], own);
            settle(bytes[i].w, shifts[i], own);
            if (KEEPS_MAGNITUDES)
                plane[first + 32 * i] = bytes[i];
        }
    }
    auto both = [](uint a, uint b) { return a + b; };
    own.sum = over_warp(own.sum, both);
    own.squares = over_warp(own.squares, both);
    if (lane == 0)
        facts[line] = own;
}
