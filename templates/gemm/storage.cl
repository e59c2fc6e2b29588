/* An operand in 8 or 4 bits. storage.h draws the order of i4's codes.
 *
 * FORMAT       one of those below
 * GROUP_SIZE   i4 has a scale for so many weights along k; else it is 0
 * ZERO_POINTS  and a zero point, which is otherwise 8 */
#pragma once

#include "../core/types.cl"

#define AS_PLAIN 0
#define AS_E4M3 1
#define AS_E5M2 2
#define AS_I8 3
#define AS_I4 4

#define USUAL_ZERO 8

/* Scales and zero points have `groups` values for each line. */
#if ZERO_POINTS
#define GROUP_PARAMETERS , long groups, INPUT(group_scales), INPUT_OF(unsigned char, zero_points)
#define ZERO_POINT(group) zero_points[group]
#elif GROUP_SIZE
#define GROUP_PARAMETERS , long groups, INPUT(group_scales)
#define ZERO_POINT(group) USUAL_ZERO
#else
#define GROUP_PARAMETERS
#endif

#if FORMAT

/* It makes no subnormal f32 on the way, since a device may flush those. */
INLINE float from_fp8(uint bits) {
    const int mantissa_bits = FORMAT == AS_E4M3 ? 3 : 2;
    const int bias = FORMAT == AS_E4M3 ? 7 : 15;
    const uint first_special = FORMAT == AS_E4M3 ? 0x7F : 0x7C;
    uint size = bits & 0x7F;
    uint wide = (size << (23 - mantissa_bits)) + ((uint)(127 - bias) << 23);
    if (size >> mantissa_bits == 0)
        wide = BITS_OF_FLOAT((float)size / (1 << (bias - 1 + mantissa_bits)));
    if (size >= first_special)
        wide |= 0x7F800000;
    return FLOAT_FROM_BITS(wide | (bits & 0x80) << 24);
}

INLINE T from_byte(uint bits) {
    return FORMAT == AS_I8 ? (T)(int)(signed char)bits : (T)from_fp8(bits);
}

INLINE int i4_code(GLOBAL const unsigned char *line, long depth) {
    long nibble = (depth & -32) + (depth & 6) * 4 + (depth & 1) * 4 + (depth >> 3 & 3);
    return line[nibble >> 1] >> 4 * (nibble & 1) & 15;
}

#endif
