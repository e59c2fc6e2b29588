/* How a warp of kernel.cu takes a slab, which is part of a step, from shared memory to its
 * accumulators.
 *
 * A k-major operand lies there as lines of 128 bytes along k, swizzled. A transposed one has a line
 * for each k, padded so that those which a warp reads at once fall in different banks:
 *
 *     k-major     k ->              transposed    side ->
 *       side |  ##.......             k |  ##.........  pad
 *            v  ##.......               v  ##.........  pad
 *
 * Accumulators come in tiles of 16 x 8. A lane has columns 2 (lane % 4) and the next, in rows lane
 * / 4 and 8 below. */
#pragma once

#include "../doubles.cu"
#include "../matrices.cu"
#include "../tensor.cu"

#define TILES_M (WARP_M / 16)
#define TILES_N (WARP_N / 8)
#define TRANSPOSED_PITCH(side) ((side) * INPUT_BYTES + (INPUT_BYTES == 2 ? 16 : 32))
#define LINES_BYTES(side, transposed)                                                              \
    ((transposed) ? STEP_DEPTH * TRANSPOSED_PITCH(side) : (side)*STEP_BYTES)

#if IS_DOUBLE

/* The order of k within a step is free. These are the k that a row's four lanes take as one term,
 * which spread over the banks. A transposed operand's lines are stored in this order. */
INLINE int k_of_line(int line) {
    int lane = line % 4, term = line / 4;
    return sizeof(E) == 8 ? lane % 2 + lane / 2 * 8 + 2 * term : 2 * lane + term;
}

/* The lane's element of the 8 lines from `first` on. */
template <int side, bool transposed> INLINE E load_element(const char *lines, int first, int term) {
    int row = ITEM % 32 / 4, line = ITEM % 4 + 4 * term;
    int offset = transposed ? line * TRANSPOSED_PITCH(side) + (first + row) * INPUT_BYTES
                        : first * STEP_BYTES + swizzle(row, k_of_line(line) * INPUT_BYTES);
    E element = *(const E *)(lines + offset);
#ifdef IS_F64
    asm("" : "+d"(element)); /* or the load would be put off to the top of the main loop */
#endif
    return element;
}

#define SLABS 2
#define SLAB_TERMS (STEP_DEPTH / 4 / SLABS)

struct fragments {
    E a[2 * TILES_M][SLAB_TERMS], b[TILES_N][SLAB_TERMS];
};

INLINE void load_fragments(fragments &f, const char *a, const char *b, int slab) {
    UNROLL
    for (int term = 0; term < SLAB_TERMS; term++) {
        UNROLL
        for (int i = 0; i < 2 * TILES_M; i++)
            f.a[i][term] = load_element<BLOCK_M, A_TRANSPOSED>(a, 8 * i, slab * SLAB_TERMS + term);
        UNROLL
        for (int j = 0; j < TILES_N; j++)
            f.b[j][term] = load_element<BLOCK_N, B_TRANSPOSED>(b, 8 * j, slab * SLAB_TERMS + term);
    }
}

INLINE void multiply_tile(T (&s)[4], const fragments &f, int i, int j) {
#ifdef IS_C128
    UNROLL
    for (int below = 0; below < 2; below++) {
        double a[4];
        spread(a, f.a[2 * i + below][0]);
        T *pair = s + 2 * below;
        multiply_reals(pair[0].x, pair[1].x, pair[0].y, pair[1].y, a, {f.b[j][0].x, f.b[j][0].y});
    }
#else
    const E *upper = f.a[2 * i], *lower = f.a[2 * i + 1];
    multiply_reals(s[0], s[1], s[2], s[3], {upper[0], lower[0], upper[1], lower[1]}, f.b[j]);
#endif
}

#else

INLINE int k_of_line(int line) {
    return line;
}

/* A step is four slabs of 32 bytes, which lie in registers alike for all these types. */
#define SLABS 4

struct fragments {
    uint a[TILES_M][4], b[TILES_N][2];
};

/* The tensor cores would truncate. cvt.rna will not do: it leaves a NaN as it is, and one whose
 * payload is all in the low bits then becomes infinite. Before sm_90, half of tf32's last place is
 * added instead, by an instruction that makes a NaN quiet. */
INLINE void round_to_tf32(uint &bits) {
#if __CUDA_ARCH__ >= 900
    asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(FLOAT_FROM_BITS(bits)));
#else
    bits = BITS_OF_FLOAT(fmaf(FLOAT_FROM_BITS(bits & 0xFF800000), 0x1p-11F, FLOAT_FROM_BITS(bits)));
#endif
}

/* Loads four squares of 8 lines x 16 bytes, from `first` along the side on. Each eight lanes name
 * one, which is `down` 0 or 1 along the side and `along` that many 16 bytes of k. */
template <int side, bool transposed>
INLINE void ldmatrix(uint &w, uint &x, uint &y, uint &z, const char *lines, int first, int down,
                         int along) {
    int row = ITEM % 8;
    uint address = shared_address(
        lines + (transposed
                     ? (8 * along + row) * TRANSPOSED_PITCH(side) + (first + 8 * down) * INPUT_BYTES
                     : (first + 8 * down) * STEP_BYTES + swizzle(row, 16 * along)));
    uint pairs[4];
    load_matrices<transposed>(pairs, address);
    w = pairs[0], x = pairs[1], y = pairs[2], z = pairs[3];
#if defined(IS_F32) && !IS_SPLIT
    round_to_tf32(w), round_to_tf32(x), round_to_tf32(y), round_to_tf32(z);
#endif
}

INLINE void load_fragments(fragments &f, const char *a, const char *b, int slab) {
    int square = ITEM % 32 / 8;
    UNROLL
    for (int i = 0; i < TILES_M; i++)
        ldmatrix<BLOCK_M, A_TRANSPOSED>(f.a[i][0], f.a[i][1], f.a[i][2], f.a[i][3], a, 16 * i,
                                        square % 2, 2 * slab + square / 2);
    UNROLL
    for (int j = 0; j < TILES_N; j += 2)
        ldmatrix<BLOCK_N, B_TRANSPOSED>(f.b[j][0], f.b[j][1], f.b[j + 1][0], f.b[j + 1][1], b,
                                        8 * j, square / 2, 2 * slab + square % 2);
}

INLINE void multiply_tile(T (&s)[4], const fragments &f, int i, int j) {
    multiply_matrices(s, f.a[i], f.b[j][0], f.b[j][1]);
}

#endif
