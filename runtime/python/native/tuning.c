/* Recording what a context runs, and tuning it. */
#include "native.h"

#include "gputune_tune.h"
#include "reports.h"

#include <stdlib.h>

static PyObject *start_recording(PyObject *Py_UNUSED(module), PyObject *capsule) {
    gputune_context *context;
    if (!gt_py_to_context(capsule, &context) || gt_py_failed(gputune_record_start(context)))
        return NULL;
    return Py_NewRef(Py_None);
}

static PyObject *stop_recording(PyObject *Py_UNUSED(module), PyObject *capsule) {
    gputune_context *context;
    gputune_recording *recording;
    int count;
    if (!gt_py_to_context(capsule, &context) || gt_py_failed(gputune_record_stop(context)) ||
        gt_py_failed(gputune_recording_read(&recording, context, &count)))
        return NULL;
    PyObject *counts = PyDict_New();
    const char *key;
    int64_t runs;
    for (int i = 0; counts && i < count; i++)
        if (gt_py_failed(gputune_recording_problem(recording, i, &key, &runs)) ||
            !gt_py_put(counts, key, PyLong_FromLongLong(runs)))
            Py_CLEAR(counts);
    gputune_recording_destroy(recording);
    return counts;
}

typedef struct {
    int count;
    gputune_problem **problems;
    int64_t *counts;
    const char **options;
    PyObject *on_progress;
    PyThreadState *thread; /* while it has let go of the GIL */
} request;

/* An exception, as from Ctrl-C, cancels the tuning and stays raised. */
static int show_progress(const gputune_progress *progress, void *closure) {
    request *asked = closure;
    PyEval_RestoreThread(asked->thread);
    PyObject *answer = NULL;
    if (PyErr_CheckSignals() == 0)
        answer =
            PyObject_CallFunction(asked->on_progress, "dsLd", progress->fraction, progress->problem,
                                  (long long)progress->trials, progress->best_us);
    bool cancels = !answer;
    Py_XDECREF(answer);
    asked->thread = PyEval_SaveThread();
    return cancels;
}

static bool read_request(request *asked, PyObject *tasks, PyObject *options) {
    asked->count = (int)PyTuple_Size(tasks);
    asked->problems = PyMem_Calloc(asked->count, sizeof *asked->problems);
    asked->counts = PyMem_Calloc(asked->count, sizeof *asked->counts);
    asked->options = PyMem_Calloc(PyTuple_Size(options) + 1, sizeof *asked->options);
    if (!asked->problems || !asked->counts || !asked->options) {
        PyErr_NoMemory();
        return false;
    }
    for (int i = 0; i < asked->count; i++)
        if (!PyArg_Parse(PyTuple_GetItem(tasks, i), "(O&L)", gt_py_to_problem, &asked->problems[i],
                         &asked->counts[i]))
            return false;
    for (Py_ssize_t i = 0; i < PyTuple_Size(options); i++)
        if (!PyArg_Parse(PyTuple_GetItem(options, i), "s", &asked->options[i]))
            return false;
    return true;
}

static PyObject *run_request(gputune_context *context, request *asked) {
    char *report;
    asked->thread = PyEval_SaveThread();
    gputune_status status = gputune_tune(context, asked->problems, asked->counts, asked->count,
                                         asked->options, show_progress, asked, &report);
    PyEval_RestoreThread(asked->thread);
    PyObject *text = PyErr_Occurred() || gt_py_failed(status) ? NULL : PyBytes_FromString(report);
    gputune_report_destroy(report);
    return text;
}

static PyObject *tune(PyObject *Py_UNUSED(module), PyObject *arguments) {
    gputune_context *context;
    PyObject *tasks;
    PyObject *options;
    request asked = {0};
    if (!PyArg_ParseTuple(arguments, "O&O!O!O", gt_py_to_context, &context, &PyTuple_Type, &tasks,
                          &PyTuple_Type, &options, &asked.on_progress))
        return NULL;
    PyObject *report = read_request(&asked, tasks, options) ? run_request(context, &asked) : NULL;
    PyMem_Free(asked.problems);
    PyMem_Free(asked.counts);
    PyMem_Free(asked.options);
    return report;
}

static PyObject *report_page(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *json;
    if (!PyArg_ParseTuple(arguments, "s", &json))
        return NULL;
    cJSON *report = cJSON_Parse(json);
    if (!report)
        return PyErr_Format(PyExc_ValueError, "the report is not valid JSON");
    char *page = NULL;
    size_t size;
    FILE *file = open_memstream(&page, &size);
    if (file)
        gt_report_write_html(report, file);
    PyObject *text = file && fclose(file) == 0 ? gt_py_text(page) : PyErr_NoMemory();
    free(page);
    cJSON_Delete(report);
    return text;
}

PyMethodDef gt_py_tuning_functions[] = {
    {"start_recording", start_recording, METH_O, NULL},
    {"stop_recording", stop_recording, METH_O, NULL},
    {"tune", tune, METH_VARARGS, NULL},
    {"report_page", report_page, METH_VARARGS, NULL},
    {0},
};
