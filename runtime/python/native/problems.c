#include "native.h"

int gt_py_to_problem(PyObject *capsule, void *problem) {
    return (*(gputune_problem **)problem = PyCapsule_GetPointer(capsule, GT_PY_PROBLEM)) != NULL;
}

static void destroy_problem(PyObject *capsule) {
    gputune_problem_destroy(PyCapsule_GetPointer(capsule, GT_PY_PROBLEM));
}

PyObject *gt_py_wrap_problem(gputune_problem *problem) {
    PyObject *capsule = PyCapsule_New(problem, GT_PY_PROBLEM, destroy_problem);
    if (!capsule)
        gputune_problem_destroy(problem);
    return capsule;
}

static bool set_field(gputune_problem *problem, PyObject *name_object, PyObject *text_object) {
    const char *name;
    const char *text;
    return PyArg_Parse(name_object, "s", &name) && PyArg_Parse(text_object, "s", &text) &&
           !gt_py_failed(gputune_problem_set_text(problem, name, text));
}

static PyObject *create_problem(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *op;
    PyObject *fields;
    gputune_problem *problem;
    if (!PyArg_ParseTuple(arguments, "sO!", &op, &PyDict_Type, &fields) ||
        gt_py_failed(gputune_problem_create(&problem, op)))
        return NULL;
    PyObject *capsule = gt_py_wrap_problem(problem);
    PyObject *name;
    PyObject *text;
    for (Py_ssize_t at = 0; capsule && PyDict_Next(fields, &at, &name, &text);)
        if (!set_field(problem, name, text))
            Py_CLEAR(capsule);
    return capsule;
}

static PyObject *problem_from_key(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *key;
    gputune_problem *problem;
    if (!PyArg_ParseTuple(arguments, "s", &key) ||
        gt_py_failed(gputune_problem_from_key(&problem, key)))
        return NULL;
    return gt_py_wrap_problem(problem);
}

static PyObject *problem_key(PyObject *Py_UNUSED(module), PyObject *capsule) {
    gputune_problem *problem;
    char key[GPUTUNE_TEXT_SIZE];
    if (!gt_py_to_problem(capsule, &problem) ||
        gt_py_failed(gputune_problem_key(problem, key, sizeof key)))
        return NULL;
    return gt_py_text(key);
}

static PyObject *problem_get(PyObject *Py_UNUSED(module), PyObject *arguments) {
    gputune_problem *problem;
    const char *name;
    int64_t value;
    if (!PyArg_ParseTuple(arguments, "O&s", gt_py_to_problem, &problem, &name) ||
        gt_py_failed(gputune_problem_get(problem, name, &value)))
        return NULL;
    return PyLong_FromLongLong(value);
}

static PyObject *operand_names(PyObject *Py_UNUSED(module), PyObject *capsule) {
    gputune_problem *problem;
    int count;
    if (!gt_py_to_problem(capsule, &problem) ||
        gt_py_failed(gputune_problem_operand_count(problem, &count)))
        return NULL;
    PyObject *names = PyList_New(0);
    const char *name;
    for (int i = 0; names && i < count; i++)
        if (gt_py_failed(gputune_operand_name(problem, i, &name)) ||
            !gt_py_append(names, gt_py_text(name)))
            Py_CLEAR(names);
    return names;
}

PyMethodDef gt_py_problem_functions[] = {
    {"create_problem", create_problem, METH_VARARGS, NULL},
    {"problem_from_key", problem_from_key, METH_VARARGS, NULL},
    {"problem_key", problem_key, METH_O, NULL},
    {"problem_get", problem_get, METH_VARARGS, NULL},
    {"operand_names", operand_names, METH_O, NULL},
    {0},
};
