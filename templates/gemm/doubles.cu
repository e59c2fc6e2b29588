/* Products of f64 and c128 on tensor cores, by mma.sync. A tile of accumulators is 16 x 8. A lane
 * has columns 2 (lane % 4) and the next, in rows lane / 4 and 8 below. It brings some terms of
 * those two rows of A, and the same terms of column lane / 4 of B; which k they are is free. */
#pragma once

#include "../core/types.cl"

#if defined(IS_F64) || defined(IS_C128)
#define IS_DOUBLE 1

/* Adds to two pairs of accumulators. `a` has the two rows' terms interleaved. */
INLINE void multiply_reals(double &s0, double &s1, double &s2, double &s3, const double (&a)[4],
                           const double (&b)[2]) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9},"
        "{%0,%1,%2,%3};"
        : "+d"(s0), "+d"(s1), "+d"(s2), "+d"(s3)
        : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
    auto small = [](double &first, double &second, double left, double right) {
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
            : "+d"(first), "+d"(second)
            : "d"(left), "d"(right));
    };
    UNROLL
    for (int i = 0; i < 2; i++) {
        small(s0, s1, a[2 * i], b[i]);
        small(s2, s3, a[2 * i + 1], b[i]);
    }
#endif
}

#if __CUDA_ARCH__ >= 900
INLINE void multiply_reals(double &s0, double &s1, double &s2, double &s3, const double (&a)[8],
                           const double (&b)[4]) {
    asm("mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},"
        "{%4,%5,%6,%7,%8,%9,%10,%11}, {%12,%13,%14,%15}, {%0,%1,%2,%3};"
        : "+d"(s0), "+d"(s1), "+d"(s2), "+d"(s3)
        : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(a[4]), "d"(a[5]), "d"(a[6]), "d"(a[7]),
          "d"(b[0]), "d"(b[1]), "d"(b[2]), "d"(b[3]));
}
#endif

#ifdef IS_C128

/* A negation that does not use the FP64 pipeline. */
INLINE double negated_if(bool wanted, double value) {
    return __longlong_as_double(__double_as_longlong(value) ^ (ulong)wanted << 63);
}

/* The same, into registers of its own. ptxas assembles an operand anew for each use if a register
 * is in it twice, but cannot tell that the grid has one dimension. */
INLINE double copy_negated_if(bool wanted, double value) {
    ulong zero = (ulong)blockIdx.y << 32 | blockIdx.y;
    return negated_if(wanted, __longlong_as_double(__double_as_longlong(value) ^ zero));
}

/* A term of one row of A, as two terms of the instruction's two rows. The upper then makes the real
 * parts, and the lower the imaginary ones:
 *
 *     | re a   -im a |   | re b |
 *     | im a    re a | x | im b |      */
INLINE void spread(double *four, E a) {
    four[0] = a.x;
    four[1] = negated_if(A_CONJUGATE, a.y);
    four[2] = copy_negated_if(A_CONJUGATE == B_CONJUGATE, a.y);
    four[3] = copy_negated_if(B_CONJUGATE, a.x);
}

#endif

#else
#define IS_DOUBLE 0
#endif
