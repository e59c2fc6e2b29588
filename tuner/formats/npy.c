/* A file is the magic string, two bytes of version, the header's length (2 bytes in version 1, then
 * 4), a header such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), } and the data. */
#include "npy.h"

#include "byte_order.h"
#include "output_file.h"
#include "util.h"

#include <stdlib.h>
#include <string.h>

enum { VERSION_AT = 6, LENGTH_AT = 8, MAX_HEADER_SIZE = 1 << 20, MAX_DATA_GIB = 256 };

static const char *const type_codes[] = {
    [GT_ELEMENT_BOOL] = "b1", [GT_ELEMENT_U8] = "u1",   [GT_ELEMENT_I8] = "i1",
    [GT_ELEMENT_U16] = "u2",  [GT_ELEMENT_I16] = "i2",  [GT_ELEMENT_U32] = "u4",
    [GT_ELEMENT_I32] = "i4",  [GT_ELEMENT_U64] = "u8",  [GT_ELEMENT_I64] = "i8",
    [GT_ELEMENT_F16] = "f2",  [GT_ELEMENT_F32] = "f4",  [GT_ELEMENT_F64] = "f8",
    [GT_ELEMENT_C64] = "c8",  [GT_ELEMENT_C128] = "c16"};

typedef struct {
    gt_byte_order order;
    bool is_fortran;
    int64_t data_at;
} storage;

static gt_status damaged_header(void) {
    return gt_fail(GT_INVALID, "the .npy header is damaged");
}

static bool take(const char **next, const char *word) {
    *next += strspn(*next, " \t\r\n");
    if (strncmp(*next, word, strlen(word)) != 0)
        return false;
    *next += strlen(word);
    return true;
}

static bool take_string(const char **next, char text[static 32]) {
    if (!take(next, "'") && !take(next, "\""))
        return false;
    const char *end = strchr(*next, (*next)[-1]);
    if (!end || end - *next >= 32)
        return false;
    memcpy(text, *next, end - *next);
    text[end - *next] = '\0';
    *next = end + 1;
    return true;
}

static gt_status refuse_type(const char *code) {
    const char *what = "values";
    if (*code == 'O')
        what = "Python objects";
    else if (*code == 'U' || *code == 'S')
        what = "strings";
    return gt_fail(
        GT_INVALID,
        "holds %s of type '%s'; only booleans, integers, and real or complex numbers of up to 64 "
        "bits a part can be read",
        what, code);
}

static gt_status take_type(const char **next, gt_array *array, storage *stored) {
    char text[32];
    if (take(next, "[") || take(next, "("))
        return gt_fail(GT_INVALID, "holds a structured array; save one of its fields by itself");
    if (!take_string(next, text))
        return damaged_header();
    bool is_little = text[0] == '<' || (text[0] != '>' && GT_HOST_IS_LITTLE_ENDIAN);
    stored->order = is_little ? GT_LITTLE_ENDIAN : GT_BIG_ENDIAN;
    const char *code = text + (strspn(text, "<>|=") > 0);
    for (int element = 0; element < GT_COUNT(type_codes); element++)
        if (strcmp(code, type_codes[element]) == 0) {
            array->element = element;
            return GT_OK;
        }
    return refuse_type(code);
}

static gt_status take_order(const char **next, storage *stored) {
    stored->is_fortran = take(next, "True");
    return stored->is_fortran || take(next, "False") ? GT_OK : damaged_header();
}

static gt_status take_shape(const char **next, gt_array *array) {
    if (!take(next, "("))
        return damaged_header();
    for (array->rank = 0; !take(next, ")"); array->rank++) {
        if (**next < '0' || **next > '9')
            return damaged_header();
        if (array->rank == GT_MAX_RANK)
            return gt_fail(GT_INVALID, "has more than %d axes", GT_MAX_RANK);
        char *end;
        array->shape[array->rank] = strtoll(*next, &end, 10);
        *next = end + (*end == 'L'); /* Python 2 wrote 3L. */
        if (!take(next, ",") && **next != ')')
            return damaged_header();
    }
    return GT_OK;
}

static gt_status parse_header(const char *next, gt_array *array, storage *stored) {
    bool has_type = false, has_order = false, has_shape = false;
    if (!take(&next, "{"))
        return damaged_header();
    while (!take(&next, "}")) {
        char key[32];
        if (!take_string(&next, key) || !take(&next, ":"))
            return damaged_header();
        if (strcmp(key, "descr") == 0) {
            GT_TRY(take_type(&next, array, stored));
            has_type = true;
        } else if (strcmp(key, "fortran_order") == 0) {
            GT_TRY(take_order(&next, stored));
            has_order = true;
        } else if (strcmp(key, "shape") == 0) {
            GT_TRY(take_shape(&next, array));
            has_shape = true;
        } else {
            return damaged_header();
        }
        take(&next, ",");
    }
    return has_type && has_order && has_shape ? GT_OK : damaged_header();
}

static gt_status fill_header(gt_input *input, int64_t size) {
    GT_TRY(gt_input_fill(input, size));
    if ((int64_t)input->content.size < size)
        return gt_fail(GT_INVALID, "truncated within the .npy header");
    return GT_OK;
}

static gt_status read_header(gt_input *input, gt_array *array, storage *stored) {
    GT_TRY(fill_header(input, LENGTH_AT + 4));
    int version = input->content.bytes[VERSION_AT];
    if (version < 1 || version > 3)
        return gt_fail(GT_INVALID, "has .npy version %d; only 1 to 3 can be read", version);
    int length_size = version == 1 ? 2 : 4;
    int64_t length = gt_unpack(input->content.bytes + LENGTH_AT, length_size, GT_LITTLE_ENDIAN);
    if (length > MAX_HEADER_SIZE)
        return damaged_header();
    stored->data_at = LENGTH_AT + length_size + length;
    GT_TRY(fill_header(input, stored->data_at));
    char *text = strndup((const char *)input->content.bytes + LENGTH_AT + length_size, length);
    if (!text)
        return gt_out_of_memory();
    gt_status status = parse_header(text, array, stored);
    free(text);
    return status;
}

/* Empty axes count as 1, so that no product of an accepted array's sides overflows. */
static gt_status check_limit(const gt_array *array) {
    int64_t bytes = gt_sample_bytes(array->element);
    for (int axis = 0; axis < array->rank; axis++)
        bytes = gt_mul(bytes, gt_max(array->shape[axis], 1));
    char text[192];
    if (bytes > (int64_t)MAX_DATA_GIB << 30)
        return gt_fail(GT_INVALID, "the shape %s is beyond the limit of %d GiB",
                       gt_array_shape_text(array, text), MAX_DATA_GIB);
    return GT_OK;
}

static gt_status check_data_size(const gt_array *array, int64_t found) {
    char text[192];
    int64_t needed = gt_array_bytes(array);
    if (found < needed)
        return gt_fail(GT_INVALID,
                       "truncated: %s takes %" PRId64 " bytes, but %" PRId64 " are there",
                       gt_array_shape_text(array, text), needed, found);
    if (found > needed)
        return gt_fail(GT_INVALID, "more data follows its array (%s); a file may hold only one",
                       gt_array_shape_text(array, text));
    return GT_OK;
}

static gt_status copy_from_fortran_order(const uint8_t *source, gt_array *array) {
    GT_TRY(gt_array_allocate(array, array->element, array->rank, array->shape));
    int64_t size = gt_sample_bytes(array->element), count = gt_array_count(array);
    int64_t position[GT_MAX_RANK] = {0}, stride[GT_MAX_RANK] = {size};
    for (int axis = 1; axis < array->rank; axis++)
        stride[axis] = stride[axis - 1] * array->shape[axis - 1];
    for (int64_t i = 0, offset = 0; i < count; i++) {
        memcpy((uint8_t *)array->data + i * size, source + offset, size);
        for (int axis = array->rank - 1; axis >= 0; axis--) {
            offset += stride[axis];
            if (++position[axis] < array->shape[axis])
                break;
            offset -= position[axis] * stride[axis];
            position[axis] = 0;
        }
    }
    return GT_OK;
}

gt_status gt_npy_read(gt_input *input, gt_array *array) {
    storage stored = {0};
    GT_TRY(read_header(input, array, &stored));
    GT_TRY(check_limit(array));
    if (input->file_size >= 0)
        GT_TRY(check_data_size(array, input->file_size - stored.data_at));
    int64_t bytes = gt_array_bytes(array);
    gt_buffer *content = &input->content;
    GT_TRY(gt_input_fill(input, stored.data_at + bytes + 1));
    GT_TRY(check_data_size(array, (int64_t)content->size - stored.data_at));
    if (stored.is_fortran) {
        GT_TRY(copy_from_fortran_order(content->bytes + stored.data_at, array));
    } else {
        /* Taking over the buffer keeps a large array from being in memory twice. */
        array->data = memmove(content->bytes, content->bytes + stored.data_at, bytes);
        *content = (gt_buffer){0};
    }
    int parts = gt_array_is_complex(array) ? 2 : 1;
    gt_reorder_bytes(array->data, parts * gt_array_count(array),
                     gt_sample_bytes(array->element) / parts, stored.order);
    return GT_OK;
}

gt_status gt_npy_write(const char *path, const gt_array *array) {
    enum { TEXT_AT = LENGTH_AT + 2, ALIGNMENT = 64, ROOM = 320 };
    char head[TEXT_AT + ROOM] = GT_NPY_MAGIC "\x01";
    char *text = head + TEXT_AT;
    const char *order = GT_HOST_IS_LITTLE_ENDIAN ? "<" : ">";
    gt_append(text, ROOM, "{'descr': '%s%s', 'fortran_order': False, 'shape': (",
              gt_sample_bytes(array->element) == 1 ? "|" : order, type_codes[array->element]);
    for (int axis = 0; axis < array->rank; axis++)
        gt_append(text, ROOM, "%s%" PRId64, axis ? ", " : "", array->shape[axis]);
    gt_append(text, ROOM, "%s), }", array->rank == 1 ? "," : "");
    int used = (int)strlen(text);
    int length = (int)gt_round_up(TEXT_AT + used + 1, ALIGNMENT) - TEXT_AT;
    gt_append(text, ROOM, "%*s\n", length - used - 1, "");
    head[LENGTH_AT] = (char)(length & 0xFF);
    head[LENGTH_AT + 1] = (char)(length >> 8);
    return gt_output_write(path, head, TEXT_AT + length, array->data, gt_array_bytes(array));
}
