#include "dtype.h"

#include <float.h>
#include <stddef.h>

const char *const gt_dtype_names[] = {"f32|float32|single", "f64|float64|double", "i32|int32",
                                      NULL};

int gt_dtype_bytes(gt_dtype dtype) {
    return dtype == GT_F64 ? 8 : 4;
}

double gt_dtype_epsilon(gt_dtype dtype) {
    if (dtype == GT_I32)
        return 0;
    return dtype == GT_F64 ? DBL_EPSILON : FLT_EPSILON;
}

double gt_load(gt_dtype dtype, const void *array, int64_t index) {
    if (dtype == GT_F32)
        return ((const float *)array)[index];
    if (dtype == GT_F64)
        return ((const double *)array)[index];
    return ((const int32_t *)array)[index];
}

void gt_store(gt_dtype dtype, void *array, int64_t index, double value) {
    if (dtype == GT_F32)
        ((float *)array)[index] = (float)value;
    else if (dtype == GT_F64)
        ((double *)array)[index] = value;
    else
        ((int32_t *)array)[index] = (int32_t)value;
}
