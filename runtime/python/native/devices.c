/* Listing devices, and contexts. */
#include "native.h"

static PyObject *describe_device(const gputune_devices *list, int index) {
    static const char *const texts[] = {"id", "name", "backend", "type", "driver", "compiler"};
    static const char *const numbers[] = {"arch",         "units",        "group_items",
                                          "shared_bytes", "memory_bytes", "largest_buffer_bytes",
                                          "f64"};
    PyObject *device = Py_BuildValue("{si}", "index", index);
    const char *text;
    int64_t value;
    for (size_t i = 0; device && i < sizeof texts / sizeof *texts; i++)
        if (gt_py_failed(gputune_device_text(list, index, texts[i], &text)) ||
            !gt_py_put(device, texts[i], gt_py_text(text)))
            Py_CLEAR(device);
    for (size_t i = 0; device && i < sizeof numbers / sizeof *numbers; i++)
        if (gt_py_failed(gputune_device_get(list, index, numbers[i], &value)) ||
            !gt_py_put(device, numbers[i], PyLong_FromLongLong(value)))
            Py_CLEAR(device);
    return device;
}

static PyObject *describe_absences(const gputune_devices *list) {
    static const char *const backends[] = {"cuda", "opencl"};
    PyObject *absent = PyDict_New();
    const char *reason;
    for (size_t i = 0; absent && i < sizeof backends / sizeof *backends; i++)
        if (gt_py_failed(gputune_devices_absent(list, backends[i], &reason)) ||
            (*reason && !gt_py_put(absent, backends[i], gt_py_text(reason))))
            Py_CLEAR(absent);
    return absent;
}

static PyObject *list_devices(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    gputune_devices *list;
    int count;
    gputune_status status;
    GT_WITHOUT_GIL(status = gputune_devices_list(&list, &count));
    if (gt_py_failed(status))
        return NULL;
    PyObject *devices = PyList_New(0);
    for (int i = 0; devices && i < count; i++)
        if (!gt_py_append(devices, describe_device(list, i)))
            Py_CLEAR(devices);
    PyObject *both = devices ? Py_BuildValue("NN", devices, describe_absences(list)) : NULL;
    gputune_devices_destroy(list);
    return both;
}

int gt_py_to_context(PyObject *capsule, void *context) {
    return (*(gputune_context **)context = PyCapsule_GetPointer(capsule, GT_PY_CONTEXT)) != NULL;
}

/* A context is never closed, since that unloads kernels which a CUDA graph may have captured. */
static PyObject *open_context(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *device;
    const char *options[2] = {0};
    if (!PyArg_ParseTuple(arguments, "z|z", &device, &options[0]))
        return NULL;
    gputune_context *context;
    gputune_status status;
    GT_WITHOUT_GIL(status = gputune_open(&context, device, options));
    return gt_py_failed(status) ? NULL : PyCapsule_New(context, GT_PY_CONTEXT, NULL);
}

static PyObject *context_text(PyObject *Py_UNUSED(module), PyObject *arguments) {
    gputune_context *context;
    const char *name;
    const char *text;
    if (!PyArg_ParseTuple(arguments, "O&s", gt_py_to_context, &context, &name) ||
        gt_py_failed(gputune_context_text(context, name, &text)))
        return NULL;
    return PyUnicode_DecodeFSDefault(text);
}

static PyObject *refresh(PyObject *Py_UNUSED(module), PyObject *capsule) {
    gputune_context *context;
    if (!gt_py_to_context(capsule, &context))
        return NULL;
    gputune_status status;
    GT_WITHOUT_GIL(status = gputune_refresh(context));
    return gt_py_failed(status) ? NULL : Py_NewRef(Py_None);
}

PyMethodDef gt_py_device_functions[] = {
    {"list_devices", list_devices, METH_NOARGS, NULL},
    {"open_context", open_context, METH_VARARGS, NULL},
    {"context_text", context_text, METH_VARARGS, NULL},
    {"refresh", refresh, METH_O, NULL},
    {0},
};
