/* Loads that do not pass through registers. Those to shared memory are for sm_80 and later. */
#pragma once

#include "prelude.cl"

INLINE uint shared_address(const void *pointer) {
    return (uint)__cvta_generic_to_shared(pointer);
}

/* Where the 16 bytes do not exist, zeros arrive and nothing is read. They go past the L1 cache,
 * unless the block will read them `again`. */
#define CP_ASYNC(cache)                                                                            \
    asm volatile("cp.async." cache ".shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), \
                 "l"(from), "r"(exists ? 16 : 0))

template <bool again> INLINE void cp_async(char *to, const char *from, bool exists) {
    if constexpr (again)
        CP_ASYNC("ca");
    else
        CP_ASYNC("cg");
}

INLINE void cp_async_wait_all() {
    asm volatile("cp.async.wait_all;" ::: "memory");
}

#if __CUDA_ARCH__ >= 900
/* Orders the accesses to shared memory that this thread has seen before the TMA's and wgmma's. */
INLINE void fence_proxy_async() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}
#endif

INLINE void prefetch_to_l2(const void *from) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(from));
}
