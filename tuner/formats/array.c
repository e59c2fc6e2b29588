#include "array.h"

#include "util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const gt_element element_of_dtype[GT_DTYPE_COUNT] = {
    [GT_F32] = GT_ELEMENT_F32,  [GT_F64] = GT_ELEMENT_F64,   [GT_I32] = GT_ELEMENT_I32,
    [GT_F16] = GT_ELEMENT_F16,  [GT_BF16] = GT_ELEMENT_BF16, [GT_C64] = GT_ELEMENT_C64,
    [GT_C128] = GT_ELEMENT_C128};

int gt_sample_bytes(gt_element element) {
    static const int bytes[] = {
        [GT_ELEMENT_BOOL] = 1, [GT_ELEMENT_U8] = 1,    [GT_ELEMENT_I8] = 1,  [GT_ELEMENT_U16] = 2,
        [GT_ELEMENT_I16] = 2,  [GT_ELEMENT_U32] = 4,   [GT_ELEMENT_I32] = 4, [GT_ELEMENT_U64] = 8,
        [GT_ELEMENT_I64] = 8,  [GT_ELEMENT_F16] = 2,   [GT_ELEMENT_F32] = 4, [GT_ELEMENT_F64] = 8,
        [GT_ELEMENT_C64] = 8,  [GT_ELEMENT_C128] = 16, [GT_ELEMENT_BF16] = 2};
    return bytes[element];
}

gt_status gt_array_allocate(gt_array *array, gt_element element, int rank, const int64_t *shape) {
    gt_array made = {.element = element, .rank = rank};
    if (rank < 0 || rank > GT_MAX_RANK)
        return gt_fail(GT_INVALID, "an array has at most %d axes, not %d", GT_MAX_RANK, rank);
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0)
            return gt_fail(GT_INVALID, "an axis cannot have length %" PRId64, shape[axis]);
        made.shape[axis] = shape[axis];
    }
    int64_t bytes = gt_array_bytes(&made);
    made.data = bytes < INT64_MAX ? calloc(gt_max(bytes, 1), 1) : NULL;
    if (!made.data) {
        char text[192];
        return gt_fail(GT_NO_MEMORY, "out of host memory for an array of %s",
                       gt_array_shape_text(&made, text));
    }
    *array = made;
    return GT_OK;
}

gt_status gt_array_create(gt_array *array, gt_dtype dtype, int rank, const int64_t *shape) {
    return gt_array_allocate(array, element_of_dtype[dtype], rank, shape);
}

void gt_array_free(gt_array *array) {
    free(array->data);
    *array = (gt_array){0};
}

int64_t gt_array_count(const gt_array *array) {
    int64_t count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        count = gt_mul(count, array->shape[axis]);
    return count;
}

int64_t gt_array_bytes(const gt_array *array) {
    return gt_mul(gt_array_count(array), gt_sample_bytes(array->element));
}

bool gt_array_is_complex(const gt_array *array) {
    return array->element == GT_ELEMENT_C64 || array->element == GT_ELEMENT_C128;
}

double gt_array_get(const gt_array *array, int64_t index) {
    const void *data = array->data;
    switch (array->element) {
    case GT_ELEMENT_BOOL:
        return ((const uint8_t *)data)[index] != 0;
    case GT_ELEMENT_U8:
        return ((const uint8_t *)data)[index];
    case GT_ELEMENT_I8:
        return ((const int8_t *)data)[index];
    case GT_ELEMENT_U16:
        return ((const uint16_t *)data)[index];
    case GT_ELEMENT_I16:
        return ((const int16_t *)data)[index];
    case GT_ELEMENT_U32:
        return ((const uint32_t *)data)[index];
    case GT_ELEMENT_I32:
        return ((const int32_t *)data)[index];
    case GT_ELEMENT_U64:
        return (double)((const uint64_t *)data)[index];
    case GT_ELEMENT_I64:
        return (double)((const int64_t *)data)[index];
    case GT_ELEMENT_F16:
        return gt_load(GT_F16, data, index);
    case GT_ELEMENT_BF16:
        return gt_load(GT_BF16, data, index);
    case GT_ELEMENT_C64:
        return ((const float *)data)[2 * index];
    case GT_ELEMENT_C128:
        return ((const double *)data)[2 * index];
    case GT_ELEMENT_F32:
        return ((const float *)data)[index];
    case GT_ELEMENT_F64:
        break;
    }
    return ((const double *)data)[index];
}

gt_dtype gt_array_natural_dtype(const gt_array *array) {
    switch (array->element) {
    case GT_ELEMENT_F64:
        return GT_F64;
    case GT_ELEMENT_U32:
    case GT_ELEMENT_I32:
    case GT_ELEMENT_U64:
    case GT_ELEMENT_I64:
        return GT_I32;
    default:
        return GT_F32;
    }
}

static gt_status check_fits_i32(const gt_array *array, const char *name) {
    int64_t count = gt_array_count(array);
    for (int64_t i = 0; i < count; i++) {
        double value = gt_array_get(array, i);
        if (!(value >= INT32_MIN && value <= INT32_MAX && value == (int32_t)value))
            return gt_fail(GT_INVALID,
                           "%s: the value %.16g (element %" PRId64 ") does not fit in i32", name,
                           value, i);
    }
    return GT_OK;
}

#define LARGEST_F16 65504 /* which every type holds */

static double size_of(gt_number value) {
    double real = fabs(__real__ value);
    double imaginary = fabs(__imag__ value);
    return real > imaginary ? real : imaginary;
}

gt_status gt_array_convert(gt_array *array, gt_dtype dtype, const char *name) {
    if (array->element == element_of_dtype[dtype])
        return GT_OK;
    bool from_complex = gt_array_is_complex(array);
    if (from_complex && !gt_dtype_is_complex(dtype))
        return gt_fail(GT_INVALID, "%s holds complex numbers, and real ones are needed", name);
    if (dtype == GT_I32)
        GT_TRY(check_fits_i32(array, name));
    gt_array converted;
    GT_TRY(gt_array_create(&converted, dtype, array->rank, array->shape));
    int64_t count = gt_array_count(array);
    for (int64_t i = 0; i < count; i++) {
        gt_number value = from_complex
                              ? gt_load_number(dtype == GT_C64 ? GT_C128 : GT_C64, array->data, i)
                              : gt_array_get(array, i);
        gt_store_number(dtype, converted.data, i, value);
        if (size_of(value) > LARGEST_F16 && isfinite(size_of(value)) &&
            isinf(size_of(gt_load_number(dtype, converted.data, i)))) {
            char type[32];
            gt_array_free(&converted);
            return gt_fail(GT_INVALID, "%s holds a value of size %g, which is too large for %s",
                           name, size_of(value), gt_main_spelling(gt_dtype_names[dtype], type));
        }
    }
    free(array->data);
    array->data = converted.data;
    array->element = converted.element;
    return GT_OK;
}

const char *gt_array_shape_text(const gt_array *array, char text[static 192]) {
    text[0] = '\0';
    if (array->rank == 0)
        gt_append(text, 192, "a scalar");
    for (int axis = 0; axis < array->rank; axis++)
        gt_append(text, 192, "%s%" PRId64, axis ? "x" : "", array->shape[axis]);
    return text;
}

bool gt_has_picture_shape(const gt_array *array) {
    return (array->rank == 2 || (array->rank == 3 && array->shape[2] <= 4)) &&
           gt_array_count(array) > 0;
}

int gt_picture_channels(const gt_array *picture) {
    return picture->rank == 3 ? (int)picture->shape[2] : 1;
}

bool gt_picture_has_alpha(const gt_array *picture) {
    return gt_picture_channels(picture) == 2 || gt_picture_channels(picture) == 4;
}

int gt_picture_depth(const gt_array *picture) {
    if (picture->element == GT_ELEMENT_BOOL || picture->element == GT_ELEMENT_U8)
        return 8;
    return picture->element == GT_ELEMENT_U16 ? 16 : 32;
}

/* Elements `first`, `first + step`, ... of an array. */
typedef struct {
    const gt_array *array;
    int64_t first, step;
} slice;

static void copy_slice(slice to, slice from, int64_t count) {
    int64_t size = gt_sample_bytes(to.array->element);
    gt_dtype dtype = gt_array_natural_dtype(to.array);
    for (int64_t i = 0; i < count; i++) {
        int64_t target = to.first + i * to.step, source = from.first + i * from.step;
        if (to.array->element == from.array->element)
            memcpy((char *)to.array->data + target * size,
                   (const char *)from.array->data + source * size, size);
        else
            gt_store(dtype, to.array->data, target, gt_array_get(from.array, source));
    }
}

gt_status gt_picture_split(const gt_array *picture, gt_array *planes, gt_array *alpha) {
    *planes = *alpha = (gt_array){0};
    char text[192];
    if (!gt_has_picture_shape(picture))
        return gt_fail(GT_INVALID, "a picture is HxW, or HxWxC with 1 to 4 channels, not %s",
                       gt_array_shape_text(picture, text));
    int channels = gt_picture_channels(picture);
    int colours = channels - gt_picture_has_alpha(picture);
    int64_t shape[] = {colours, picture->shape[0], picture->shape[1]};
    int64_t pixels = shape[1] * shape[2];
    GT_TRY(gt_array_allocate(planes, picture->element, 3, shape));
    for (int c = 0; c < colours; c++)
        copy_slice((slice){planes, c * pixels, 1}, (slice){picture, c, channels}, pixels);
    if (colours == channels)
        return GT_OK;
    gt_status status = gt_array_allocate(alpha, picture->element, 2, shape + 1);
    if (status == GT_OK)
        copy_slice((slice){alpha, 0, 1}, (slice){picture, colours, channels}, pixels);
    else
        gt_array_free(planes);
    return status;
}

static gt_status check_alpha_suits(const gt_array *planes, const gt_array *alpha) {
    char text[2][192];
    if (alpha->rank != 2 || alpha->shape[0] != planes->shape[1] ||
        alpha->shape[1] != planes->shape[2])
        return gt_fail(GT_INVALID, "an alpha channel of %s does not suit planes of %s",
                       gt_array_shape_text(alpha, text[0]), gt_array_shape_text(planes, text[1]));
    if (alpha->element == planes->element)
        return GT_OK;
    if (planes->element != element_of_dtype[gt_array_natural_dtype(planes)])
        return gt_fail(GT_INVALID, "the alpha channel cannot be converted to the planes' type");
    return planes->element == GT_ELEMENT_I32 ? check_fits_i32(alpha, "the alpha channel") : GT_OK;
}

gt_status gt_picture_join(const gt_array *planes, const gt_array *alpha, gt_array *picture) {
    char text[192];
    if (planes->rank != 3 || (planes->shape[0] != 1 && planes->shape[0] != 3))
        return gt_fail(GT_INVALID, "a picture's planes are 1xHxW or 3xHxW, not %s",
                       gt_array_shape_text(planes, text));
    bool has_alpha = alpha && alpha->data;
    if (has_alpha)
        GT_TRY(check_alpha_suits(planes, alpha));
    int64_t colours = planes->shape[0], channels = colours + has_alpha;
    int64_t shape[] = {planes->shape[1], planes->shape[2], channels};
    int64_t pixels = shape[0] * shape[1];
    GT_TRY(gt_array_allocate(picture, planes->element, channels == 1 ? 2 : 3, shape));
    picture->is_picture = true;
    for (int c = 0; c < colours; c++)
        copy_slice((slice){picture, c, channels}, (slice){planes, c * pixels, 1}, pixels);
    if (has_alpha)
        copy_slice((slice){picture, colours, channels}, (slice){alpha, 0, 1}, pixels);
    return GT_OK;
}
