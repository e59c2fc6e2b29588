/* The activation that ACTIVATION names by its row in activation.h's table. NaN stays NaN, and each
 * has its limits at the infinities. */
#pragma once

#include "types.cl"

/* A result that is rounded to a half keeps 11 bits at most, so 13 good ones will do. */
#if defined(IS_HALF) && !WIDE_RESULTS
#define IS_ROUGH 1
#endif

#if ACTIVATION > 2

/* A constant that is never a double in a program of floats. */
#if REALS_IN_VECTOR == 2
#define NUMBER(digits) digits
#else
#define NUMBER(digits) digits##f
#endif

/* Each of these is one instruction on an NVIDIA GPU, and good to 2 ulp. */
#if defined(__CUDACC__) && REALS_IN_VECTOR == 4
INLINE T power_of_two(T x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

INLINE T reciprocal(T x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
#else
#define power_of_two exp2
#define reciprocal(x) (1 / (x))
#endif

/* x times a share from 0 to 1, where -infinity has none. A NaN must be in the share too. */
INLINE T share_of(T x, T share) {
    return fmax(x, NUMBER(-1e30)) * share;
}

/* Of x / PER_UNIT, so that callers can fold that factor into their own. */
#if IS_ROUGH
#define PER_UNIT 1.442695f
#define sigmoid(x) reciprocal(1 + power_of_two(-(x)))
#else
#define PER_UNIT 1
#define sigmoid(x) reciprocal(1 + exp(-(x)))
#endif

#if IS_ROUGH
INLINE T positive_part(T x) {
#if __CUDA_ARCH__ >= 800
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(0.0f));
    return x;
#else
    return x < 0 ? 0 : x;
#endif
}

/* GELU is max(x, 0) - |x| tail(|x|), in which nothing cancels. log2(tail) is a minimax polynomial,
 * for an error under 2^-13 (|result| + 2^-14). It ends below -200, where tail is 0. */
INLINE T rough_gelu(T x) {
    const T terms[] = {-1.0001133f,   -1.1492756f,   -0.46391395f,
                       -0.048382561f, 0.0058675901f, -0.00032429827f};
    T size = fmin(fabs(x), 16.0f);
    T log_tail = terms[5];
    UNROLL
    for (int i = 4; i >= 0; i--)
        log_tail = log_tail * size + terms[i];
    return positive_part(x) - size * power_of_two(log_tail);
}
#endif

#endif

INLINE T activate(T x) {
#if ACTIVATION == 0 /* none */
    return x;
#elif ACTIVATION == 1 && defined(IS_I32) /* relu; T is unsigned */
    return (int)x < 0 ? 0 : x;
#elif ACTIVATION == 1
    return x < 0 ? 0 : x;
#elif ACTIVATION == 2 && defined(IS_I32) /* relu6 */
    return (int)x < 0 ? 0 : MIN(x, 6);
#elif ACTIVATION == 2
    return x < 0 ? 0 : x > 6 ? 6 : x;
#elif ACTIVATION == 3 && IS_ROUGH
    return rough_gelu(x);
#elif ACTIVATION == 3 /* gelu */
    return share_of(x, erfc(NUMBER(-0.70710678118654752) * x) / 2);
#elif ACTIVATION == 4 /* gelu_tanh, since (1 + tanh(u)) / 2 = sigmoid(2 u) */
    const T linear = PER_UNIT * NUMBER(1.5957691216057307);
    const T cubic = PER_UNIT * NUMBER(0.071354816272600249);
    return share_of(x, sigmoid(x * (linear + cubic * x * x)));
#elif ACTIVATION == 5 /* silu */
    return share_of(x, sigmoid(PER_UNIT * x));
#else
#error this activation has no kernel code
#endif
}
