/* The arithmetic of one level on one block, in either direction. host_typed.h does the same.
 *
 * The plain butterfly adds and then scales, which is best for tiny values, but its sums can
 * overflow where its results would not. So a block that is not moderate is scaled down by HEADROOM
 * first.
 *
 * With the orthonormal scale, the averages between two levels can be too large for the type, though
 * every coefficient fits. Such inner averages are never results, so they have a form of their own:
 * from LARGE on, a set lowest bit says that the value has been divided by HEADROOM. */
#pragma once

#include "bands.cl"

#define HEADROOM ((T)0x1p24f) /* for 2^40 samples, and a block's sum */
#ifdef IS_F64
#define LARGE 0x1p1000
#define ROOT_HALF 0.70710678118654752440
typedef ulong BITS;
#else
#define LARGE 0x1p104f
#define ROOT_HALF 0.70710678118654752440f
typedef uint BITS;
#endif

typedef union {
    T value;
    BITS bits;
} Number;

/* What a level multiplies by, and where the pass lies among the levels of the whole transform. */
typedef struct {
    T factor;
    int levels_before, inner_end;
} Scale;

INLINE Scale scale_of(bool ortho, int levels_before, int all_levels) {
    Scale scale = {ortho ? (DIMS == 1 ? ROOT_HALF : (T)0.5f) : INVERSE ? (T)1 : (T)1 / BANDS,
                   levels_before, ortho ? all_levels : 0};
    return scale;
}

/* Turns the corners of a block into its bands, in place. With another factor it turns them back. */
#define DEFINE_BUTTERFLY(name, type)                                                               \
    INLINE void name(type *block, T factor) {                                                      \
        UNROLL                                                                                     \
        for (int axis = 1; axis < BANDS; axis *= 2) {                                              \
            UNROLL                                                                                 \
            for (int i = 0; i < BANDS; i++)                                                        \
                if (!(i & axis)) {                                                                 \
                    type difference = block[i] - block[i | axis];                                  \
                    block[i] = block[i] + block[i | axis];                                         \
                    block[i | axis] = difference;                                                  \
                }                                                                                  \
        }                                                                                          \
        UNROLL                                                                                     \
        for (int i = 0; i < BANDS; i++)                                                            \
            block[i] = TIMES(block[i], factor);                                                    \
    }
DEFINE_BUTTERFLY(plain_butterfly, T)

/* The sum of a block's magnitudes, of T or of SIMD. */
#if DIMS == 1
#define MAGNITUDE(block) (fabs((block)[0]) + fabs((block)[1]))
#else
#define MAGNITUDE(block)                                                                           \
    ((fabs((block)[0]) + fabs((block)[1])) + (fabs((block)[2]) + fabs((block)[3])))
#endif

/* Whether plain butterflies on values of this total magnitude stay below LARGE. False for NaN. */
#define IS_MODERATE(magnitude) IS_MODERATE_AMONG(magnitude, 1)
#define IS_MODERATE_AMONG(magnitude, equals) ((magnitude) < LARGE / 2 / (equals))

/* Whether element `i` of a level's block is an inner average, as a corner or as a band. */
INLINE bool is_inner(Scale scale, int level, int i, bool as_corner) {
    int of_whole = scale.levels_before + level - as_corner;
    return (as_corner || i == 0) && of_whole > 0 && of_whole < scale.inner_end;
}

INLINE T scaled_down(T value, bool inner) {
    Number number = {value};
    return inner && fabs(value) >= LARGE && number.bits & 1 ? value : TIMES(value, 1 / HEADROOM);
}

INLINE T scaled_up(T value, bool inner) {
    Number small = {value}, whole = {TIMES(value, HEADROOM)};
    small.bits |= 1;
    if (inner && fabs(value) >= LARGE && isfinite(value))
        return small.value;
    if (inner && fabs(whole.value) >= LARGE)
        whole.bits &= ~(BITS)1;
    return whole.value;
}

/* Right for any values. The test runs beside the plain arithmetic, and so adds little latency. */
INLINE void butterfly(T *block, Scale scale, int level) {
    T given[BANDS];
    UNROLL
    for (int i = 0; i < BANDS; i++)
        given[i] = block[i];
    plain_butterfly(block, scale.factor);
    if (IS_MODERATE(MAGNITUDE(given)))
        return;
    UNROLL
    for (int i = 0; i < BANDS; i++)
        block[i] = scaled_down(given[i], is_inner(scale, level, i, !INVERSE));
    plain_butterfly(block, scale.factor);
    UNROLL
    for (int i = 0; i < BANDS; i++)
        block[i] = scaled_up(block[i], is_inner(scale, level, i, INVERSE));
}
