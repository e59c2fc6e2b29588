/* A job is a call made ready for arrays of certain layouts: all but their addresses is settled. */
#ifndef GT_PY_JOB_H
#define GT_PY_JOB_H

#include "arrays.h"

#define GT_PY_JOB "gputune_job"

enum { GT_MOST_ARRAYS = 8 };

typedef struct gt_job gt_job;

/* The extension's function of that name, which gives a capsule. */
PyObject *gt_py_create_job(PyObject *module, PyObject *arguments, PyObject *keywords);

/* `views` are those of the call's arrays, of which the last is `out`. If that is None, this
 * allocates the result and reads its view. Returns the result. */
PyObject *gt_job_run(const gt_job *job, gt_view *views, int count, PyObject *out);

/* The current stream of the array's framework, from its table or the function `current_stream`.
 * Where it is unknown, only waiting can order the framework's later work after ours. */
bool gt_py_find_stream(const gt_view *view, PyObject *current_stream, void **stream, bool *waits);

#endif
