/* f32 and c64 products on the tensor cores for halves, in the frame of state.cu. The guard chooses
 * the planes, and tensor.cu has the order of their products.
 *
 *     2 of f16    3 products    23 bits of a value, and no product of the two low parts
 *     3 of bf16   6 products    all 24 bits, of values down to 2^-86 of their line's largest
 *
 * Two planes (after Ootomo and Yokota) move a term by up to 2^-21, and a small value by 2^-39 of
 * its line's largest. That is less than plain f32 loses by rounding its sum, but only where many
 * terms share the sum. */

#include "../../gemm/bf16_planes.cu"
#include "combine.cu"
#include "magnitudes.cu"
#include "survey.cu"

/* An f16 stays finite, and a product of two bf16 stays normal. */
#define F16_BITS 15
#define BF16_BITS 47
#define MOST_EXACT_BITS (BF16_BITS + 63)

/* For two planes, every sum has so many terms, and their sizes add up to so many of the largest. */
#define FEWEST_TERMS 256
#define FEWEST_SHARES 4

struct halves_decision : decision {
    uint has_planes[2]; /* two, or three: the flags of their products */
};

static_assert(sizeof(decision) == 12, "halves.c has the flags' place");

/* A covariance is at most the product of the deviations. That bounds the sum of the terms' sizes
 * for every row and column at once, where u and v are their magnitudes plus one:
 *
 *     sum of |a b|  >=  k (mean u * mean v - deviation u * deviation v - mean u - mean v)       */
INLINE bool has_shared_sums(const operand_facts *both, int k) {
    const float u = FLOAT_FROM_BITS(both[0].per_mean), v = FLOAT_FROM_BITS(both[1].per_mean);
    const float spread = sqrtf(FLOAT_FROM_BITS(both[0].spread) * FLOAT_FROM_BITS(both[1].spread));
    const float largest_term = (1 << 2 * MAGNITUDE_BITS) * u * v;
    return k >= FEWEST_TERMS && k * (1 - spread - u - v) >= FEWEST_SHARES * largest_term;
}

KERNEL(ITEMS, 1) halves_decide(SURVEY_PARAMETERS, halves_decision *decided) {
    SURVEY_BOTH();
    const bool takes_two = has_shared_sums(both, k);
    if (ITEM > 0 || both[0].is_out_of_range || both[1].is_out_of_range ||
        (!takes_two && MAX(both[0].exact_bits, both[1].exact_bits) > MOST_EXACT_BITS))
        return;
    decided->count = takes_two ? 2 : 3;
    decided->bits[0] = decided->bits[1] = takes_two ? F16_BITS : BF16_BITS;
    decided->has_planes[!takes_two] = 1;
}

/* As take_bf16_pair. */
INLINE uint take_f16_pair(float &first, float &second) {
    uint both;
    float taken[2];
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(second), "f"(first));
    UNROLL
    for (int i = 0; i < 2; i++)
        asm("cvt.f32.f16 %0, %1;" : "=f"(taken[i]) : "h"((ushort)(both >> 16 * i)));
    first -= taken[0];
    second -= taken[1];
    return both;
}

KERNEL(ITEMS, 1) split_cut(CUT_PARAMETERS) {
    const int count = decided->count;
    if (count == 0)
        return;
    const line_run<1> run(LINE_ARGUMENTS);
    if (!run.is_wanted)
        return;
    const double scale = power_of_two(scaling_exponent(facts[run.real_line], decided->bits[is_b]));
    float left[RUN];
    UNROLL
    for (int i = 0; i < RUN; i++)
        left[i] = (float)(run.values[0][i] * scale);
    for (int plane = 0; plane < count; plane++) {
        uint pairs[RUN / 2];
        UNROLL
        for (int i = 0; i < RUN; i += 2)
            pairs[i / 2] = count == 2 ? take_f16_pair(left[i], left[i + 1])
                                      : take_bf16_pair(left[i], left[i + 1]);
        uint4 *to = (uint4 *)((ushort *)(planes + plane * plane_bytes) + run.place);
        to[0] = {pairs[0], pairs[1], pairs[2], pairs[3]};
        to[1] = {pairs[4], pairs[5], pairs[6], pairs[7]};
    }
}

INLINE void find_sums(double (&sums)[4], const char *planes, long place, long, const decision *) {
    const float4 four = *(const float4 *)((const float *)planes + place);
    sums[0] = four.x, sums[1] = four.y, sums[2] = four.z, sums[3] = four.w;
}
