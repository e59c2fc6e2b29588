/* An n-dimensional array in host memory, as read from a file or about to be written to one. */
#ifndef GT_ARRAY_H
#define GT_ARRAY_H

#include "dtype.h"
#include "status.h"

#include <stdbool.h>

enum { GT_MAX_RANK = 8 };

/* What files can hold. */
typedef enum {
    GT_ELEMENT_BOOL,
    GT_ELEMENT_U8,
    GT_ELEMENT_I8,
    GT_ELEMENT_U16,
    GT_ELEMENT_I16,
    GT_ELEMENT_U32,
    GT_ELEMENT_I32,
    GT_ELEMENT_U64,
    GT_ELEMENT_I64,
    GT_ELEMENT_F16,
    GT_ELEMENT_F32,
    GT_ELEMENT_F64,
    GT_ELEMENT_C64,
    GT_ELEMENT_C128,
    GT_ELEMENT_BF16 /* only in memory: convert it before writing */
} gt_element;

/* The data is dense, in C order and in the host's byte order. */
typedef struct {
    gt_element element;
    int rank;
    int64_t shape[GT_MAX_RANK];
    void *data;
    /* A picture is HxW (grey) or HxWxC: grey and alpha, RGB, or RGB and alpha. */
    bool is_picture;
} gt_array;

/* Allocates zeros of a type that kernels compute in. */
gt_status gt_array_create(gt_array *array, gt_dtype dtype, int rank, const int64_t *shape);

/* Allocates zeros of any element type. */
gt_status gt_array_allocate(gt_array *array, gt_element element, int rank, const int64_t *shape);

/* Safe on a zeroed or already freed array. */
void gt_array_free(gt_array *array);

int64_t gt_array_count(const gt_array *array);
int64_t gt_array_bytes(const gt_array *array);

int gt_sample_bytes(gt_element element);

/* Element `index` in C order. The real part of a complex one. Exact, but for 64-bit integers beyond
 * 2^53. */
double gt_array_get(const gt_array *array, int64_t index);

/* The type to compute in when none is asked for: f64 for f64, i32 for 32- and 64-bit integers, and
 * f32 for the rest. */
gt_dtype gt_array_natural_dtype(const gt_array *array);

bool gt_array_is_complex(const gt_array *array);

/* Converts in place. A value that i32 cannot hold exactly or that would become infinite, or a
 * complex array for a real type, is refused; `name` is for the message. */
gt_status gt_array_convert(gt_array *array, gt_dtype dtype, const char *name);

/* Writes "3x4", or "a scalar", into `text` and returns it. */
const char *gt_array_shape_text(const gt_array *array, char text[static 192]);

/* Whether the shape is HxW, or HxWxC with 1 to 4 channels, and not empty. */
bool gt_has_picture_shape(const gt_array *array);

/* 1 for HxW; alpha counts. */
int gt_picture_channels(const gt_array *picture);

bool gt_picture_has_alpha(const gt_array *picture);

/* The least depth that writes these elements back unclamped: 8 or 16 for unsigned samples of that
 * size, else 32. Ask before gt_array_convert. */
int gt_picture_depth(const gt_array *picture);

/* Creates the colour channels as CxHxW `planes` (C is 1 or 3) and the HxW `alpha`, both of the
 * picture's element type. Without an alpha channel `alpha` is zeroed. */
gt_status gt_picture_split(const gt_array *picture, gt_array *planes, gt_array *alpha);

/* The reverse, in the element type of `planes`, to which `alpha` (NULL or zeroed for none) is
 * converted if that is a type that kernels compute in. A single channel gives HxW. */
gt_status gt_picture_join(const gt_array *planes, const gt_array *alpha, gt_array *picture);

#endif
