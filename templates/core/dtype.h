/* The element types that kernels compute in. */
#ifndef GT_DTYPE_H
#define GT_DTYPE_H

#include <stdint.h>

/* The numbers are those of the public gputune_dtype. */
typedef enum { GT_F32, GT_F64, GT_I32, GT_DTYPE_COUNT } gt_dtype;

/* As choices of a field: "f32|float32|..." each, NULL at the end. */
extern const char *const gt_dtype_names[];

int gt_dtype_bytes(gt_dtype dtype);

/* The distance from 1 to the next number; 0 for integers. */
double gt_dtype_epsilon(gt_dtype dtype);

/* Element `index` of an array. A double holds every value of these types exactly. */
double gt_load(gt_dtype dtype, const void *array, int64_t index);
void gt_store(gt_dtype dtype, void *array, int64_t index, double value);

#endif
