#include "request.h"

#include "kernel.h"
#include "replace_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_SNAPSHOT = 256 << 20 };

static void name_snapshot(const gt_request *request, uint64_t hash,
                          char path[static GT_PATH_SIZE]) {
    snprintf(path, GT_PATH_SIZE, "%s/%016" PRIx64 ".t1", request->cache, hash);
}

static gt_status write_kernel(gt_request *request, const gt_kernel *kernel) {
    char path[GT_PATH_SIZE];
    if (kernel && kernel->snapshot_hash != request->snapshot) {
        name_snapshot(request, kernel->snapshot_hash, path);
        if (!gt_replace_file(path, kernel->snapshot, strlen(kernel->snapshot), "", 1))
            return gt_fail(GT_IO_FAILED, "cannot write %s: %s", path, strerror(errno));
    }
    request->snapshot = kernel ? kernel->snapshot_hash : 0;
    return GT_OK;
}

/* Registers the request's kernel, in the place of any other of its name. */
static gt_status read_kernel(const gt_request *request) {
    static const gt_op *latest;
    if (!request->snapshot || (latest && latest->kernel->snapshot_hash == request->snapshot))
        return GT_OK;
    char path[GT_PATH_SIZE];
    size_t size = 0;
    name_snapshot(request, request->snapshot, path);
    char *text = gt_read_file(path, LARGEST_SNAPSHOT, &size);
    gt_status status = text && gt_hash(0, text, size - 1) == request->snapshot && !text[size - 1]
                           ? gt_kernel_load_text(text, ".", &latest)
                           : gt_fail(GT_IO_FAILED, "%s has gone from the cache, or changed", path);
    free(text);
    return status == GT_OK ? GT_OK : GT_IO_FAILED;
}

gt_status gt_request_write_job(gt_request *request, const gt_job *job) {
    gt_problem_text(&job->of.problem, request->problem);
    snprintf(request->variant, sizeof request->variant, "%s", job->config.variant->name);
    gt_config_text(&job->config, request->params);
    request->source_hash = gt_sources_hash(job->config.variant->sources);
    memcpy(request->scalars, job->of.scalars, sizeof request->scalars);
    request->shift = job->of.shift;
    request->timed = job->of.timed;
    request->grading = job->of.grading;
    request->whole_plan = job->whole_plan;
    request->with_energy = job->with_energy;
    request->effort = job->effort;
    request->hopeless = job->hopeless;
    request->is_pilot = job->is_pilot;
    request->has_pilot = job->pilot.variant != NULL;
    if (request->has_pilot)
        gt_config_text(&job->pilot, request->pilot);
    return write_kernel(request, job->of.problem.op->kernel);
}

static gt_status read_names(const gt_request *request, gt_job *job) {
    gt_problem *problem = &job->of.problem;
    GT_TRY(gt_problem_from_key(problem, request->problem));
    GT_TRY(gt_problem_resolve(problem));
    GT_TRY(gt_config_parse(problem->op, request->variant, request->params, &job->config));
    if (gt_sources_hash(job->config.variant->sources) != request->source_hash)
        return gt_fail(GT_INVALID, "it has other kernels for %s", request->variant);
    return request->has_pilot
               ? gt_config_parse(problem->op, request->variant, request->pilot, &job->pilot)
               : GT_OK;
}

gt_status gt_request_read_job(const gt_request *request, gt_job *job) {
    *job = (gt_job){
        .of = {.shift = request->shift, .timed = request->timed, .grading = request->grading},
        .whole_plan = request->whole_plan,
        .with_energy = request->with_energy,
        .is_pilot = request->is_pilot,
        .effort = request->effort,
        .hopeless = request->hopeless};
    memcpy(job->of.scalars, request->scalars, sizeof request->scalars);
    GT_TRY(read_kernel(request));
    if (read_names(request, job) != GT_OK)
        return gt_fail(GT_IO_FAILED, "the worker is from another build: %s", gt_message());
    return GT_OK;
}
