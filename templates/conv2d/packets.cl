/* A packet is WIDTH neighbouring elements as they lie in memory, moved in one access. It is widened
 * apart from its load, so that a kernel can load long before it needs the values. */
#pragma once

#include "../core/types.cl"

/* Halves stay in whole words, since to part or join them would be to wait for the load. */
#ifdef IS_HALF
#define WORD uint
#define WORDS ((WIDTH + 1) / 2)
#else
#define WORD E
#define WORDS WIDTH
#endif

typedef struct __attribute__((aligned(WORDS * sizeof(WORD)))) {
    WORD word[WORDS];
} packet;

INLINE packet packet_or_zeros(GLOBAL const E *from, bool present) {
    packet loaded = {{0}};
    if (present && WIDTH == 1)
        loaded.word[0] = *from;
    else if (present)
        loaded = *(GLOBAL const packet *)from;
    return loaded;
}

INLINE void widen_packet(T *to, packet from) {
#if defined(IS_HALF) && defined(__CUDACC__) && WIDTH == 1
    asm("mov.b32 %0, %0;" : "+r"(from.word[0])); /* hides that half of the word is unused */
#endif
    UNROLL
    for (int i = 0; i < WIDTH; i++)
#ifdef IS_HALF
        to[i] = widen((E)(from.word[i / 2] >> i % 2 * 16));
#else
        to[i] = from.word[i];
#endif
}

#ifdef IS_HALF
INLINE uint narrow_pair(T low, T high) {
    uint pair;
#if __CUDA_ARCH__ >= 800 && defined(IS_BF16)
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
#elif __CUDA_ARCH__ >= 800
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
#else
    pair = narrow(low) | (uint)narrow(high) << 16;
#endif
    return pair;
}
#endif

INLINE void store_packet_if(bool present, GLOBAL E *to, const T *from) {
    packet narrowed;
    UNROLL
    for (int i = 0; i < WORDS; i++)
#ifdef IS_HALF
        narrowed.word[i] = narrow_pair(from[2 * i], from[MIN(2 * i + 1, WIDTH - 1)]);
#else
        narrowed.word[i] = from[i];
#endif
    if (present && WIDTH == 1)
        *to = (E)narrowed.word[0];
    else if (present)
        *(GLOBAL packet *)to = narrowed;
}
