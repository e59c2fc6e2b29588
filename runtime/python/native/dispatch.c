/* The path of every call: read the arrays' layouts, look up the job for them, and run it. Python
 * code runs only for a signature that is new. */
#include "job.h"

#include <stddef.h>
#include <string.h>

static PyObject *jobs;    /* a dict from signatures to jobs, and to functions of the arrays */
static PyObject *prepare; /* makes what that lacks */

typedef struct {
    PyObject *lowering, *arrays, *options;
    int count;
    PyObject *at[GT_MOST_ARRAYS];
    gt_view views[GT_MOST_ARRAYS];
} call;

static bool read_views(call *made) {
    if (made->at[0] != Py_None && !gt_check_untraced(made->at[0]))
        return false;
    for (int i = 0; i < made->count; i++)
        if (made->at[i] != Py_None && !gt_view_read(made->at[i], false, &made->views[i]))
            return false;
    int last = made->count - 1;
    if (made->at[last] == Py_None)
        return true;
    for (int i = 0; i < last; i++)
        if (made->at[i] != Py_None && gt_views_overlap(&made->views[i], &made->views[last]))
            made->views[last].layout.flags |= GT_VIEW_OVERLAPS;
    return true;
}

static PyObject *pack_layouts(const call *made) {
    char bytes[GT_MOST_ARRAYS * sizeof(gt_layout)];
    size_t size = 0;
    for (int i = 0; i < made->count; i++) {
        const gt_layout *layout = &made->views[i].layout;
        size_t used = offsetof(gt_layout, axes) + layout->ndim * sizeof *layout->axes;
        memcpy(bytes + size, layout, used);
        size += used;
    }
    return PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size);
}

/* The tuple (lowering, layouts, option...), in which a list becomes a tuple, to be hashed. */
static PyObject *make_signature(const call *made) {
    Py_ssize_t count = PyTuple_Size(made->options);
    PyObject *signature = PyTuple_New(2 + count);
    for (Py_ssize_t i = 0; signature && i < 2 + count; i++) {
        PyObject *item = i < 2 ? made->lowering : PyTuple_GetItem(made->options, i - 2);
        item = i == 1               ? pack_layouts(made)
               : PyList_Check(item) ? PyList_AsTuple(item)
                                    : Py_NewRef(item);
        if (!item || PyTuple_SetItem(signature, i, item) != 0)
            Py_CLEAR(signature);
    }
    return signature;
}

static PyObject *prepare_job(const call *made, PyObject *signature) {
    PyObject *layouts = PyList_New(0);
    for (int i = 0; layouts && i < made->count; i++)
        if (!gt_py_append(layouts, made->at[i] == Py_None
                                       ? Py_NewRef(Py_None)
                                       : gt_layout_describe(&made->views[i].layout)))
            Py_CLEAR(layouts);
    return PyObject_CallFunction(prepare, "OOONO", signature, made->lowering, made->arrays, layouts,
                                 made->options);
}

static PyObject *find_job(const call *made) {
    PyObject *signature = make_signature(made);
    if (!signature)
        return NULL;
    PyObject *job = PyDict_GetItemWithError(jobs, signature);
    if (!job && PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_TypeError))
        PyErr_Clear(); /* an option cannot be hashed, and `prepare` can name it */
    job = job ? Py_NewRef(job) : PyErr_Occurred() ? NULL : prepare_job(made, signature);
    Py_DECREF(signature);
    return job;
}

static PyObject *run_call(call *made) {
    PyObject *job = read_views(made) ? find_job(made) : NULL;
    if (!job)
        return NULL;
    PyObject *result = PyCapsule_IsValid(job, GT_PY_JOB)
                           ? gt_job_run(PyCapsule_GetPointer(job, GT_PY_JOB), made->views,
                                        made->count, made->at[made->count - 1])
                           : PyObject_CallFunctionObjArgs(job, made->arrays, NULL);
    Py_DECREF(job);
    return result;
}

static PyObject *run(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    Py_ssize_t array_count = count == 3 ? PyTuple_Size(arguments[1]) : 0;
    if (array_count < 2 || array_count > GT_MOST_ARRAYS || !PyTuple_Check(arguments[2]))
        return PyErr_Format(PyExc_TypeError, "run takes a lowering, 2 to %d arrays, and options",
                            GT_MOST_ARRAYS);
    call made; /* too large to clear on every call */
    made.lowering = arguments[0];
    made.arrays = arguments[1];
    made.options = arguments[2];
    made.count = (int)array_count;
    for (int i = 0; i < made.count; i++) {
        made.at[i] = PyTuple_GetItem(made.arrays, i);
        made.views[i].owner = NULL;
        memset(&made.views[i].layout, 0, offsetof(gt_layout, axes)); /* which stands for None */
    }
    PyObject *result = run_call(&made);
    for (int i = 0; i < made.count; i++)
        Py_XDECREF(made.views[i].owner);
    return result;
}

static PyObject *set_jobs(PyObject *Py_UNUSED(module), PyObject *arguments) {
    if (!PyArg_ParseTuple(arguments, "O!O", &PyDict_Type, &jobs, &prepare))
        return NULL;
    Py_INCREF(arguments);
    return Py_NewRef(Py_None);
}

PyMethodDef gt_py_dispatch_functions[] = {
    {"run", (PyCFunction)(void (*)(void))run, METH_FASTCALL, NULL},
    {"set_jobs", set_jobs, METH_VARARGS, NULL},
    {"create_job", (PyCFunction)(void (*)(void))gt_py_create_job, METH_VARARGS | METH_KEYWORDS,
     NULL},
    {0},
};
