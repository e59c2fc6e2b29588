#include "worker.h"

#include "kernel_fixture.h"
#include "process.h"
#include "request.h"
#include "timing.h"

#include <stdio.h>
#include <string.h>

enum { KEPT_FIXTURES = 4 };

typedef struct {
    gputune_context *context;
    gt_energy_meter meter;               /* opened when first needed */
    gt_fixture *fixtures[KEPT_FIXTURES]; /* the latest used first */
    gputune_plan *plan;                  /* from its verifying until it has been timed */
} worker;

static gt_status open_device(worker *self, const gt_request *request) {
    if (self->context)
        return GT_OK;
    gt_paths paths = {0};
    GT_TRY(gt_paths_set(&paths, "cache", request->cache));
    return gt_context_open(&self->context, &request->device, &paths);
}

static gt_status compile(worker *self, const gt_request *request, const gt_job *job,
                         double *seconds) {
    gt_device described = {0};
    gt_device *device = &described;
    gt_device_init(&described, &request->device);
    if (!described.backend->compiles_without_device) {
        GT_TRY(open_device(self, request));
        device = &self->context->device;
    }
    gt_recipe recipe;
    const char *refusal =
        gt_config_build(&job->config, &job->of.problem, &device->info.caps, &recipe);
    if (refusal)
        return gt_fail(GT_UNSUPPORTED, "%s", refusal);
    double start = gt_now();
    for (int i = 0; i < recipe.program_count; i++)
        GT_TRY(gt_precompile(device, request->cache, &recipe.programs[i]));
    *seconds = gt_now() - start;
    return GT_OK;
}

static void drop_fixtures(worker *self, int first) {
    for (int i = first; i < KEPT_FIXTURES; i++) {
        gt_fixture_free(self->fixtures[i]);
        self->fixtures[i] = NULL;
    }
}

static gt_status prepare(worker *self, const gt_request *request, const gt_job *job) {
    const gt_case *of = &job->of;
    GT_TRY(open_device(self, request));
    int place = 0;
    while (place < KEPT_FIXTURES &&
           !(self->fixtures[place] && gt_case_equal(&self->fixtures[place]->of, of)))
        place++;
    if (place == KEPT_FIXTURES) {
        drop_fixtures(self, --place);
        gt_status status = gt_fixture_create(&self->fixtures[place], self->context, of);
        if (status == GT_NO_MEMORY) {
            drop_fixtures(self, 0);
            status = gt_fixture_create(&self->fixtures[place], self->context, of);
        }
        GT_TRY(status);
    }
    gt_fixture *wanted = self->fixtures[place];
    memmove(self->fixtures + 1, self->fixtures, place * sizeof wanted);
    self->fixtures[0] = wanted;
    return job->pilot.variant ? gt_fixture_follow(wanted, &job->pilot) : GT_OK;
}

static gt_status measure(worker *self, const gt_job *job, gt_reply *reply) {
    const gt_fixture *fixture = self->fixtures[0];
    gputune_plan *plan = self->plan;
    if (!plan)
        return gt_fail(GT_IO_FAILED, "the worker was asked to time what it has not verified");
    reply->findings = fixture->findings;
    GT_TRY(gt_time_plan(fixture, plan, job->effort, job->hopeless, &reply->seconds));
    if (!job->with_energy || reply->seconds > job->hopeless)
        return GT_OK;
    if (!self->meter.device)
        GT_TRY(gt_energy_meter_open(&self->meter, &self->context->device.info));
    return gt_measure_energy(fixture, plan, &self->meter, &reply->seconds, &reply->joules);
}

static gt_status verify(worker *self, const gt_job *job, gt_reply *reply) {
    gt_plan_options options = {.config = &job->config, .bare = !job->whole_plan};
    gt_fixture *fixture = self->fixtures[0];
    if (!fixture)
        return gt_fail(GT_IO_FAILED, "the worker was given a test before its case");
    if (job->is_pilot)
        GT_TRY(gt_fixture_follow(fixture, &job->config));
    GT_TRY(gt_plan_create(&self->plan, self->context, &job->of.problem, &options));
    fixture->measures_differences = job->effort == 0; /* in the vote and in the last check */
    gt_status status = gt_fixture_verify(fixture, self->plan);
    reply->findings = fixture->findings;
    return status;
}

static void drop_plan(worker *self) {
    gt_plan_release(self->plan);
    self->plan = NULL;
}

static gt_status serve(worker *self, const gt_request *request, gt_reply *reply) {
    gt_job job;
    GT_TRY(gt_request_read_job(request, &job));
    if (request->kind == GT_ASK_COMPILE)
        return compile(self, request, &job, &reply->seconds);
    if (request->kind == GT_ASK_PREPARE)
        return prepare(self, request, &job);
    gt_status status = (request->kind == GT_ASK_VERIFY ? verify : measure)(self, &job, reply);
    if (status != GT_OK || request->kind == GT_ASK_TIME || job.effort <= 0)
        drop_plan(self);
    return status;
}

int gt_worker_main(void) {
    gt_process parent = gt_process_parent();
    worker self = {0};
    gt_request request;
    while (gt_process_receive(&parent, &request, sizeof request)) {
        gt_reply reply = {0};
        reply.status = serve(&self, &request, &reply);
        if (reply.status != GT_OK)
            snprintf(reply.message, sizeof reply.message, "%s", gt_message());
        if (!gt_process_send(&parent, &reply, sizeof reply))
            break;
    }
    drop_plan(&self);
    drop_fixtures(&self, 0);
    gt_energy_meter_close(&self.meter);
    gt_context_release(self.context);
    return 0;
}
