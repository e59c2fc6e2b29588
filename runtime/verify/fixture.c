/* An input's slot is [shift | elements], and ends with its last element, so that a memory checker
 * sees any stray read. The output's is [guard | shift | elements | guard]. */
#include "fixture.h"

#include "compare.h"
#include "oracle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GUARD_BYTES = 1024, MOST_COPIES = 64 };
#define REFERENCE_TERMS 2e6

gt_case gt_plain_case(const gt_problem *problem) {
    return (gt_case){.problem = *problem,
                     .scalars = GT_PLAIN_SCALARS,
                     .shift = problem->field[GT_FIELD_UNALIGNED] ? gt_element_bytes(problem) : 0};
}

bool gt_case_equal(const gt_case *a, const gt_case *b) {
    return a->problem.op == b->problem.op &&
           !memcmp(a->problem.field, b->problem.field, sizeof a->problem.field) &&
           a->scalars[0] == b->scalars[0] && a->scalars[1] == b->scalars[1] &&
           a->shift == b->shift && a->timed == b->timed;
}

gt_status gt_fixture_check_fit(const gt_problem *problem, const gt_device_info *device) {
    int64_t operands = 0;
    int64_t largest = 0;
    for (int i = 0; i < problem->operand_count; i++) {
        operands += gt_operand_bytes(problem, i);
        largest = gt_max(largest, gt_operand_bytes(problem, i) + 3 * GUARD_BYTES);
    }
    int64_t needed = operands + gt_operand_bytes(problem, problem->output);
    int64_t host = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    char key[GT_KEY_SIZE];
    gt_problem_key(problem, key);
    if (needed > device->caps.memory_bytes || largest > device->caps.largest_buffer)
        return gt_fail(GT_NO_MEMORY,
                       "not enough memory: %s needs %.1f GiB, and %s has %.1f GiB, at most %.1f in "
                       "one buffer",
                       key, (double)needed / 0x1p30, device->name,
                       (double)device->caps.memory_bytes / 0x1p30,
                       (double)device->caps.largest_buffer / 0x1p30);
    needed *= device->caps.is_cpu ? 2 : 1;
    if (needed > host)
        return gt_fail(GT_NO_MEMORY,
                       "not enough memory: checking %s needs %.1f GiB on the host, which has %.1f",
                       key, (double)needed / 0x1p30, (double)host / 0x1p30);
    return GT_OK;
}

static int64_t lead_bytes(const gt_fixture *fixture, int operand) {
    return fixture->of.shift + (operand == fixture->of.problem.output ? GUARD_BYTES : 0);
}

static int64_t slot_pitch(const gt_fixture *fixture, int operand) {
    return gt_round_up(fixture->slot_bytes[operand], 256);
}

static gputune_buffer slot(const gt_fixture *fixture, int operand, int copy) {
    return gt_buffer_at(fixture->operands[operand], copy * slot_pitch(fixture, operand));
}

static gt_status upload_new(gt_device *device, gputune_buffer *buffer, int64_t size,
                            const void *from, int64_t bytes) {
    GT_TRY(gt_device_allocate(device, size, buffer));
    return bytes ? device->backend->upload(device, *buffer, from, bytes) : GT_OK;
}

static gt_status place_operand(gt_fixture *fixture, int operand, const void *memory) {
    gt_device *device = &fixture->context->device;
    int64_t bytes = fixture->slot_bytes[operand];
    GT_TRY(upload_new(device, &fixture->operands[operand],
                      (fixture->copies - 1) * slot_pitch(fixture, operand) + bytes, memory, bytes));
    for (int copy = 1; copy < fixture->copies && bytes; copy++)
        GT_TRY(device->backend->copy(device, slot(fixture, operand, copy),
                                     slot(fixture, operand, 0), bytes));
    return GT_OK;
}

/* `slots` receives host memory to free: one for each operand, then one for the expected output. */
static gt_status make_data(gt_fixture *fixture, char **slots) {
    const gt_problem *problem = &fixture->of.problem;
    const gt_number *scalars = fixture->of.scalars;
    gt_device *device = &fixture->context->device;
    gt_host_data data = {.scalar = {scalars[0], scalars[1]}};
    for (int i = 0; i < problem->operand_count; i++) {
        bool is_output = i == problem->output;
        int64_t bytes =
            lead_bytes(fixture, i) + gt_operand_bytes(problem, i) + (is_output ? GUARD_BYTES : 0);
        bytes = is_output ? gt_round_up(bytes, 4) : bytes; /* it is filled by words */
        fixture->slot_bytes[i] = bytes;
        if (!(slots[i] = malloc((size_t)bytes + 1)))
            return gt_out_of_memory();
        data.operand[i] = slots[i] + lead_bytes(fixture, i);
        /* What a zero scalar multiplies stays poison: it must not be read. */
        gt_poison(slots[i], bytes, is_output ? GT_OUTPUT_POISON : GT_INPUT_POISON);
        if (scalars[is_output] != 0 || problem->operand[i].is_addend)
            gt_fill_operand(problem, i, data.operand[i]);
        GT_TRY(place_operand(fixture, i, slots[i]));
    }

    int64_t bytes = fixture->slot_bytes[problem->output];
    char *expected = slots[GT_MAX_OPERANDS] = malloc((size_t)bytes);
    if (!expected || !slots[problem->output])
        return gt_out_of_memory();
    if (scalars[1] == 0) {
        gt_poison(expected, bytes, GT_OUTPUT_POISON);
    } else {
        memcpy(expected, slots[problem->output], (size_t)bytes);
        GT_TRY(upload_new(device, &fixture->before, bytes, expected, bytes));
    }
    GT_TRY(gt_compute_expected(problem, &data, expected + lead_bytes(fixture, problem->output),
                               REFERENCE_TERMS));
    return upload_new(device, &fixture->after, bytes, expected, bytes);
}

static gt_status fill_fixture(gt_fixture *fixture) {
    const gt_problem *problem = &fixture->of.problem;
    gt_device *device = &fixture->context->device;
    double enough = ceil(2.5 * (double)device->info.caps.cache_bytes / (problem->bytes + 1));
    fixture->copies = fixture->of.timed ? (int)fmax(1, fmin(MOST_COPIES, enough)) : 1;

    char *slots[GT_MAX_OPERANDS + 1] = {0};
    gt_status status = make_data(fixture, slots);
    for (int i = 0; i < GT_COUNT(slots); i++)
        free(slots[i]);
    GT_TRY(status);
    GT_TRY(gt_device_allocate(device, sizeof(double), &fixture->verdict));
    gt_compare_recipe(problem, &device->info.caps,
                      fixture->slot_bytes[problem->output] / gt_element_bytes(problem),
                      &fixture->compare.recipe);
    return gt_route_load(&fixture->compare, fixture->context, true);
}

gt_status gt_fixture_create(gt_fixture **fixture, gputune_context *context, const gt_case *of) {
    GT_TRY(gt_fixture_check_fit(&of->problem, &context->device.info));
    gt_fixture *made = calloc(1, sizeof *made);
    if (!made)
        return gt_out_of_memory();
    made->of = *of;
    made->context = context;
    gt_status status = fill_fixture(made);
    if (status == GT_OK)
        *fixture = made;
    else
        gt_fixture_free(made);
    return status;
}

void gt_fixture_free(gt_fixture *fixture) {
    if (!fixture)
        return;
    gt_device *device = &fixture->context->device;
    for (int i = 0; i < GT_MAX_OPERANDS; i++)
        gt_device_release(device, &fixture->operands[i]);
    gt_device_release(device, &fixture->before);
    gt_device_release(device, &fixture->after);
    gt_device_release(device, &fixture->workspace);
    gt_device_release(device, &fixture->verdict);
    gt_route_unload(&fixture->compare, fixture->context);
    free(fixture);
}

gt_status gt_fixture_run(const gt_fixture *fixture, gputune_plan *plan, int number, void *stream) {
    gputune_buffer operands[GT_MAX_OPERANDS];
    for (int i = 0; i < fixture->of.problem.operand_count; i++)
        operands[i] =
            gt_buffer_at(slot(fixture, i, number % fixture->copies), lead_bytes(fixture, i));
    gputune_buffer workspace = gt_buffer_at(fixture->workspace, GUARD_BYTES);
    return gt_plan_run(plan, operands, fixture->of.scalars, stream, &workspace, NULL);
}

/* The workspace lies between two guard bands, and is poisoned with them. */
static gt_status reset_workspace(gt_fixture *fixture, int64_t bytes) {
    gt_device *device = &fixture->context->device;
    int64_t size = gt_round_up(bytes, 4) + 2 * GUARD_BYTES;
    if (fixture->workspace.size_bytes < size) {
        gt_device_release(device, &fixture->workspace);
        GT_TRY(gt_device_allocate(device, size, &fixture->workspace));
    }
    return device->backend->fill(device, fixture->workspace, GT_INPUT_POISON, size);
}

static gt_status check_workspace_guard(gt_fixture *fixture, int64_t offset) {
    gt_device *device = &fixture->context->device;
    uint32_t guard[GUARD_BYTES / 4];
    GT_TRY(device->backend->download(device, guard, gt_buffer_at(fixture->workspace, offset),
                                     sizeof guard));
    for (int i = 0; i < GT_COUNT(guard); i++)
        if (guard[i] != GT_INPUT_POISON)
            return gt_fail(GT_WRONG_RESULT, "it wrote outside its workspace");
    return GT_OK;
}

static gt_status describe_difference(gt_fixture *fixture, int64_t index) {
    const gt_problem *problem = &fixture->of.problem;
    gt_device *device = &fixture->context->device;
    int size = gt_element_bytes(problem);
    int64_t element = index - lead_bytes(fixture, problem->output) / size;
    const char *name = problem->operand[problem->output].name;
    if (element < 0 || element * size >= gt_operand_bytes(problem, problem->output))
        return gt_fail(GT_WRONG_RESULT, "it wrote outside %s, at element %" PRId64, name, element);

    const gputune_buffer buffers[] = {slot(fixture, problem->output, 0), fixture->after};
    gt_number values[2];
    for (int i = 0; i < 2; i++) {
        double raw[2];
        GT_TRY(
            device->backend->download(device, raw, gt_buffer_at(buffers[i], index * size), size));
        values[i] = gt_load_number(gt_problem_dtype(problem), raw, 0);
    }
    if (isnan((double)values[1]))
        return gt_fail(GT_WRONG_RESULT, "it wrote in a gap of %s, at element %" PRId64, name,
                       element);
    return gt_fail(GT_WRONG_RESULT, "element %" PRId64 " of %s is %.10g, not %.10g", element, name,
                   (double)values[0], (double)values[1]);
}

static gt_status compare_output(gt_fixture *fixture) {
    const gt_problem *problem = &fixture->of.problem;
    gt_device *device = &fixture->context->device;
    const gputune_buffer operands[] = {slot(fixture, problem->output, 0), fixture->after,
                                       fixture->verdict};
    const gt_number tolerance[] = {problem->op->tolerance(problem),
                                   gt_storage_epsilon(gt_problem_dtype(problem))};
    gt_run run = {operands, {0}, gt_problem_dtype(problem), tolerance, device->stream};
    uint32_t first;
    GT_TRY(device->backend->fill(device, fixture->verdict, UINT32_MAX, sizeof first));
    GT_TRY(gt_route_launch(&fixture->compare, device, &run));
    GT_TRY(device->backend->download(device, &first, fixture->verdict, sizeof first));
    return first == UINT32_MAX ? GT_OK : describe_difference(fixture, first);
}

gt_status gt_fixture_verify(gt_fixture *fixture, gputune_plan *plan) {
    gt_device *device = &fixture->context->device;
    int output = fixture->of.problem.output;
    gputune_buffer target = slot(fixture, output, 0);
    int64_t bytes = fixture->slot_bytes[output];
    GT_TRY(fixture->before.handle ? device->backend->copy(device, target, fixture->before, bytes)
                                  : device->backend->fill(device, target, GT_OUTPUT_POISON, bytes));
    GT_TRY(reset_workspace(fixture, plan->workspace_bytes));
    GT_TRY(gt_fixture_run(fixture, plan, 0, device->stream));
    GT_TRY(compare_output(fixture));
    GT_TRY(check_workspace_guard(fixture, 0));
    return check_workspace_guard(fixture, GUARD_BYTES + gt_round_up(plan->workspace_bytes, 4));
}
