#include "dtype.h"

#include "fp8.h"

#include <float.h>
#include <math.h>
#include <stddef.h>

const char *const gt_dtype_names[] = {"f32|float32|single",
                                      "f64|float64|double",
                                      "i32|int32",
                                      "f16|float16|half",
                                      "bf16|bfloat16",
                                      "c64|complex64",
                                      "c128|complex128",
                                      "e4m3",
                                      "e5m2",
                                      "i8",
                                      "u8",
                                      NULL};

static const struct {
    int bytes;
    double epsilon, storage_epsilon;
} types[GT_OPERAND_DTYPE_COUNT] = {
    [GT_F32] = {4, FLT_EPSILON, 0},
    [GT_F64] = {8, DBL_EPSILON, 0},
    [GT_I32] = {4, 0, 0},
    [GT_F16] = {2, FLT_EPSILON, 0x1p-10},
    [GT_BF16] = {2, FLT_EPSILON, 0x1p-7},
    [GT_C64] = {8, FLT_EPSILON, 0},
    [GT_C128] = {16, DBL_EPSILON, 0},
    [GT_E4M3] = {1, FLT_EPSILON, 0x1p-3},
    [GT_E5M2] = {1, FLT_EPSILON, 0x1p-2},
    [GT_I8] = {1, 0, 0},
    [GT_U8] = {1, 0, 0},
};

int gt_dtype_bytes(gt_dtype dtype) {
    return dtype == GT_BYTES ? 1 : types[dtype].bytes;
}

double gt_dtype_epsilon(gt_dtype dtype) {
    return types[dtype].epsilon;
}

double gt_storage_epsilon(gt_dtype dtype) {
    return types[dtype].storage_epsilon;
}

static double from_byte(gt_dtype dtype, uint8_t bits) {
    if (dtype == GT_E4M3 || dtype == GT_E5M2)
        return dtype == GT_E4M3 ? gt_from_e4m3(bits) : gt_from_e5m2(bits);
    return dtype == GT_I8 && bits > INT8_MAX ? bits - 256 : bits;
}

static uint8_t to_byte(gt_dtype dtype, double value) {
    if (dtype == GT_E4M3 || dtype == GT_E5M2)
        return dtype == GT_E4M3 ? gt_to_e4m3(value) : gt_to_e5m2(value);
    return (uint8_t)(int)value;
}

double gt_load(gt_dtype dtype, const void *array, int64_t index) {
    if (dtype == GT_F32)
        return ((const float *)array)[index];
    if (dtype == GT_F64)
        return ((const double *)array)[index];
    if (dtype == GT_I32)
        return ((const int32_t *)array)[index];
    if (gt_dtype_bytes(dtype) == 1)
        return from_byte(dtype, ((const uint8_t *)array)[index]);
    uint16_t bits = ((const uint16_t *)array)[index];
    return dtype == GT_F16 ? gt_from_f16(bits) : gt_from_bf16(bits);
}

/* An inexact result gets an odd last bit, so that rounding it further is as good as rounding once.
 */
static float round_to_odd(double value) {
    gt_float_bits near = {(float)value};
    if (near.value != value && isfinite(near.value))
        near.bits = (near.bits - (fabsf(near.value) > fabs(value))) | 1;
    return near.value;
}

void gt_store(gt_dtype dtype, void *array, int64_t index, double value) {
    if (dtype == GT_F32)
        ((float *)array)[index] = (float)value;
    else if (dtype == GT_F64)
        ((double *)array)[index] = value;
    else if (dtype == GT_I32)
        ((int32_t *)array)[index] = (int32_t)value;
    else if (gt_dtype_bytes(dtype) == 1)
        ((uint8_t *)array)[index] = to_byte(dtype, value);
    else
        ((uint16_t *)array)[index] =
            (dtype == GT_F16 ? gt_to_f16 : gt_to_bf16)(round_to_odd(value));
}

double gt_rounded(gt_dtype dtype, double value) {
    union {
        double f64;
        float f32;
        int32_t i32;
        uint16_t half;
    } element = {0};
    gt_store(dtype, &element, 0, value);
    return gt_load(dtype, &element, 0);
}

gt_number gt_load_number(gt_dtype dtype, const void *array, int64_t index) {
    if (dtype == GT_C64)
        return ((const float _Complex *)array)[index];
    if (dtype == GT_C128)
        return ((const double _Complex *)array)[index];
    return gt_load(dtype, array, index);
}

void gt_store_number(gt_dtype dtype, void *array, int64_t index, gt_number value) {
    if (dtype == GT_C64)
        ((float _Complex *)array)[index] = (float _Complex)value;
    else if (dtype == GT_C128)
        ((double _Complex *)array)[index] = value;
    else
        gt_store(dtype, array, index, (double)value);
}
