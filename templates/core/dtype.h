/* The element types that kernels work on. */
#ifndef GT_DTYPE_H
#define GT_DTYPE_H

#include <stdbool.h>
#include <stdint.h>

/* The numbers are those of the public gputune_dtype. */
typedef enum {
    GT_F32,
    GT_F64,
    GT_I32,
    GT_F16,
    GT_BF16,
    GT_C64,
    GT_C128,
    GT_DTYPE_COUNT, /* of the types that a problem can have. Only operands have the rest */
    GT_E4M3 = GT_DTYPE_COUNT,
    GT_E5M2,
    GT_I8,
    GT_U8,
    GT_OPERAND_DTYPE_COUNT,
    GT_BYTES = 255 /* only in a user's kernel: an operand of any other type, as its bytes */
} gt_dtype;

/* Holds every value of every type exactly. */
typedef double _Complex gt_number;

/* As choices of a field: "f32|float32|..." each, NULL at the end. */
extern const char *const gt_dtype_names[];

int gt_dtype_bytes(gt_dtype dtype);

static inline bool gt_dtype_is_half(gt_dtype dtype) {
    return dtype == GT_F16 || dtype == GT_BF16;
}

static inline bool gt_dtype_is_integer(gt_dtype dtype) {
    return dtype == GT_I32 || dtype == GT_I8 || dtype == GT_U8;
}

static inline bool gt_dtype_is_complex(gt_dtype dtype) {
    return dtype == GT_C64 || dtype == GT_C128;
}

/* The type of sums and scalars: f32 for the halves, which are only stored, else the type itself. */
static inline gt_dtype gt_arithmetic_dtype(gt_dtype dtype) {
    return gt_dtype_is_half(dtype) ? GT_F32 : dtype;
}

/* The distance from 1 to the next number of its arithmetic; 0 for integers. */
double gt_dtype_epsilon(gt_dtype dtype);

/* The same for storing a result, where that rounds again; else 0. */
double gt_storage_epsilon(gt_dtype dtype);

/* Element `index` of an array of a real type. */
double gt_load(gt_dtype dtype, const void *array, int64_t index);
void gt_store(gt_dtype dtype, void *array, int64_t index, double value);

/* The nearest value that a real type has. */
double gt_rounded(gt_dtype dtype, double value);

/* gt_load and gt_store for any type. A real type drops the imaginary part. */
gt_number gt_load_number(gt_dtype dtype, const void *array, int64_t index);
void gt_store_number(gt_dtype dtype, void *array, int64_t index, gt_number value);

#endif
