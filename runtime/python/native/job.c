#include "job.h"

struct gt_job {
    gputune_context *context;
    gputune_problem *problem;
    gputune_plan *plan; /* NULL for host arrays, and if there is nothing to run */
    int64_t workspace_bytes;
    int operand_count;
    const unsigned char *arrays; /* which of the call's arrays each operand is */
    Py_ssize_t run_count;
    const int64_t *offsets; /* of each operand in each run, in bytes */
    const char *scalars;    /* or NULL */
    /* The framework's. All but the first may be None. */
    PyObject *new_result, *new_workspace, *current_stream, *note_written;
    PyObject *held; /* keeps all of these alive */
};

static void destroy(gt_job *job) {
    gputune_plan_destroy(job->plan);
    Py_XDECREF(job->held);
    PyMem_Free(job);
}

static void destroy_capsule(PyObject *capsule) {
    destroy(PyCapsule_GetPointer(capsule, GT_PY_JOB));
}

static bool make_plan(gt_job *job, PyObject *workspace_maker) {
    /* Arrays that are not aligned have another signature, and their problem says so. */
    static const char *const options[] = {"workspace=caller", "operands=aligned", NULL};
    gputune_status status;
    GT_WITHOUT_GIL(status = gputune_plan_create(&job->plan, job->context, job->problem, options));
    if (gt_py_failed(status) ||
        gt_py_failed(gputune_plan_workspace_bytes(job->plan, &job->workspace_bytes)))
        return false;
    if (job->workspace_bytes == 0)
        return true;
    job->new_workspace =
        PyObject_CallFunction(workspace_maker, "L", (long long)job->workspace_bytes);
    return gt_py_append(job->held, job->new_workspace);
}

/* The job keeps the keywords. `workspace_maker` is none of them, since it holds an array. */
static bool read_job(gt_job *job, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"",        "context",    "problem",      "arrays",         "offsets",
                            "scalars", "new_result", "note_written", "current_stream", NULL};
    Py_ssize_t operand_count;
    Py_ssize_t offset_bytes;
    Py_ssize_t scalar_bytes;
    PyObject *workspace_maker;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O$O&O&y#y#z#OOO", names,
                                     &workspace_maker, gt_py_to_context, &job->context,
                                     gt_py_to_problem, &job->problem, &job->arrays, &operand_count,
                                     &job->offsets, &offset_bytes, &job->scalars, &scalar_bytes,
                                     &job->new_result, &job->note_written, &job->current_stream))
        return false;
    if (operand_count < 1 || operand_count > GT_MOST_ARRAYS) {
        PyErr_Format(PyExc_ValueError, "a job cannot have %zd operands", operand_count);
        return false;
    }
    job->operand_count = (int)operand_count;
    job->run_count = offset_bytes / (Py_ssize_t)sizeof(int64_t) / operand_count;
    job->new_workspace = Py_None;
    job->held = PyDict_Values(keywords);
    return job->held &&
           (workspace_maker == Py_None || job->run_count == 0 || make_plan(job, workspace_maker));
}

PyObject *gt_py_create_job(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    gt_job *job = PyMem_Calloc(1, sizeof *job);
    if (!job)
        return PyErr_NoMemory();
    PyObject *capsule =
        read_job(job, arguments, keywords) ? PyCapsule_New(job, GT_PY_JOB, destroy_capsule) : NULL;
    if (!capsule)
        destroy(job);
    return capsule;
}

static void *operand_address(const gt_job *job, const gt_view *views, Py_ssize_t run, int operand) {
    return (void *)((uintptr_t)views[job->arrays[operand]].address +
                    job->offsets[run * job->operand_count + operand]);
}

static gputune_status compute_on_host_arrays(const gt_job *job, const gt_view *views) {
    gputune_status status = GPUTUNE_OK;
    for (Py_ssize_t run = 0; run < job->run_count && status == GPUTUNE_OK; run++) {
        void *operands[GT_MOST_ARRAYS];
        for (int i = 0; i < job->operand_count; i++)
            operands[i] = operand_address(job, views, run, i);
        status = gputune_compute_host(job->context, job->problem, operands, job->operand_count,
                                      job->scalars, NULL);
    }
    return status;
}

static gputune_status enqueue(const gt_job *job, const gt_view *views, void *stream, void *scratch,
                              bool waits) {
    gputune_buffer workspace = {scratch, 0, job->workspace_bytes};
    gputune_status status = GPUTUNE_OK;
    for (Py_ssize_t run = 0; run < job->run_count && status == GPUTUNE_OK; run++) {
        gputune_buffer operands[GT_MOST_ARRAYS];
        for (int i = 0; i < job->operand_count; i++)
            operands[i] = (gputune_buffer){operand_address(job, views, run, i), 0, 0};
        status = gputune_plan_run_with(job->plan, operands, job->operand_count, job->scalars,
                                       stream, &workspace, NULL);
    }
    return status == GPUTUNE_OK && waits ? gputune_wait(job->context, stream) : status;
}

static PyObject *allocate(PyObject *maker, gt_view *view) {
    PyObject *array = PyObject_CallNoArgs(maker);
    if (array && !gt_view_read(array, true, view))
        Py_CLEAR(array);
    if (array && view->layout.flags & GT_VIEW_READ_ONLY) {
        PyErr_Format(PyExc_TypeError, "a new %R is read-only, so it cannot take a result",
                     Py_TYPE(array));
        Py_CLEAR(array);
    }
    return array;
}

bool gt_py_find_stream(const gt_view *view, PyObject *current_stream, void **stream, bool *waits) {
    *stream = NULL;
    *waits = !view->exchange && current_stream == Py_None;
    if (view->exchange)
        return view->exchange->current_stream(DL_CUDA, view->layout.device_index, stream) == 0;
    if (current_stream == Py_None)
        return true;
    PyObject *number = PyObject_CallNoArgs(current_stream);
    if (number)
        *stream = PyLong_AsVoidPtr(number);
    Py_XDECREF(number);
    return !PyErr_Occurred();
}

/* The workspace goes back to the framework at once, whose allocator keeps the stream's order. */
static bool run_on_device(const gt_job *job, const gt_view *views) {
    void *stream;
    bool waits;
    if (!gt_py_find_stream(&views[0], job->current_stream, &stream, &waits))
        return false;
    gt_view scratch;
    scratch.address = NULL;
    scratch.owner = NULL;
    PyObject *workspace =
        job->new_workspace == Py_None ? Py_NewRef(Py_None) : allocate(job->new_workspace, &scratch);
    gputune_status status = GPUTUNE_OK;
    if (workspace)
        GT_WITHOUT_GIL(status = enqueue(job, views, stream, scratch.address, waits));
    bool succeeded = workspace && !gt_py_failed(status);
    Py_XDECREF(scratch.owner);
    Py_XDECREF(workspace);
    return succeeded;
}

static bool compute(const gt_job *job, const gt_view *views) {
    if (job->plan)
        return run_on_device(job, views);
    gputune_status status;
    GT_WITHOUT_GIL(status = compute_on_host_arrays(job, views));
    return !gt_py_failed(status);
}

static bool note_written(const gt_job *job, PyObject *out) {
    if (job->note_written == Py_None)
        return true;
    PyObject *answer = PyObject_CallFunctionObjArgs(job->note_written, out, NULL);
    Py_XDECREF(answer);
    return answer != NULL;
}

PyObject *gt_job_run(const gt_job *job, gt_view *views, int count, PyObject *out) {
    PyObject *result = out == Py_None           ? allocate(job->new_result, &views[count - 1])
                       : note_written(job, out) ? Py_NewRef(out)
                                                : NULL;
    if (result && !compute(job, views))
        Py_CLEAR(result);
    return result;
}
