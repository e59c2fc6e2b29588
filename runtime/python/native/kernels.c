/* A user's own kernel: loading it, and running it on arrays that are dense and of the right size.
 */
#include "job.h"

#include "api.h"
#include "kernel.h"
#include "param_text.h"

#define PLAN "gputune_plan"

static PyObject *problem_from_t1(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *text;
    gputune_problem *problem;
    if (!PyArg_ParseTuple(arguments, "s", &text) ||
        gt_py_failed(gputune_problem_from_t1(&problem, text, NULL)))
        return NULL;
    return gt_py_wrap_problem(problem);
}

static PyObject *problem_from_t1_file(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *path;
    gputune_problem *problem;
    if (!PyArg_ParseTuple(arguments, "y", &path) ||
        gt_py_failed(gputune_problem_from_t1_file(&problem, path)))
        return NULL;
    return gt_py_wrap_problem(problem);
}

static PyObject *problem_at_size(PyObject *Py_UNUSED(module), PyObject *arguments) {
    gputune_problem *problem;
    const char *size;
    const char *text;
    if (!PyArg_ParseTuple(arguments, "O&s", gt_py_to_problem, &problem, &size) ||
        gt_py_failed(gputune_problem_t1(problem, &text)) ||
        gt_py_failed(gputune_problem_from_t1(&problem, text, NULL)))
        return NULL;
    PyObject *capsule = gt_py_wrap_problem(problem);
    if (capsule && gt_py_failed(gputune_problem_set_text(problem, "size", size)))
        Py_CLEAR(capsule);
    return capsule;
}

static PyObject *list_arrays(const gputune_problem *problem) {
    const gt_kernel *kernel = problem->fields.op->kernel;
    PyObject *arrays = PyList_New(0);
    for (int i = 0; arrays && i < kernel->operand_count; i++) {
        const gt_kernel_argument *array = kernel->operands[i];
        int64_t bytes;
        if (gt_py_failed(gputune_problem_operand_bytes(problem, i, &bytes)) ||
            !gt_py_append(arrays,
                          Py_BuildValue("NsLN", gt_py_text(array->name), array->element->name,
                                        (long long)bytes, PyBool_FromLong(array->is_output))))
            Py_CLEAR(arrays);
    }
    return arrays;
}

static PyObject *list_scalars(const gt_op *op) {
    PyObject *scalars = PyList_New(0);
    for (const gt_scalar *at = op->scalars; scalars && at < op->scalars + op->scalar_count; at++)
        if (!gt_py_append(scalars, Py_BuildValue("Nd", gt_py_text(at->name), (double)at->initial)))
            Py_CLEAR(scalars);
    return scalars;
}

static PyObject *describe_kernel(PyObject *Py_UNUSED(module), PyObject *capsule) {
    gputune_problem *problem;
    if (!gt_py_to_problem(capsule, &problem))
        return NULL;
    const gt_op *op = problem->fields.op;
    PyObject *arrays = list_arrays(problem);
    return arrays ? Py_BuildValue("sNN", op->kernel->is_cuda ? "cuda" : "opencl", arrays,
                                  list_scalars(op))
                  : NULL;
}

static PyObject *params_as_json(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *params;
    if (!PyArg_ParseTuple(arguments, "s", &params))
        return NULL;
    cJSON *parent = cJSON_CreateObject();
    gt_add_params(parent, params);
    char *json = parent ? cJSON_PrintUnformatted(parent->child) : NULL;
    PyObject *text = json ? gt_py_text(json) : PyErr_NoMemory();
    cJSON_free(json);
    cJSON_Delete(parent);
    return text;
}

static void destroy_plan(PyObject *capsule) {
    gputune_plan_destroy(PyCapsule_GetPointer(capsule, PLAN));
}

static PyObject *create_plan(PyObject *Py_UNUSED(module), PyObject *arguments) {
    gputune_context *context;
    gputune_problem *problem;
    const char *options[3] = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&(ss)", gt_py_to_context, &context, gt_py_to_problem,
                          &problem, &options[0], &options[1]))
        return NULL;
    gputune_plan *plan;
    gputune_status status;
    GT_WITHOUT_GIL(status = gputune_plan_create(&plan, context, problem, options));
    if (gt_py_failed(status))
        return NULL;
    PyObject *capsule = PyCapsule_New(plan, PLAN, destroy_plan);
    if (!capsule)
        gputune_plan_destroy(plan);
    return capsule;
}

/* The arguments of one run. */
typedef struct {
    int count;
    gt_view views[GT_MAX_OPERANDS];
    void *addresses[GT_MAX_OPERANDS];
    double scalar_bytes[GT_MAX_SCALARS];
    const void *scalars;
} run;

static void release(run *given) {
    for (int i = 0; i < given->count; i++)
        Py_XDECREF(given->views[i].owner);
}

/* They lie as the members of a structure would. */
static bool pack_scalars(run *given, const gt_op *op, PyObject *numbers) {
    int64_t end = 0;
    given->scalars = op->scalar_count > 0 ? given->scalar_bytes : NULL;
    for (int i = 0; i < op->scalar_count; i++) {
        PyObject *number = PyTuple_GetItem(numbers, i);
        double value = number ? PyFloat_AsDouble(number) : 0;
        if (PyErr_Occurred())
            return false;
        int bytes = gt_dtype_bytes(op->scalars[i].dtype);
        int64_t index = gt_ceil_div(end, bytes);
        gt_store(op->scalars[i].dtype, given->scalar_bytes, index, value);
        end = (index + 1) * bytes;
    }
    return true;
}

static bool read_run(run *given, const gputune_problem *problem, PyObject *arrays,
                     PyObject *numbers) {
    const gt_op *op = problem->fields.op;
    for (given->count = 0; given->count < op->kernel->operand_count;) {
        PyObject *array = PyTuple_GetItem(arrays, given->count);
        gt_view *view = &given->views[given->count++];
        view->owner = NULL;
        if (!array || !gt_view_read(array, false, view))
            return false;
        given->addresses[given->count - 1] = view->address;
    }
    return pack_scalars(given, op, numbers);
}

static PyObject *run_on_host_arrays(PyObject *Py_UNUSED(module), PyObject *arguments) {
    gputune_context *context;
    gputune_problem *problem;
    const char *options[3] = {0};
    PyObject *arrays;
    PyObject *numbers;
    if (!PyArg_ParseTuple(arguments, "O&O&(ss)O!O!", gt_py_to_context, &context, gt_py_to_problem,
                          &problem, &options[0], &options[1], &PyTuple_Type, &arrays, &PyTuple_Type,
                          &numbers))
        return NULL;
    run given;
    gputune_status status = GPUTUNE_OK;
    bool is_read = read_run(&given, problem, arrays, numbers);
    if (is_read)
        GT_WITHOUT_GIL(status = gputune_compute_host(context, problem, given.addresses, given.count,
                                                     given.scalars, options));
    bool succeeded = is_read && !gt_py_failed(status);
    release(&given);
    return succeeded ? Py_NewRef(Py_None) : NULL;
}

static gputune_status enqueue(gputune_context *context, gputune_plan *plan, const run *given,
                              void *stream, bool waits) {
    gputune_buffer operands[GT_MAX_OPERANDS];
    for (int i = 0; i < given->count; i++)
        operands[i] = (gputune_buffer){given->addresses[i], 0, 0};
    gputune_status status = gputune_plan_run(plan, operands, given->count, given->scalars, stream);
    return status == GPUTUNE_OK && waits ? gputune_wait(context, stream) : status;
}

static PyObject *run_on_device_arrays(PyObject *Py_UNUSED(module), PyObject *arguments) {
    gputune_context *context;
    gputune_problem *problem;
    PyObject *capsule;
    PyObject *current_stream;
    PyObject *arrays;
    PyObject *numbers;
    if (!PyArg_ParseTuple(arguments, "O&O&OOO!O!", gt_py_to_context, &context, gt_py_to_problem,
                          &problem, &capsule, &current_stream, &PyTuple_Type, &arrays,
                          &PyTuple_Type, &numbers))
        return NULL;
    gputune_plan *plan = PyCapsule_GetPointer(capsule, PLAN);
    if (!plan)
        return NULL;
    run given;
    void *stream;
    bool waits;
    gputune_status status = GPUTUNE_OK;
    bool is_read = read_run(&given, problem, arrays, numbers) &&
                   gt_py_find_stream(&given.views[0], current_stream, &stream, &waits);
    if (is_read)
        GT_WITHOUT_GIL(status = enqueue(context, plan, &given, stream, waits));
    bool succeeded = is_read && !gt_py_failed(status);
    release(&given);
    return succeeded ? Py_NewRef(Py_None) : NULL;
}

static bool copy_out(gputune_context *context, const gt_view *view, PyObject *current_stream,
                     PyObject *bytes) {
    char *to = PyBytes_AsString(bytes);
    Py_ssize_t size = PyBytes_Size(bytes);
    void *stream;
    bool waits;
    if (view->layout.device_type == DL_CPU)
        return memcpy(to, view->address, size);
    return gt_py_find_stream(view, current_stream, &stream, &waits) &&
           !gt_py_failed(gputune_buffer_read(context, to, (gputune_buffer){view->address, 0, 0},
                                             size, stream));
}

static PyObject *read_bytes(PyObject *Py_UNUSED(module), PyObject *arguments) {
    gputune_context *context;
    PyObject *array;
    PyObject *current_stream;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "O&OnO", gt_py_to_context, &context, &array, &size,
                          &current_stream))
        return NULL;
    gt_view view = {.owner = NULL};
    PyObject *bytes =
        gt_view_read(array, false, &view) ? PyBytes_FromStringAndSize(NULL, size) : NULL;
    if (bytes && !copy_out(context, &view, current_stream, bytes))
        Py_CLEAR(bytes);
    Py_XDECREF(view.owner);
    return bytes;
}

PyMethodDef gt_py_kernel_functions[] = {
    {"problem_from_t1", problem_from_t1, METH_VARARGS, NULL},
    {"problem_from_t1_file", problem_from_t1_file, METH_VARARGS, NULL},
    {"problem_at_size", problem_at_size, METH_VARARGS, NULL},
    {"describe_kernel", describe_kernel, METH_O, NULL},
    {"params_as_json", params_as_json, METH_VARARGS, NULL},
    {"create_plan", create_plan, METH_VARARGS, NULL},
    {"run_on_host_arrays", run_on_host_arrays, METH_VARARGS, NULL},
    {"run_on_device_arrays", run_on_device_arrays, METH_VARARGS, NULL},
    {"read_bytes", read_bytes, METH_VARARGS, NULL},
    {0},
};
