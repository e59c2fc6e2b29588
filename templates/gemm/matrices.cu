/* Four matrices of 8 x 8 halves, between a warp's registers and shared memory. Each lane gives the
 * address of one row of 16 bytes, and holds a pair of each matrix. */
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
