#include "array.h"

#include "util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    char kind;
    int bytes;
} elements[] = {
    [GT_ELEMENT_BOOL] = {'b', 1}, [GT_ELEMENT_U8] = {'u', 1},    [GT_ELEMENT_I8] = {'i', 1},
    [GT_ELEMENT_U16] = {'u', 2},  [GT_ELEMENT_I16] = {'i', 2},   [GT_ELEMENT_U32] = {'u', 4},
    [GT_ELEMENT_I32] = {'i', 4},  [GT_ELEMENT_U64] = {'u', 8},   [GT_ELEMENT_I64] = {'i', 8},
    [GT_ELEMENT_F16] = {'f', 2},  [GT_ELEMENT_F32] = {'f', 4},   [GT_ELEMENT_F64] = {'f', 8},
    [GT_ELEMENT_C64] = {'c', 8},  [GT_ELEMENT_C128] = {'c', 16}, [GT_ELEMENT_BF16] = {0, 2}};

int gt_sample_bytes(gt_element element) {
    return elements[element].bytes;
}

char gt_sample_kind(gt_element element) {
    return elements[element].kind;
}

bool gt_find_element(char kind, int bytes, gt_element *element) {
    for (*element = 0; (int)*element < GT_COUNT(elements); ++*element)
        if (kind && elements[*element].kind == kind && elements[*element].bytes == bytes)
            return true;
    return false;
}

gt_status gt_array_allocate(gt_array *array, gt_element element, int rank, const int64_t *shape) {
    char text[192];
    gt_array made = {.element = element, .rank = rank};
    memcpy(made.shape, shape, rank * sizeof *shape);
    int64_t bytes = gt_array_bytes(&made);
    made.data = bytes < INT64_MAX ? calloc(gt_max(bytes, 1), 1) : NULL;
    if (!made.data)
        return gt_fail(GT_NO_MEMORY, "out of host memory for an array of %s",
                       gt_array_shape_text(&made, text));
    *array = made;
    return GT_OK;
}

gt_status gt_array_create(gt_array *array, gt_dtype dtype, int rank, const int64_t *shape) {
    return gt_array_allocate(array, (gt_element)dtype, rank, shape);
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
    case GT_ELEMENT_U64:
        return (double)((const uint64_t *)data)[index];
    case GT_ELEMENT_I64:
        return (double)((const int64_t *)data)[index];
    default:
        return (double)gt_load_number((gt_dtype)array->element, data, index);
    }
}

/* Keeps what the file told of the array. */
static void replace_data(gt_array *array, gt_array made) {
    made.is_picture = array->is_picture;
    made.is_text = array->is_text;
    made.white = array->white;
    free(array->data);
    *array = made;
}

static bool is_finite(gt_number value) {
    return isfinite(__real__ value) && isfinite(__imag__ value);
}

static gt_status convert_element(const gt_array *from, gt_array *to, int64_t i, const char *name) {
    enum { LARGEST_F16 = 65504 }; /* which every type holds */
    char type[32];
    gt_dtype dtype = (gt_dtype)to->element;
    gt_number value = gt_sample_kind(from->element) == 'c'
                          ? gt_load_number((gt_dtype)from->element, from->data, i)
                          : gt_array_get(from, i);
    double real = __real__ value, size = fabs(real) + fabs(__imag__ value);
    if (dtype == GT_I32 && !(real >= INT32_MIN && real <= INT32_MAX && real == (int32_t)real))
        return gt_fail(GT_INVALID, "%s: the value %.16g (element %" PRId64 ") does not fit in i32",
                       name, real, i);
    gt_store_number(dtype, to->data, i, value);
    if (size > LARGEST_F16 && is_finite(value) && !is_finite(gt_load_number(dtype, to->data, i)))
        return gt_fail(GT_INVALID, "%s holds a value of size %g, which is too large for %s", name,
                       size, gt_main_spelling(gt_dtype_names[dtype], type));
    return GT_OK;
}

gt_status gt_array_convert(gt_array *array, gt_dtype dtype, const char *name) {
    if (array->element == (gt_element)dtype)
        return GT_OK;
    if (gt_sample_kind(array->element) == 'c' && !gt_dtype_is_complex(dtype))
        return gt_fail(GT_INVALID, "%s holds complex numbers, and real ones are needed", name);
    gt_array made = {0};
    gt_status status = gt_array_create(&made, dtype, array->rank, array->shape);
    for (int64_t i = 0, count = gt_array_count(array); i < count && status == GT_OK; i++)
        status = convert_element(array, &made, i, name);
    if (status == GT_OK)
        replace_data(array, made);
    else
        gt_array_free(&made);
    return status;
}

gt_status gt_array_gather(gt_array *array, const gt_view *view) {
    gt_array made;
    GT_TRY(gt_array_allocate(&made, array->element, view->rank, view->shape));
    int64_t size = gt_sample_bytes(array->element), position[GT_MAX_RANK] = {0};
    for (int64_t i = 0, source = view->first, count = gt_array_count(&made); i < count; i++) {
        memcpy((char *)made.data + i * size, (char *)array->data + source * size, size);
        for (int axis = view->rank - 1; axis >= 0; axis--) {
            source += view->step[axis];
            if (++position[axis] < view->shape[axis])
                break;
            source -= position[axis] * view->step[axis];
            position[axis] = 0;
        }
    }
    replace_data(array, made);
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
