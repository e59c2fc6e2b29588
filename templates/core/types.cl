/* The element type, chosen by IS_F32, IS_F64, IS_I32, IS_F16, IS_BF16, IS_C64 or IS_C128.
 *
 *   E       an element in memory
 *   T       what it is computed in: E itself, but float for the halves. It has + and converts from
 * 0
 *   REAL    T, or a part of a complex T
 *   VECTOR  16 bytes, which hold VEC of T
 *
 * i32 is unsigned, so that it wraps. */
#pragma once

#include "prelude.cl"

#if defined(IS_F64) || defined(IS_C128)
#define REAL double
#define REALS_IN_VECTOR 2
#elif defined(IS_I32)
#define REAL uint
#define REALS_IN_VECTOR 4
#else
#define REAL float
#define REALS_IN_VECTOR 4
#endif
typedef PASTE(REAL, REALS_IN_VECTOR) VECTOR;

#if defined(IS_C64) || defined(IS_C128)

#define IS_COMPLEX 1
#define VEC (REALS_IN_VECTOR / 2)

#ifdef __CUDACC__
struct __align__(2 * sizeof(REAL)) T {
    REAL x, y;
    T() = default;
    __device__ T(REAL real) : x(real), y(0) {}
};
#else
typedef PASTE(REAL, 2) T;
#endif

INLINE T from_parts(REAL x, REAL y) {
    T z;
    z.x = x;
    z.y = y;
    return z;
}

#ifdef __CUDACC__
INLINE T operator+(T a, T b) {
    return from_parts(a.x + b.x, a.y + b.y);
}
#endif

INLINE T multiply_add(T a, T b, T sum) {
    return from_parts(sum.x + a.x * b.x - a.y * b.y, sum.y + a.x * b.y + a.y * b.x);
}

/* A real scalar scales the parts apart, so that an infinity in one leaves the other as it is. */
INLINE T scale(T scalar, T z) {
    return scalar.y == 0 ? from_parts(scalar.x * z.x, scalar.x * z.y)
                         : multiply_add(scalar, z, (T)0);
}

INLINE T conjugate_if(bool wanted, T z) {
    return wanted ? from_parts(z.x, -z.y) : z;
}

INLINE bool equals(T z, REAL real) {
    return z.x == real && z.y == 0;
}

INLINE void unpack(T *to, VECTOR from) {
    to[0] = from_parts(from.x, from.y);
#if VEC == 2
    to[1] = from_parts(from.z, from.w);
#endif
}

INLINE VECTOR pack(const T *from) {
    VECTOR to;
    to.x = from[0].x;
    to.y = from[0].y;
#if VEC == 2
    to.z = from[1].x;
    to.w = from[1].y;
#endif
    return to;
}

#else

#define VEC REALS_IN_VECTOR
typedef REAL T;

#if BATCH_INVARIANT /* the compiler must have no choice of which products to fuse */
#define multiply_add(a, b, sum) fma(a, b, sum)
#define scale(scalar, value) fma(scalar, value, (T)0)
#else
#define multiply_add(a, b, sum) ((a) * (b) + (sum))
#define scale(scalar, value) ((scalar) * (value))
#endif
#define conjugate_if(wanted, value) (value)
#define equals(value, real) ((value) == (real))

INLINE void unpack(T *to, VECTOR from) {
    to[0] = from.x;
    to[1] = from.y;
#if VEC == 4
    to[2] = from.z;
    to[3] = from.w;
#endif
}

INLINE VECTOR pack(const T *from) {
    VECTOR to;
    to.x = from[0];
    to.y = from[1];
#if VEC == 4
    to.z = from[2];
    to.w = from[3];
#endif
    return to;
}

#endif

/* Moves `width` elements, 1 or VEC, between memory and private variables in one access. */
#define DEFINE_ACCESS(space, SPACE)                                                                \
    INLINE void load_##space(T *to, SPACE const T *from, int width) {                              \
        if (width == 1)                                                                            \
            *to = *from;                                                                           \
        else                                                                                       \
            unpack(to, *(SPACE const VECTOR *)from);                                               \
    }                                                                                              \
    INLINE void store_##space(SPACE T *to, const T *from, int width) {                             \
        if (width == 1)                                                                            \
            *to = *from;                                                                           \
        else                                                                                       \
            *(SPACE VECTOR *)to = pack(from);                                                      \
    }
DEFINE_ACCESS(global, GLOBAL)
DEFINE_ACCESS(shared, SHARED)

/* widen and narrow convert between E and T; load_elements and store_elements do so on the way. */
#if defined(IS_F16) || defined(IS_BF16)

#define IS_HALF 1
typedef ushort E;

INLINE T widen(E bits) {
#if defined(IS_BF16)
    return FLOAT_FROM_BITS((uint)bits << 16);
#elif defined(__CUDACC__)
    T value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    return vload_half(0, (const half *)&bits);
#endif
}

INLINE E narrow(T value) {
    E bits;
#if defined(IS_BF16)
    uint wide = BITS_OF_FLOAT(value);
    bits = isnan(value) ? 0x7FFF : (wide + 0x7FFF + (wide >> 16 & 1)) >> 16;
#elif defined(__CUDACC__)
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
    vstore_half_rte(value, 0, (half *)&bits);
#endif
    return bits;
}

INLINE void load_elements(T *to, GLOBAL const E *from, int width) {
    if (width == 1) {
        *to = widen(*from);
        return;
    }
    ushort4 four = *(GLOBAL const ushort4 *)from;
    to[0] = widen(four.x);
    to[1] = widen(four.y);
    to[2] = widen(four.z);
    to[3] = widen(four.w);
}

INLINE void store_elements(GLOBAL E *to, const T *from, int width) {
    if (width == 1) {
        *to = narrow(*from);
        return;
    }
    ushort4 four;
    four.x = narrow(from[0]);
    four.y = narrow(from[1]);
    four.z = narrow(from[2]);
    four.w = narrow(from[3]);
    *(GLOBAL ushort4 *)to = four;
}

#else

typedef T E;
#define widen(element) (element)
#define narrow(value) (value)
#define load_elements load_global
#define store_elements store_global

#endif
