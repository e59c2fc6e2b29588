/* Matrices of 8 x 8 halves in a warp's registers, where each lane holds a pair of each. Four at a
 * time go to or from shared memory, and each lane gives the address of one row of 16 bytes. */
#pragma once

#include "../core/prelude.cl"

template <bool transposed = false> INLINE void load_matrices(uint (&pairs)[4], uint row) {
#define LDMATRIX(how)                                                                              \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];"         \
                 : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])                  \
                 : "r"(row)                                                                        \
                 : "memory")
    if constexpr (transposed)
        LDMATRIX(".trans");
    else
        LDMATRIX("");
}

#if defined(IS_I32)
#define MMA_TYPES "k32.row.col.s32.u8.u8.s32"
#define MMA_SUM "+r"
#else
#define MMA_SUM "+f"
#if defined(IS_F32) && PLANES == 1
#define MMA_TYPES "k8.row.col.f32.tf32.tf32.f32"
#elif defined(IS_F16)
#define MMA_TYPES "k16.row.col.f32.f16.f16.f32"
#else
#define MMA_TYPES "k16.row.col.f32.bf16.bf16.f32"
#endif
#endif

/* sums += A B, for 16 x 8 sums and 32 bytes of k. For doubles, see doubles.cu. */
template <class Sum>
INLINE void multiply_matrices(Sum *sums, const uint *a, uint b_first, uint b_second) {
    asm("mma.sync.aligned.m16n8" MMA_TYPES " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : MMA_SUM(sums[0]), MMA_SUM(sums[1]), MMA_SUM(sums[2]), MMA_SUM(sums[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_first), "r"(b_second));
}

#if __CUDA_ARCH__ >= 900
template <bool transposed> INLINE void store_matrices(uint row, const uint (&pairs)[4]) {
#define STMATRIX(how)                                                                              \
    asm volatile("stmatrix.sync.aligned.m8n8.x4" how ".shared.b16 [%0], {%1, %2, %3, %4};"         \
                 ::"r"(row), "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])            \
                 : "memory")
    if constexpr (transposed)
        STMATRIX(".trans");
    else
        STMATRIX("");
}
#endif
