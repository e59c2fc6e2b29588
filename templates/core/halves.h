/* Between f32 and the bits of f16 and bf16, rounding to the nearest and ties to even. */
#ifndef GT_HALVES_H
#define GT_HALVES_H

#include <stdint.h>

typedef union {
    float value;
    uint32_t bits;
} gt_float_bits;

static inline float gt_from_bf16(uint16_t bits) {
    return (gt_float_bits){.bits = (uint32_t)bits << 16}.value;
}

static inline uint16_t gt_to_bf16(float value) {
    uint32_t bits = (gt_float_bits){value}.bits;
    if ((bits & 0x7FFFFFFF) > 0x7F800000)
        return 0x7FFF;
    return (uint16_t)((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

/* Scaling by 2^112 moves the exponent's bias, and makes subnormal halves normal. */
static inline float gt_from_f16(uint16_t bits) {
    gt_float_bits shifted = {.bits = (uint32_t)(bits & 0x7FFF) << 13};
    gt_float_bits wide = {shifted.value * 0x1p112F};
    wide.bits |= ((bits & 0x7C00) == 0x7C00 ? 0x7F800000U : 0) | (uint32_t)(bits & 0x8000) << 16;
    return wide.value;
}

static inline uint16_t gt_to_f16(float value) {
    uint32_t bits = (gt_float_bits){value}.bits;
    uint32_t sign = bits >> 16 & 0x8000;
    bits &= 0x7FFFFFFF;
    if (bits >= 0x47800000) /* 65536, past the largest */
        return (uint16_t)(sign | (bits > 0x7F800000 ? 0x7E00 : 0x7C00));
    if (bits < 0x38800000) /* subnormal: adding 0.5 rounds to a multiple of 2^-24 */
        return (uint16_t)(sign | ((gt_float_bits){(gt_float_bits){.bits = bits}.value + 0.5F}.bits &
                                  0x7FF));
    return (uint16_t)(sign | (bits - (112U << 23) + 0xFFF + (bits >> 13 & 1)) >> 13);
}

#endif
