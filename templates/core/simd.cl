/* SIMD is LANES elements (2, 4, 8 or 16) that a CPU works on at once; it needs no alignment in
 * memory. It has +, - and *, and under CUDA it is a plain array. */
#pragma once

#include "types.cl"

#ifdef __CUDACC__

struct SIMD {
    T lane[LANES];
};

#define DEFINE_SIMD_OPERATOR(op)                                                                   \
    INLINE SIMD operator op(SIMD a, SIMD b) {                                                      \
        UNROLL                                                                                     \
        for (int i = 0; i < LANES; i++)                                                            \
            a.lane[i] = a.lane[i] op b.lane[i];                                                    \
        return a;                                                                                  \
    }
DEFINE_SIMD_OPERATOR(+)
DEFINE_SIMD_OPERATOR(-)
DEFINE_SIMD_OPERATOR(*)

INLINE SIMD simd_splat(T value) {
    SIMD all;
    UNROLL
    for (int i = 0; i < LANES; i++)
        all.lane[i] = value;
    return all;
}

#define simd_load(from) (*(const SIMD *)(from))
#define simd_store(to, value) (*(SIMD *)(to) = (value))

#else

typedef PASTE(REAL, LANES) SIMD;
#define simd_splat(value) ((SIMD)(value))
#define simd_load(from) PASTE(vload, LANES)(0, from)
#define simd_store(to, value) PASTE(vstore, LANES)(value, 0, to)

#endif

INLINE SIMD simd_load_elements(GLOBAL const E *from) {
#ifdef IS_HALF
    T values[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++)
        values[i] = widen(from[i]);
    return simd_load(values);
#else
    return simd_load(from);
#endif
}
