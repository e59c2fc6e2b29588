/* The kernels that a problem gets. */
#include "native.h"

static PyObject *lookup(PyObject *Py_UNUSED(module), PyObject *arguments) {
    gputune_context *context;
    gputune_problem *problem;
    if (!PyArg_ParseTuple(arguments, "O&O&", gt_py_to_context, &context, gt_py_to_problem,
                          &problem))
        return NULL;
    gputune_config *config;
    gputune_status status;
    GT_WITHOUT_GIL(status = gputune_lookup(&config, context, problem, NULL));
    if (gt_py_failed(status))
        return NULL;
    static const char *const names[] = {"variant", "params", "origin"};
    PyObject *texts = PyDict_New();
    const char *text;
    for (size_t i = 0; texts && i < sizeof names / sizeof *names; i++)
        if (gt_py_failed(gputune_config_text(config, names[i], &text)) ||
            !gt_py_put(texts, names[i], gt_py_text(text)))
            Py_CLEAR(texts);
    gputune_config_destroy(config);
    return texts;
}

static PyObject *precompile(PyObject *Py_UNUSED(module), PyObject *arguments) {
    gputune_context *context;
    gputune_problem *problem;
    if (!PyArg_ParseTuple(arguments, "O&O&", gt_py_to_context, &context, gt_py_to_problem,
                          &problem))
        return NULL;
    int64_t bytes;
    gputune_status status;
    GT_WITHOUT_GIL(status = gputune_compute_workspace_bytes(context, problem, &bytes));
    return gt_py_failed(status) ? NULL : Py_NewRef(Py_None);
}

PyMethodDef gt_py_config_functions[] = {
    {"lookup", lookup, METH_VARARGS, NULL},
    {"precompile", precompile, METH_VARARGS, NULL},
    {0},
};
