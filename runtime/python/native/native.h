/* What the files of the extension gputune._native share. _native.pyi describes its functions. */
#ifndef GT_NATIVE_H
#define GT_NATIVE_H

#include <Python.h>

#include "gputune.h"

#include <stdbool.h>

/* The names of capsules. */
#define GT_PY_CONTEXT "gputune_context"
#define GT_PY_PROBLEM "gputune_problem"

extern PyMethodDef gt_py_array_functions[], gt_py_config_functions[], gt_py_device_functions[],
    gt_py_dispatch_functions[], gt_py_kernel_functions[], gt_py_problem_functions[],
    gt_py_tuning_functions[];

/* Makes a library call while other Python threads run. */
#define GT_WITHOUT_GIL(statement)                                                                  \
    do {                                                                                           \
        PyThreadState *state_ = PyEval_SaveThread();                                               \
        statement;                                                                                 \
        PyEval_RestoreThread(state_);                                                              \
    } while (0)

/* Raises the exception for a status other than GPUTUNE_OK, with the library's message. */
bool gt_py_failed(gputune_status status);

/* Bytes that are no UTF-8, as in a path or a message that was cut short, become escapes. */
PyObject *gt_py_text(const char *text);

/* These take over `item`, which is NULL after an exception. */
bool gt_py_append(PyObject *list, PyObject *item);
bool gt_py_put(PyObject *dict, const char *name, PyObject *item);

/* A capsule that takes over the problem, or NULL. */
PyObject *gt_py_wrap_problem(gputune_problem *problem);

/* Converters for PyArg_ParseTuple's "O&". */
int gt_py_to_context(PyObject *capsule, void *context);
int gt_py_to_problem(PyObject *capsule, void *problem);

#endif
