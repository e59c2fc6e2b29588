#include "dtype.h"

#include "halves.h"

#include <float.h>
#include <math.h>
#include <stddef.h>

const char *const gt_dtype_names[] = {
    "f32|float32|single", "f64|float64|double", "i32|int32",       "f16|float16|half",
    "bf16|bfloat16",      "c64|complex64",      "c128|complex128", NULL};

static const struct {
    int bytes;
    double epsilon, storage_epsilon;
} types[GT_DTYPE_COUNT] = {
    [GT_F32] = {4, FLT_EPSILON, 0},
    [GT_F64] = {8, DBL_EPSILON, 0},
    [GT_I32] = {4, 0, 0},
    [GT_F16] = {2, FLT_EPSILON, 0x1p-10},
    [GT_BF16] = {2, FLT_EPSILON, 0x1p-7},
    [GT_C64] = {8, FLT_EPSILON, 0},
    [GT_C128] = {16, DBL_EPSILON, 0},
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

double gt_load(gt_dtype dtype, const void *array, int64_t index) {
    if (dtype == GT_F32)
        return ((const float *)array)[index];
    if (dtype == GT_F64)
        return ((const double *)array)[index];
    if (dtype == GT_I32)
        return ((const int32_t *)array)[index];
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
    else
        ((uint16_t *)array)[index] =
            (dtype == GT_F16 ? gt_to_f16 : gt_to_bf16)(round_to_odd(value));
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
