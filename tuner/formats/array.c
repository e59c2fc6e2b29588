#include "array.h"

#include "fp8.h"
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
    [GT_ELEMENT_C64] = {'c', 8},  [GT_ELEMENT_C128] = {'c', 16}, [GT_ELEMENT_BF16] = {0, 2},
    [GT_ELEMENT_E4M3] = {0, 1},   [GT_ELEMENT_E5M2] = {0, 1}};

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

static _Thread_local gt_array_gate *next_gate;
static _Thread_local void *gate_closure;

void gt_array_set_gate(gt_array_gate *gate, void *closure) {
    next_gate = gate;
    gate_closure = closure;
}

void gt_array_pass_gate(const gt_array *array) {
    if (next_gate)
        next_gate(gate_closure, gt_array_count(array));
    next_gate = NULL;
}

gt_status gt_array_allocate(gt_array *array, gt_element element, int rank, const int64_t *shape) {
    char text[192];
    gt_array made = {.element = element, .rank = rank};
    memcpy(made.shape, shape, rank * sizeof *shape);
    gt_array_pass_gate(&made);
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

gt_status gt_array_copy(gt_array *copy, const gt_array *array) {
    GT_TRY(gt_array_allocate(copy, array->element, array->rank, array->shape));
    void *data = memcpy(copy->data, array->data, gt_array_bytes(array));
    *copy = *array;
    copy->data = data;
    return GT_OK;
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

GT_WIDEST_VECTORS int gt_array_get_run(const gt_array *array, int64_t first,
                                       double values[static GT_RUN_LENGTH]) {
    int count = (int)gt_max(0, gt_min(GT_RUN_LENGTH, gt_array_count(array) - first));
    const void *data = array->data;
    if (array->element == GT_ELEMENT_U8)
        for (int i = 0; i < count; i++)
            values[i] = ((const uint8_t *)data)[first + i];
    else if (array->element == GT_ELEMENT_U16)
        for (int i = 0; i < count; i++)
            values[i] = ((const uint16_t *)data)[first + i];
    else if (array->element == GT_ELEMENT_F32)
        for (int i = 0; i < count; i++)
            values[i] = ((const float *)data)[first + i];
    else
        for (int i = 0; i < count; i++)
            values[i] = gt_array_get(array, first + i);
    return count;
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
    char type[32];
    gt_dtype dtype = (gt_dtype)to->element;
    gt_number value = gt_sample_kind(from->element) == 'c'
                          ? gt_load_number((gt_dtype)from->element, from->data, i)
                          : gt_array_get(from, i);
    double real = __real__ value, size = fabs(real) + fabs(__imag__ value);
    if (gt_dtype_is_integer(dtype) &&
        !(real >= INT32_MIN && real <= INT32_MAX && real == gt_rounded(dtype, real)))
        return gt_fail(GT_INVALID, "%s: the value %.16g (element %" PRId64 ") does not fit in %s",
                       name, real, i, gt_main_spelling(gt_dtype_names[dtype], type));
    gt_store_number(dtype, to->data, i, value);
    if (size > GT_LARGEST_E4M3 /* which every float holds */ && is_finite(value) &&
        !is_finite(gt_load_number(dtype, to->data, i)))
        return gt_fail(GT_INVALID, "%s holds a value of size %g, which is too large for %s", name,
                       size, gt_main_spelling(gt_dtype_names[dtype], type));
    return GT_OK;
}

/* The samples of most pictures, all of which fit. */
GT_WIDEST_VECTORS static void widen_to_f32(const gt_array *from, float *to) {
    double values[GT_RUN_LENGTH];
    for (int64_t first = 0, count; (count = gt_array_get_run(from, first, values)); first += count)
        for (int i = 0; i < count; i++)
            to[first + i] = (float)values[i];
}

gt_status gt_array_convert(gt_array *array, gt_dtype dtype, const char *name) {
    if (array->element == (gt_element)dtype)
        return GT_OK;
    if (gt_sample_kind(array->element) == 'c' && !gt_dtype_is_complex(dtype))
        return gt_fail(GT_INVALID, "%s holds complex numbers, and real ones are needed", name);
    gt_array made = {0};
    gt_status status = gt_array_create(&made, dtype, array->rank, array->shape);
    if (status == GT_OK && dtype == GT_F32 &&
        (array->element == GT_ELEMENT_U8 || array->element == GT_ELEMENT_U16))
        widen_to_f32(array, made.data);
    else
        for (int64_t i = 0, count = gt_array_count(array); i < count && status == GT_OK; i++)
            status = convert_element(array, &made, i, name);
    if (status == GT_OK)
        replace_data(array, made);
    else
        gt_array_free(&made);
    return status;
}

static inline void copy_spaced(char *to, const char *from, int64_t count, int64_t step, int size) {
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * size, from + i * step * size, size);
}

/* With a constant size, memcpy is one move. */
static inline void copy_row(char *to, const char *from, int64_t count, int64_t step, int size) {
    if (size == 1)
        copy_spaced(to, from, count, step, 1);
    else if (size == 2)
        copy_spaced(to, from, count, step, 2);
    else if (size == 4)
        copy_spaced(to, from, count, step, 4);
    else
        copy_spaced(to, from, count, step, size);
}

gt_status gt_array_gather(gt_array *array, const gt_view *view) {
    gt_array made;
    GT_TRY(gt_array_allocate(&made, array->element, view->rank, view->shape));
    int size = gt_sample_bytes(array->element), last = view->rank - 1;
    int64_t row = last < 0 ? 1 : view->shape[last], step = last < 0 ? 0 : view->step[last];
    int64_t position[GT_MAX_RANK] = {0};
    for (int64_t i = 0, source = view->first, count = gt_array_count(&made); i < count; i += row) {
        copy_row((char *)made.data + i * size, (char *)array->data + source * size, row, step,
                 size);
        for (int axis = last - 1; axis >= 0; axis--) {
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
