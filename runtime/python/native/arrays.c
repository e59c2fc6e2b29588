#include "arrays.h"

#include <stddef.h>
#include <string.h>

#define READER "gputune_reader"

/* How to read the arrays of one type. */
typedef struct {
    const dl_exchange *exchange;
    PyObject *export; /* gives a capsule: DLPack's, or NumPy's `__array_struct__` */
    /* PyTorch's, for what DLPack does not tell; NULL for other frameworks. */
    PyObject *requires_grad, *is_grad_enabled, *is_neg, *is_conj, *has_tangent, *is_tracing;
    PyObject *forward_ad; /* the names in that module */
} reader;

/* NumPy's array interface. Its DLPack refuses arrays that are byte-swapped or, before 2.1,
 * read-only. */
typedef struct {
    int two, ndim;
    char kind;
    int item_bytes, flags;
    const Py_intptr_t *shape, *byte_strides;
    void *data;
} numpy_array;

enum { NUMPY_NOT_SWAPPED = 0x200, NUMPY_WRITEABLE = 0x400 };

static PyObject *readers;    /* a dict from types to readers, with a `__missing__` */
static PyObject *level_name; /* in `forward_ad`; the level is -1 while no tensor has a tangent */

static bool set_ndim(gt_layout *layout, int ndim) {
    layout->ndim = (int16_t)ndim;
    if (ndim >= 0 && ndim <= GT_MOST_AXES)
        return true;
    PyErr_Format(PyExc_ValueError, "an array has %d axes, but may have at most %d", ndim,
                 GT_MOST_AXES);
    return false;
}

static bool read_numpy(const numpy_array *array, gt_view *view) {
    gt_layout *layout = &view->layout;
    if (!set_ndim(layout, array->ndim))
        return false;
    bool is_number = array->kind && strchr("iufc", array->kind);
    int bytes = is_number ? array->item_bytes : 1;
    view->address = array->data;
    layout->device_type = DL_CPU;
    layout->code = !is_number           ? DL_OPAQUE
                   : array->kind == 'i' ? DL_INT
                   : array->kind == 'u' ? DL_UINT
                   : array->kind == 'f' ? DL_FLOAT
                                        : DL_COMPLEX;
    layout->bits = (int16_t)(8 * bytes);
    layout->flags = (array->flags & NUMPY_WRITEABLE ? 0 : GT_VIEW_READ_ONLY) |
                    (array->flags & NUMPY_NOT_SWAPPED ? 0 : GT_VIEW_ENCODED);
    for (int i = 0; i < array->ndim; i++) {
        layout->axes[i].size = array->shape[i];
        layout->axes[i].stride = array->byte_strides[i] / bytes;
        if (array->byte_strides[i] % bytes != 0)
            layout->flags |= GT_VIEW_ENCODED;
    }
    return true;
}

/* Some releases of CuPy divide a negative stride in bytes as if it were unsigned. Going back to
 * bytes restores its sign, and changes no other stride. */
static int64_t restore_sign(int64_t stride, int bytes) {
    return bytes > 1 ? (int64_t)((uint64_t)stride * bytes) / bytes : stride;
}

static bool read_dlpack(const dl_tensor *tensor, gt_view *view) {
    gt_layout *layout = &view->layout;
    if (!set_ndim(layout, tensor->ndim))
        return false;
    view->address = (char *)((uintptr_t)tensor->data + tensor->byte_offset);
    layout->device_type = tensor->device_type == DL_CUDA_HOST      ? DL_CPU
                          : tensor->device_type == DL_CUDA_MANAGED ? DL_CUDA
                                                                   : tensor->device_type;
    layout->device_index = layout->device_type == DL_CPU ? 0 : tensor->device_index;
    layout->code = tensor->lanes == 1 ? tensor->code : DL_OPAQUE;
    layout->bits = tensor->bits;
    int64_t dense = 1;
    for (int i = tensor->ndim - 1; i >= 0; i--) {
        layout->axes[i].size = tensor->shape[i];
        layout->axes[i].stride =
            tensor->strides ? restore_sign(tensor->strides[i], tensor->bits / 8) : dense;
        dense *= tensor->shape[i];
    }
    return true;
}

/* The capsule is not renamed, so it still owns the tensor and frees it when it goes. */
static bool read_capsule(PyObject *capsule, gt_view *view) {
    if (PyCapsule_IsValid(capsule, NULL))
        return read_numpy(PyCapsule_GetPointer(capsule, NULL), view);
    if (PyCapsule_IsValid(capsule, "dltensor"))
        return read_dlpack(PyCapsule_GetPointer(capsule, "dltensor"), view);
    const dl_versioned_tensor *versioned = PyCapsule_GetPointer(capsule, "dltensor_versioned");
    if (!versioned)
        return false;
    if (versioned->major != DL_MAJOR_VERSION) {
        PyErr_Format(PyExc_BufferError, "an array speaks DLPack %u, but gputune speaks %d",
                     versioned->major, DL_MAJOR_VERSION);
        return false;
    }
    if (versioned->flags & DL_READ_ONLY)
        view->layout.flags |= GT_VIEW_READ_ONLY;
    return read_dlpack(&versioned->tensor, view);
}

/* 1 or 0, or -1 after an exception. `array` may be NULL. */
static int ask(PyObject *function, PyObject *array) {
    PyObject *answer = PyObject_CallFunctionObjArgs(function, array, NULL);
    int truth = answer ? answer == Py_True : -1;
    Py_XDECREF(answer);
    return truth;
}

static int is_tracked(const reader *how, PyObject *array) {
    int tracked = ask(how->requires_grad, array);
    if (tracked > 0)
        tracked = ask(how->is_grad_enabled, NULL);
    if (tracked != 0)
        return tracked;
    PyObject *level = PyDict_GetItem(how->forward_ad, level_name);
    return level && PyLong_AsLong(level) < 0 ? 0 : ask(how->has_tangent, array);
}

static bool read_torch_flags(const reader *how, PyObject *array, gt_layout *layout) {
    int tracked = is_tracked(how, array);
    if (tracked < 0)
        return false;
    int lazy = ask(how->is_neg, array);
    if (lazy == 0 && layout->code == DL_COMPLEX)
        lazy = ask(how->is_conj, array);
    layout->flags |= (tracked ? GT_VIEW_TRACKED : 0) | (lazy ? GT_VIEW_ENCODED : 0);
    return lazy >= 0;
}

static bool read_with(const reader *how, PyObject *array, gt_view *view) {
    if (!how->exchange) {
        view->owner = PyObject_CallFunctionObjArgs(how->export, array, NULL);
        return view->owner && read_capsule(view->owner, view);
    }
    dl_tensor tensor;
    return how->exchange->borrow(array, &tensor) == 0 && read_dlpack(&tensor, view);
}

static const reader *find_reader(PyObject *type) {
    PyObject *capsule = PyDict_GetItem(readers, type);
    if (!capsule) {
        capsule = PyObject_GetItem(readers, type);
        Py_XDECREF(capsule); /* the dict keeps it */
    }
    return capsule ? PyCapsule_GetPointer(capsule, READER) : NULL;
}

bool gt_view_read(PyObject *array, bool is_new, gt_view *view) {
    gt_layout *layout = &view->layout;
    view->owner = NULL;
    const reader *how = find_reader((PyObject *)Py_TYPE(array));
    if (!how)
        return false;
    memset(layout, 0, offsetof(gt_layout, axes));
    layout->type = (intptr_t)Py_TYPE(array);
    view->exchange = how->exchange;
    if (!read_with(how, array, view))
        return false;
    uintptr_t past_boundary = (uintptr_t)view->address % 16;
    if (past_boundary)
        layout->flags |= GT_VIEW_UNALIGNED;
    if (layout->bits >= 8 && past_boundary % (layout->bits / 8) != 0)
        layout->flags |= GT_VIEW_ENCODED;
    return is_new || !how->is_neg || read_torch_flags(how, array, layout);
}

bool gt_check_untraced(PyObject *array) {
    const reader *how = find_reader((PyObject *)Py_TYPE(array));
    int traced = !how ? -1 : how->is_tracing ? ask(how->is_tracing, NULL) : 0;
    if (traced > 0)
        PyErr_SetString(PyExc_RuntimeError, "torch.jit.trace would leave out gputune's kernels: "
                                            "use torch.compile(backend='gputune')");
    return traced == 0;
}

/* False for an empty array. A stride that was rounded to whole elements may reach one further. */
static bool find_range(const gt_view *view, intptr_t *first, intptr_t *end) {
    const gt_layout *layout = &view->layout;
    int bytes = (layout->bits + 7) / 8;
    int slack = layout->flags & GT_VIEW_ENCODED ? bytes : 0;
    *first = (intptr_t)view->address;
    *end = *first + bytes;
    for (int i = 0; i < layout->ndim; i++) {
        int64_t steps = layout->axes[i].size - 1;
        int64_t stride = layout->axes[i].stride * bytes;
        if (steps < 0)
            return false;
        *first += steps * ((stride < 0 ? stride : 0) - slack);
        *end += steps * ((stride > 0 ? stride : 0) + slack);
    }
    return true;
}

bool gt_views_overlap(const gt_view *a, const gt_view *b) {
    intptr_t first[2];
    intptr_t end[2];
    return find_range(a, &first[0], &end[0]) && find_range(b, &first[1], &end[1]) &&
           first[0] < end[1] && first[1] < end[0];
}

PyObject *gt_layout_describe(const gt_layout *layout) {
    PyObject *axes = PyList_New(0);
    for (int i = 0; axes && i < layout->ndim; i++)
        if (!gt_py_append(axes, Py_BuildValue("LL", (long long)layout->axes[i].size,
                                              (long long)layout->axes[i].stride)))
            Py_CLEAR(axes);
    return Py_BuildValue("(ii)(ii)iN", layout->device_type, layout->device_index, layout->code,
                         layout->bits, layout->flags, axes);
}

static PyObject *read_layout(PyObject *Py_UNUSED(module), PyObject *array) {
    gt_view view;
    if (!gt_check_untraced(array))
        return NULL;
    PyObject *layout = gt_view_read(array, false, &view) ? gt_layout_describe(&view.layout) : NULL;
    Py_XDECREF(view.owner);
    return layout;
}

static const dl_exchange *find_exchange(PyObject *capsule) {
    if (!PyCapsule_IsValid(capsule, "dlpack_exchange_api"))
        return NULL;
    const dl_exchange *table = PyCapsule_GetPointer(capsule, "dlpack_exchange_api");
    while (table && table->major != DL_MAJOR_VERSION)
        table = table->older;
    return table && table->borrow ? table : NULL;
}

static PyObject *create_reader(PyObject *Py_UNUSED(module), PyObject *arguments) {
    reader how = {0};
    PyObject *table;
    if (!PyArg_ParseTuple(arguments, "OO|OOOOOOO!", &table, &how.export, &how.requires_grad,
                          &how.is_grad_enabled, &how.is_neg, &how.is_conj, &how.has_tangent,
                          &how.is_tracing, &PyDict_Type, &how.forward_ad))
        return NULL;
    how.exchange = find_exchange(table);
    reader *kept = PyMem_Malloc(sizeof *kept);
    if (!kept)
        return PyErr_NoMemory();
    *kept = how;
    Py_INCREF(arguments); /* and with them, all that the reader points to */
    return PyCapsule_New(kept, READER, NULL);
}

static PyObject *set_readers(PyObject *Py_UNUSED(module), PyObject *mapping) {
    readers = Py_NewRef(mapping);
    level_name = PyUnicode_InternFromString("_current_level");
    return level_name ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef gt_py_array_functions[] = {
    {"create_reader", create_reader, METH_VARARGS, NULL},
    {"set_readers", set_readers, METH_O, NULL},
    {"read_layout", read_layout, METH_O, NULL},
    {0},
};
