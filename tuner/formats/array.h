/* An n-dimensional array in host memory, as read from a file or about to be written to one. */
#ifndef GT_ARRAY_H
#define GT_ARRAY_H

#include "dtype.h"
#include "status.h"

#include <stdbool.h>

enum { GT_MAX_RANK = 8 };

/* The types that kernels compute in, under their own numbers, and those that only files hold. */
typedef enum {
    GT_ELEMENT_F32 = GT_F32,
    GT_ELEMENT_F64 = GT_F64,
    GT_ELEMENT_I32 = GT_I32,
    GT_ELEMENT_F16 = GT_F16,
    GT_ELEMENT_BF16 = GT_BF16, /* only in memory: convert it before writing */
    GT_ELEMENT_C64 = GT_C64,
    GT_ELEMENT_C128 = GT_C128,
    GT_ELEMENT_E4M3 = GT_E4M3, /* only in memory too */
    GT_ELEMENT_E5M2 = GT_E5M2,
    GT_ELEMENT_I8 = GT_I8,
    GT_ELEMENT_U8 = GT_U8,
    GT_ELEMENT_BOOL = GT_OPERAND_DTYPE_COUNT,
    GT_ELEMENT_U16,
    GT_ELEMENT_I16,
    GT_ELEMENT_U32,
    GT_ELEMENT_U64,
    GT_ELEMENT_I64
} gt_element;

/* The data is dense, in C order and in the host's byte order. */
typedef struct {
    gt_element element;
    int rank;
    int64_t shape[GT_MAX_RANK];
    void *data;
    bool is_picture; /* HxW (grey) or HxWxC: grey and alpha, RGB, or RGB and alpha */
    bool is_text;    /* a table of numbers, whose type nobody chose */
    double white;    /* the value of white and of full opacity; 0 if the file does not tell */
} gt_array;

/* As in NumPy: element (i, j, ...) is the source's first + i * step[0] + j * step[1] + ... */
typedef struct {
    int rank;
    int64_t shape[GT_MAX_RANK], step[GT_MAX_RANK], first;
} gt_view;

int gt_sample_bytes(gt_element element);

/* NumPy's letter: 'b', 'u', 'i', 'f' or 'c'. */
char gt_sample_kind(gt_element element);
bool gt_find_element(char kind, int bytes, gt_element *element);

/* Both allocate zeros. */
gt_status gt_array_allocate(gt_array *array, gt_element element, int rank, const int64_t *shape);
gt_status gt_array_create(gt_array *array, gt_dtype dtype, int rank, const int64_t *shape);

gt_status gt_array_copy(gt_array *copy, const gt_array *array);

/* A gate learns the number of elements in this thread's next array before that takes any memory,
 * and may wait. It serves once. NULL removes it. */
typedef void gt_array_gate(void *closure, int64_t count);
void gt_array_set_gate(gt_array_gate *gate, void *closure);
void gt_array_pass_gate(const gt_array *array);

/* Safe on a zeroed or already freed array. */
void gt_array_free(gt_array *array);

int64_t gt_array_count(const gt_array *array);
int64_t gt_array_bytes(const gt_array *array);

/* The real part of element `index`. Exact, but for 64-bit integers beyond 2^53. */
double gt_array_get(const gt_array *array, int64_t index);

/* The same for the elements from `first` on, and much faster. Returns how many, 0 at the end. */
enum { GT_RUN_LENGTH = 1024 };
int gt_array_get_run(const gt_array *array, int64_t first, double values[static GT_RUN_LENGTH]);

/* Converts in place. A value that an integer type cannot hold exactly or that would become
 * infinite, or a complex array for a real type, is refused; `name` is for the message. */
gt_status gt_array_convert(gt_array *array, gt_dtype dtype, const char *name);

/* Replaces the array by a dense copy of a view of it. */
gt_status gt_array_gather(gt_array *array, const gt_view *view);

/* Writes "3x4", or "a scalar", into `text` and returns it. */
const char *gt_array_shape_text(const gt_array *array, char text[static 192]);

#endif
