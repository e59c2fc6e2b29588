/* A file is the magic string, two bytes of version, the header's length (2 bytes in version 1, then
 * 4), a header such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), } and the data.
 * A comment such as "# white=1023" after the header, which NumPy skips, gives the array's range. */
#include "npy.h"

#include "byte_order.h"
#include "output_file.h"
#include "picture.h"
#include "util.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { VERSION_AT = 6, LENGTH_AT = 8, MAX_HEADER_SIZE = 1 << 20, MAX_DATA_GIB = 256 };

typedef struct {
    gt_byte_order order;
    bool is_fortran;
    int64_t data_at;
} storage;

static gt_status damaged_header(void) {
    return gt_fail(GT_INVALID, "the .npy header is damaged");
}

/* What follows a key and its punctuation; empty if the key is absent. */
static const char *find_value(const char *header, const char *key) {
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": \t\r\n") : "";
}

static gt_status parse_type(const char *code, gt_array *array, storage *stored) {
    if (*code == '[' || *code == '(')
        return gt_fail(GT_INVALID, "holds a structured array; save one of its fields by itself");
    bool is_little = *code == '<' || (*code != '>' && GT_HOST_IS_LITTLE_ENDIAN);
    stored->order = is_little ? GT_LITTLE_ENDIAN : GT_BIG_ENDIAN;
    code += strspn(code, "<>|=");
    if (!isalpha((unsigned char)*code))
        return damaged_header();
    if (gt_find_element(*code, (int)gt_min(strtol(code + 1, NULL, 10), 32), &array->element))
        return GT_OK;
    const char *others = *code == 'U' || *code == 'S' ? "strings" : "values of another type";
    return gt_fail(GT_INVALID,
                   "holds %s; only booleans, integers, and real or complex numbers of up to 64 "
                   "bits a part can be read",
                   *code == 'O' ? "Python objects" : others);
}

static gt_status parse_shape(const char *next, gt_array *array) {
    if (*next++ != '(')
        return damaged_header();
    /* Python 2 wrote 3L. */
    for (char *end; isdigit((unsigned char)*(next += strspn(next, "L, \t\r\n"))); next = end) {
        if (array->rank == GT_MAX_RANK)
            return gt_fail(GT_INVALID, "has more than %d axes", GT_MAX_RANK);
        array->shape[array->rank++] = strtoll(next, &end, 10);
    }
    return *next == ')' ? GT_OK : damaged_header();
}

static gt_status parse_header(const char *header, gt_array *array, storage *stored) {
    GT_TRY(parse_type(find_value(header, "descr"), array, stored));
    const char *order = find_value(header, "fortran_order");
    stored->is_fortran = !strncmp(order, "True", 4);
    if (!stored->is_fortran && strncmp(order, "False", 5) != 0)
        return damaged_header();
    long white = strtol(find_value(header, "# white="), NULL, 10);
    array->white = white > 0 && white <= UINT16_MAX ? white : gt_element_white(array->element);
    return parse_shape(find_value(header, "shape"), array);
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

static gt_status from_fortran_order(gt_array *array) {
    gt_view view = {.rank = array->rank};
    for (int axis = 0; axis < array->rank; axis++) {
        view.shape[axis] = array->shape[axis];
        view.step[axis] = axis ? view.step[axis - 1] * view.shape[axis - 1] : 1;
    }
    return gt_array_gather(array, &view);
}

gt_status gt_npy_read(gt_input *input, gt_array *array) {
    storage stored = {0};
    GT_TRY(read_header(input, array, &stored));
    GT_TRY(check_limit(array));
    if (input->file_size >= 0)
        GT_TRY(check_data_size(array, input->file_size - stored.data_at));
    gt_array_pass_gate(array);
    int64_t bytes = gt_array_bytes(array);
    gt_buffer *content = &input->content;
    GT_TRY(gt_input_fill(input, stored.data_at + bytes + 1));
    GT_TRY(check_data_size(array, (int64_t)content->size - stored.data_at));
    /* Taking over the buffer keeps a large array from being in memory twice. */
    array->data = memmove(content->bytes, content->bytes + stored.data_at, bytes);
    *content = (gt_buffer){0};
    int parts = gt_sample_kind(array->element) == 'c' ? 2 : 1;
    gt_reorder_bytes(array->data, parts * gt_array_count(array),
                     gt_sample_bytes(array->element) / parts, stored.order);
    return stored.is_fortran ? from_fortran_order(array) : GT_OK;
}

gt_status gt_npy_write(const char *path, const gt_array *array) {
    enum { TEXT_AT = LENGTH_AT + 2, ALIGNMENT = 64, ROOM = 320 };
    char head[TEXT_AT + ROOM] = GT_NPY_MAGIC "\x01";
    char *text = head + TEXT_AT;
    int size = gt_sample_bytes(array->element), order = GT_HOST_IS_LITTLE_ENDIAN ? '<' : '>';
    gt_append(text, ROOM, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
              size == 1 ? '|' : order, gt_sample_kind(array->element), size);
    for (int axis = 0; axis < array->rank; axis++)
        gt_append(text, ROOM, "%s%" PRId64, axis ? ", " : "", array->shape[axis]);
    gt_append(text, ROOM, "%s), }", array->rank == 1 ? "," : "");
    if (array->white && !gt_element_white(array->element))
        gt_append(text, ROOM, " # white=%.0f", array->white);
    int used = (int)strlen(text);
    int length = (int)gt_round_up(TEXT_AT + used + 1, ALIGNMENT) - TEXT_AT;
    gt_append(text, ROOM, "%*s\n", length - used - 1, "");
    head[LENGTH_AT] = (char)(length & 0xFF);
    head[LENGTH_AT + 1] = (char)(length >> 8);
    return gt_output_write(path, head, TEXT_AT + length, array->data, gt_array_bytes(array));
}
