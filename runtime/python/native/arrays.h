/* Reading where an array's elements lie, whichever framework made it. */
#ifndef GT_PY_ARRAYS_H
#define GT_PY_ARRAYS_H

#include "native.h"

#include "dlpack_abi.h"

enum { GT_MOST_AXES = 32 };

/* As `Flag` in _views.py. */
enum {
    GT_VIEW_READ_ONLY = 1,
    GT_VIEW_UNALIGNED = 2, /* not on a 16-byte boundary */
    GT_VIEW_ENCODED = 4,   /* its memory does not hold its values as a kernel would read them */
    GT_VIEW_TRACKED = 8,   /* autograd would record a use of it */
    GT_VIEW_OVERLAPS = 16  /* with an input of the same call */
};

/* All that decides how a call treats an array. It has no padding, so its bytes serve as a key. */
typedef struct {
    int64_t type; /* its address, which the readers keep in use */
    int32_t device_type, device_index;
    int16_t code, bits, flags, ndim;
    struct {
        int64_t size, stride;
    } axes[GT_MOST_AXES];
} gt_layout;

typedef struct {
    gt_layout layout;
    char *address;
    const dl_exchange *exchange; /* its type's table, or NULL */
    PyObject *owner;             /* keeps exported memory valid, or is NULL; the caller's to drop */
} gt_view;

/* For an array that was just allocated, `is_new` skips what cannot be true of it. */
bool gt_view_read(PyObject *array, bool is_new, gt_view *view);

/* Raises while the array's framework records a trace, which would replay only our allocations. */
bool gt_check_untraced(PyObject *array);

/* Whether the ranges of addresses meet. */
bool gt_views_overlap(const gt_view *a, const gt_view *b);

/* The tuple that `View.from_native` takes. */
PyObject *gt_layout_describe(const gt_layout *layout);

#endif
