#include "native.h"

#include <string.h>

static PyObject *error_type;

PyObject *gt_py_text(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
}

bool gt_py_failed(gputune_status status) {
    if (status == GPUTUNE_OK)
        return false;
    PyObject *type = status == GPUTUNE_INVALID     ? PyExc_ValueError
                     : status == GPUTUNE_NO_MEMORY ? PyExc_MemoryError
                     : status == GPUTUNE_IO_FAILED ? PyExc_OSError
                                                   : error_type;
    PyObject *message = gt_py_text(gputune_last_error());
    if (message)
        PyErr_SetObject(type, message);
    Py_XDECREF(message);
    return true;
}

bool gt_py_append(PyObject *list, PyObject *item) {
    bool added = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return added;
}

bool gt_py_put(PyObject *dict, const char *name, PyObject *item) {
    bool added = item && PyDict_SetItemString(dict, name, item) == 0;
    Py_XDECREF(item);
    return added;
}

static bool fill(PyObject *module) {
    PyMethodDef *const tables[] = {gt_py_array_functions,  gt_py_config_functions,
                                   gt_py_device_functions, gt_py_dispatch_functions,
                                   gt_py_kernel_functions, gt_py_problem_functions,
                                   gt_py_tuning_functions};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        if (PyModule_AddFunctions(module, tables[i]) != 0)
            return false;
    /* For annotations. */
    const char *const handles[] = {"Context", "Problem", "Reader"};
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++)
        if (PyModule_AddObjectRef(module, handles[i], (PyObject *)&PyCapsule_Type) != 0)
            return false;
    error_type = PyErr_NewExceptionWithDoc(
        "gputune.Error", "A device, its driver or its compiler could not serve a valid call.",
        PyExc_RuntimeError, NULL);
    return error_type && PyModule_AddObjectRef(module, "Error", error_type) == 0 &&
           PyModule_AddStringConstant(module, "version", gputune_version()) == 0;
}

PyMODINIT_FUNC PyInit__native(void); /* NOLINT(readability-redundant-declaration) */

PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "gputune._native",
                                     .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill(module))
        Py_CLEAR(module);
    return module;
}
