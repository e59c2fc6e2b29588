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

/* sums += A B, for 16 x 8 sums and 16 terms. */
INLINE void multiply_halves(float *sums, const uint *a, uint b_first, uint b_second) {
#ifdef IS_F16
#define HALF_TYPES "f16.f16"
#else
#define HALF_TYPES "bf16.bf16"
#endif
    asm("mma.sync.aligned.m16n8k16.row.col.f32." HALF_TYPES ".f32"
        " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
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
