/* The two 8-bit floating-point types of the Open Compute Project.
 *
 *     e4m3   s eeee mmm    up to 448; no infinity, and NaN has all seven bits set
 *     e5m2   s eeeee mm    up to 57344; the upper byte of an f16 */
#ifndef GT_FP8_H
#define GT_FP8_H

#include "halves.h"

#include <math.h>

enum { GT_LARGEST_E4M3 = 448, GT_LARGEST_E5M2 = 57344 };

static inline float gt_from_e5m2(uint8_t bits) {
    return gt_from_f16((uint16_t)(bits << 8));
}

/* In an f16's place, its exponent has a bias that is 8 too large. */
static inline float gt_from_e4m3(uint8_t bits) {
    uint16_t half = (uint16_t)((bits & 0x80) << 8 | (bits & 0x7F) << 7);
    return (bits & 0x7F) == 0x7F ? NAN : 256 * gt_from_f16(half);
}

/* Rounds to the nearest, and ties to even. `past` is the code after that of the largest number. */
static inline uint8_t gt_to_fp8(double value, int mantissa_bits, int least_exponent, int past) {
    int sign = signbit(value) ? 0x80 : 0;
    if (!isfinite(value))
        return (uint8_t)(sign | (isnan(value) ? 0x7F : past));
    int exponent = fabs(value) < ldexp(1, least_exponent) ? least_exponent : ilogb(value);
    int code = ((exponent - least_exponent) << mantissa_bits) +
               (int)rint(ldexp(fabs(value), mantissa_bits - exponent));
    return (uint8_t)(sign | (code < past ? code : past));
}

static inline uint8_t gt_to_e4m3(double value) {
    return gt_to_fp8(value, 3, -6, 0x7F);
}

static inline uint8_t gt_to_e5m2(double value) {
    return gt_to_fp8(value, 2, -14, 0x7C);
}

#endif
