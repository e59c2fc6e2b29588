#include "request.h"

#include <stdio.h>
#include <string.h>

void gt_request_write_job(gt_request *request, const gt_job *job) {
    gt_problem_text(&job->of.problem, request->problem);
    snprintf(request->variant, sizeof request->variant, "%s", job->config.variant->name);
    gt_config_text(&job->config, request->params);
    request->source_hash = gt_sources_hash(job->config.variant->sources);
    memcpy(request->scalars, job->of.scalars, sizeof request->scalars);
    request->shift = job->of.shift;
    request->timed = job->of.timed;
    request->whole_plan = job->whole_plan;
    request->with_energy = job->with_energy;
    request->effort = job->effort;
    request->hopeless = job->hopeless;
}

static gt_status read_names(const gt_request *request, gt_job *job) {
    gt_problem *problem = &job->of.problem;
    GT_TRY(gt_problem_from_key(problem, request->problem));
    GT_TRY(gt_problem_resolve(problem));
    GT_TRY(gt_config_parse(problem->op, request->variant, request->params, &job->config));
    if (gt_sources_hash(job->config.variant->sources) != request->source_hash)
        return gt_fail(GT_INVALID, "it has other kernels for %s", request->variant);
    return GT_OK;
}

gt_status gt_request_read_job(const gt_request *request, gt_job *job) {
    *job = (gt_job){.of = {.shift = request->shift, .timed = request->timed},
                    .whole_plan = request->whole_plan,
                    .with_energy = request->with_energy,
                    .effort = request->effort,
                    .hopeless = request->hopeless};
    memcpy(job->of.scalars, request->scalars, sizeof request->scalars);
    if (read_names(request, job) != GT_OK)
        return gt_fail(GT_IO_FAILED, "the worker is from another build: %s", gt_message());
    return GT_OK;
}
