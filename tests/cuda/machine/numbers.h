/* The number formats of the tensor cores. */
#ifndef FAKE_NUMBERS_H
#define FAKE_NUMBERS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum { F16, BF16, TF32, U8, S8, E4M3, E5M2, F64 } input_type;

enum {
    TF32_SPARE_BITS = 13,
    BF16_SPARE_BITS = 16,
    FP8_SUM_SPARE_BITS = 10,
    HALF_NAN = 0x7FFF,
    F16_INFINITY = 0x7C00
};

static inline float as_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double as_double(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint32_t cut_bits(uint32_t bits, int spare) {
    return bits >> spare << spare;
}

/* Rounds a float's lowest bits away, to nearest even. */
static inline uint32_t round_bits(uint32_t bits, int spare) {
    if (isnan(as_float(bits)))
        return cut_bits(INT32_MAX, spare);
    return cut_bits(bits + (1U << (spare - 1)) - 1 + (bits >> spare & 1), spare);
}

static inline float widen_f16(uint16_t bits) {
    uint32_t sign = (uint32_t)(bits >> 15) << 31;
    uint32_t rest = (uint32_t)(bits & INT16_MAX) << 13;
    if ((bits & F16_INFINITY) == F16_INFINITY)
        return as_float(sign | rest | float_bits(INFINITY));
    if ((bits & F16_INFINITY) == 0)
        return as_float(sign | float_bits((float)(bits & INT16_MAX) * 0x1p-24F));
    return as_float(sign | rest) * 0x1p112F;
}

static inline uint16_t narrow_f16(float value) {
    uint32_t sign = float_bits(value) >> 31 << 15;
    float size = fabsf(value);
    if (isnan(value))
        return HALF_NAN;
    if (size >= 0x1p16F)
        return sign | F16_INFINITY;
    if (size < 0x1p-14F)
        return sign | (uint32_t)lrintf(size * 0x1p24F);
    return sign | round_bits(float_bits(size * 0x1p-112F), 13) >> 13;
}

static inline double widen_e4m3(uint8_t bits) {
    int exponent = bits >> 3 & 15;
    int mantissa = bits & 7;
    double size = exponent ? ldexp(8 + mantissa, exponent - 10) : ldexp(mantissa, -9);
    return (bits & 0x7F) == 0x7F ? NAN : bits >> 7 ? -size : size;
}

static inline bool is_integer(input_type type) {
    return type == U8 || type == S8;
}

static inline int input_bytes(input_type type) {
    return type == F64 ? 8 : type == TF32 ? 4 : type == F16 || type == BF16 ? 2 : 1;
}

/* The element in the lowest of `bits`. */
static inline double input_value(input_type type, uint64_t bits) {
    switch (type) {
    case F16:
        return widen_f16((uint16_t)bits);
    case BF16:
        return as_float((uint32_t)bits << BF16_SPARE_BITS);
    case TF32:
        return as_float(cut_bits((uint32_t)bits, TF32_SPARE_BITS));
    case U8:
        return (uint8_t)bits;
    case S8:
        return (int8_t)bits;
    case E4M3:
        return widen_e4m3((uint8_t)bits);
    case E5M2:
        return widen_f16((uint16_t)(bits << 8));
    default:
        return as_double(bits);
    }
}

/* Adds one instruction's products to a 32-bit sum: integers wrap, floats round toward zero. */
static inline uint32_t accumulate(input_type type, uint32_t sum, double products) {
    if (is_integer(type))
        return sum + (uint32_t)(int32_t)products;
    double exact = as_float(sum) + products;
    float nearest = (float)exact;
    uint32_t bits =
        float_bits(nearest) - ((fabsf(nearest) > fabs(exact)) & (fabs(exact) < 0x1p128));
    return type == E4M3 || type == E5M2 ? cut_bits(bits, FP8_SUM_SPARE_BITS) : bits;
}

#endif
