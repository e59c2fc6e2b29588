/* Learns from the pilot what a right run of a user's kernel does.
 *
 * Files call an output WriteOnly even where the kernel adds to it, or skips its border. So the
 * pilot runs twice: on the file's values and on poison. What it writes the same both times starts
 * as poison for every candidate, and none can pass by leaving it alone. */
#include "kernel_fixture.h"

#include "oracle.h"

#include <math.h>
#include <string.h>

enum { GUARD = GT_KERNEL_GUARD_BYTES };

typedef struct {
    gt_fixture *fixture;
    const gt_problem *problem;
    const gt_kernel_argument *const *arguments;
    gt_slot_images *images;
    gputune_plan *plan;
    bool has_result; /* some output has a reference, or a finite element that the pilot gave it */
} piloting;

static int64_t element_count(const piloting *job, int operand) {
    return gt_operand_bytes(job->problem, operand) / job->arguments[operand]->element->bytes;
}

static gt_status upload(const piloting *job, int operand, gputune_buffer to, const char *image) {
    gt_device *device = &job->fixture->context->device;
    int64_t bytes = job->fixture->operands[operand].slot_bytes;
    return to.handle ? device->backend->upload(device, to, image, bytes) : GT_OK;
}

static gt_status run_from(const piloting *job, bool poisoned) {
    for (int i = 0; i < job->problem->operand_count; i++) {
        const gt_fixture_operand *slot = &job->fixture->operands[i];
        char *start = job->images[i].start;
        if (!start)
            continue;
        memcpy(start, job->images[i].filled, slot->slot_bytes);
        if (poisoned && job->arguments[i]->is_write_only)
            gt_poison(start + GUARD, gt_operand_bytes(job->problem, i), GT_OUTPUT_POISON);
        GT_TRY(upload(job, i, slot->before, start));
    }
    return gt_kernel_fixture_run(job->fixture, job->plan);
}

static gt_status take_outputs(const piloting *job) {
    GT_TRY(run_from(job, false));
    for (int i = 0; i < job->problem->operand_count; i++) {
        gt_slot_images *images = &job->images[i];
        GT_TRY(gt_kernel_fixture_fetch(job->fixture, i));
        if (!images->expected)
            continue;
        memcpy(images->expected, job->fixture->kernel->got, job->fixture->operands[i].slot_bytes);
        images->criterion = gt_criterion_for(job->problem, i, images->expected + GUARD);
    }
    return GT_OK;
}

static bool are_same(const char *a, const char *b, int size) {
    return size == 4 ? !memcmp(a, b, 4) : !memcmp(a, b, size); /* the first needs no call */
}

/* After the run on poison. Takes the poison off the elements that the pilot leaves alone, and off
 * the whole output if it reads any. */
static void keep_poison_where_written(const piloting *job, int operand) {
    const gt_slot_images *images = &job->images[operand];
    const char *got = job->fixture->kernel->got + GUARD;
    const char *filled = images->filled + GUARD;
    const char *expected = images->expected + GUARD;
    char *start = images->start + GUARD;
    int size = images->criterion.element->bytes;
    int64_t left_alone = 0;
    for (int64_t i = 0, at = 0, count = element_count(job, operand); i < count; i++, at += size) {
        if (are_same(got + at, expected + at, size))
            continue;
        if (are_same(got + at, start + at, size) && are_same(expected + at, filled + at, size)) {
            memcpy(start + at, filled + at, size);
            left_alone++;
        } else if (gt_element_difference(&images->criterion, got, expected, i) >
                   images->criterion.tolerance) {
            memcpy(start, filled, count * size);
            return;
        }
    }
    job->fixture->kernel->left_alone += left_alone;
}

static gt_status find_what_is_written(const piloting *job) {
    bool any = false;
    for (int i = 0; i < job->problem->operand_count; i++)
        any |= job->images[i].start && job->arguments[i]->is_write_only;
    job->fixture->kernel->left_alone = 0;
    if (any)
        GT_TRY(run_from(job, true));
    for (int i = 0; any && i < job->problem->operand_count; i++) {
        if (!job->images[i].start || !job->arguments[i]->is_write_only)
            continue;
        GT_TRY(gt_kernel_fixture_fetch(job->fixture, i));
        keep_poison_where_written(job, i);
    }
    return GT_OK;
}

static bool gives_a_number(const piloting *job, int operand) {
    const gt_slot_images *images = &job->images[operand];
    const gt_element *element = images->criterion.element;
    for (int64_t i = 0, at = GUARD; i < element_count(job, operand); i++, at += element->bytes)
        if (!are_same(images->expected + at, images->start + at, element->bytes) &&
            isfinite(gt_load_element(element, images->expected + GUARD, i)))
            return true;
    return false;
}

static gt_status settle_output(piloting *job, int operand) {
    const gt_data *reference = &job->arguments[operand]->reference;
    const gt_fixture_operand *slot = &job->fixture->operands[operand];
    gt_slot_images *images = &job->images[operand];
    if (reference->kind != GT_NO_DATA) {
        GT_TRY(gt_kernel_fill(job->problem, operand, reference, images->expected + GUARD));
        images->criterion = gt_criterion_for(job->problem, operand, images->expected + GUARD);
    }
    job->has_result |= reference->kind != GT_NO_DATA || gives_a_number(job, operand);
    GT_TRY(upload(job, operand, slot->before, images->start));
    return upload(job, operand, slot->after, images->expected);
}

static gt_status learn(piloting *job) {
    GT_TRY(take_outputs(job));
    GT_TRY(find_what_is_written(job));
    for (int i = 0; i < job->problem->operand_count; i++)
        if (job->images[i].start)
            GT_TRY(settle_output(job, i));
    return job->has_result
               ? GT_OK
               : gt_fail(GT_WRONG_RESULT, "it leaves the outputs as they were, or gives "
                                          "only NaN and infinity");
}

gt_status gt_fixture_follow(gt_fixture *fixture, const gt_config *pilot) {
    gt_kernel_fixture *state = fixture->kernel;
    if (state->pilot.variant && gt_config_equal(&state->pilot, pilot))
        return GT_OK;
    const gt_problem *problem = &fixture->of.problem;
    piloting job = {fixture, problem, problem->op->kernel->operands, .images = state->images};
    state->pilot.variant = NULL;
    GT_TRY(gt_plan_create(&job.plan, fixture->context, problem,
                          &(gt_plan_options){.config = pilot, .bare = true}));
    gt_status status = learn(&job);
    gt_plan_release(job.plan);
    if (status == GT_OK)
        state->pilot = *pilot;
    return status;
}
