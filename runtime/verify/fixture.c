/* An input's slot is [shift | elements], and ends with its last element, so that a memory checker
 * sees any stray read. An output's is [guard | shift | elements | guard]. */
#include "fixture.h"

#include "compare.h"
#include "kernel_fixture.h"
#include "oracle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GUARD_BYTES = 1024, MOST_COPIES = 64 };
#define REFERENCE_TERMS 2e6

gt_case gt_plain_case(const gt_problem *problem) {
    gt_case plain = {.problem = *problem, .shift = (int)problem->field[GT_FIELD_UNALIGNED]};
    gt_read_scalars(problem, NULL, plain.scalars);
    return plain;
}

bool gt_problem_is_guarded(const gt_problem *problem) {
    bool is_guarded = false;
    for (int i = 0; i < problem->operand_count; i++)
        is_guarded |= problem->operand[i].fill.is_guarded;
    return is_guarded;
}

bool gt_case_equal(const gt_case *a, const gt_case *b) {
    bool same = a->problem.op == b->problem.op &&
                !memcmp(a->problem.field, b->problem.field, sizeof a->problem.field) &&
                a->shift == b->shift && a->timed == b->timed && a->grading == b->grading &&
                a->compares_on_host == b->compares_on_host;
    for (int i = 0; same && i < a->problem.op->scalar_count; i++)
        same = a->scalars[i] == b->scalars[i];
    return same;
}

gt_status gt_fixture_check_fit(const gt_problem *problem, const gt_device_info *device) {
    int64_t needed = 0;
    int64_t largest = 0;
    for (int i = 0; i < problem->operand_count; i++) {
        int64_t bytes = gt_operand_bytes(problem, i);
        needed += gt_operand_is_written(&problem->operand[i]) ? 2 * bytes : bytes;
        largest = gt_max(largest, bytes + 3 * GUARD_BYTES);
    }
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

static const gt_operand *about(const gt_fixture *fixture, int operand) {
    return &fixture->of.problem.operand[operand];
}

static bool is_output(const gt_fixture *fixture, int operand) {
    return gt_operand_is_written(about(fixture, operand));
}

static int64_t lead_bytes(const gt_fixture *fixture, int operand) {
    if (fixture->kernel)
        return GT_KERNEL_GUARD_BYTES;
    return fixture->of.shift * gt_dtype_bytes(about(fixture, operand)->dtype) +
           (is_output(fixture, operand) ? GUARD_BYTES : 0);
}

static int64_t slot_pitch(const gt_fixture *fixture, int operand) {
    return gt_round_up(fixture->operands[operand].slot_bytes, 256);
}

gputune_buffer gt_fixture_slot(const gt_fixture *fixture, int operand, int copy) {
    return gt_buffer_at(fixture->operands[operand].slots, copy * slot_pitch(fixture, operand));
}

static gt_status upload_new(gt_device *device, gputune_buffer *buffer, int64_t size,
                            const void *from, int64_t bytes) {
    GT_TRY(gt_device_allocate(device, size, buffer));
    return bytes ? device->backend->upload(device, *buffer, from, bytes) : GT_OK;
}

gt_status gt_fixture_place(gt_fixture *fixture, int operand, const void *memory) {
    gt_device *device = &fixture->context->device;
    int64_t bytes = fixture->operands[operand].slot_bytes;
    GT_TRY(upload_new(device, &fixture->operands[operand].slots,
                      (fixture->copies - 1) * slot_pitch(fixture, operand) + bytes, memory, bytes));
    for (int copy = 1; copy < fixture->copies && bytes; copy++)
        GT_TRY(device->backend->copy(device, gt_fixture_slot(fixture, operand, copy),
                                     gt_fixture_slot(fixture, operand, 0), bytes));
    return GT_OK;
}

/* Slots in host memory: each operand's before a run, and each output's after it. */
typedef struct {
    char *before[GT_MAX_OPERANDS], *after[GT_MAX_OPERANDS];
} host_slots;

static gt_status make_operand(gt_fixture *fixture, int operand, host_slots *host) {
    const gt_problem *problem = &fixture->of.problem;
    gt_fixture_operand *made = &fixture->operands[operand];
    bool written = is_output(fixture, operand);
    bool read = gt_operand_is_read(problem, operand, fixture->of.scalars);
    int64_t bytes = lead_bytes(fixture, operand) + gt_operand_bytes(problem, operand);
    if (written)
        bytes = gt_round_up(bytes + GUARD_BYTES, 4); /* it is filled by words */
    made->slot_bytes = bytes;
    char *before = host->before[operand] = malloc((size_t)bytes + 1);
    char *after = host->after[operand] = written ? malloc((size_t)bytes) : NULL;
    if (!before || (written && !after))
        return gt_out_of_memory();

    /* What must not be read stays poison. */
    gt_poison(before, bytes, written ? GT_OUTPUT_POISON : GT_INPUT_POISON);
    if (read)
        gt_fill_operand(problem, operand, before + lead_bytes(fixture, operand));
    if (read && fixture->of.grading && about(fixture, operand)->fill.is_guarded)
        gt_grade_operand(problem, operand, fixture->of.grading,
                         before + lead_bytes(fixture, operand));
    GT_TRY(gt_fixture_place(fixture, operand, before));
    if (written && read) {
        memcpy(after, before, (size_t)bytes);
        return upload_new(&fixture->context->device, &made->before, bytes, before, bytes);
    }
    if (written)
        gt_poison(after, bytes, GT_OUTPUT_POISON);
    return GT_OK;
}

static gt_status make_data(gt_fixture *fixture, host_slots *host) {
    const gt_problem *problem = &fixture->of.problem;
    gt_host_data data = {0};
    void *expected[GT_MAX_OPERANDS] = {0};
    memcpy(data.scalar, fixture->of.scalars, sizeof data.scalar);
    for (int i = 0; i < problem->operand_count; i++) {
        GT_TRY(make_operand(fixture, i, host));
        data.operand[i] = host->before[i] + lead_bytes(fixture, i);
        expected[i] = host->after[i] ? host->after[i] + lead_bytes(fixture, i) : NULL;
    }
    GT_TRY(gt_compute_expected(problem, &data, expected, REFERENCE_TERMS));
    for (int i = 0; i < problem->operand_count; i++) {
        gt_fixture_operand *made = &fixture->operands[i];
        if (is_output(fixture, i))
            GT_TRY(upload_new(&fixture->context->device, &made->after, made->slot_bytes,
                              host->after[i], made->slot_bytes));
    }
    return GT_OK;
}

static gt_status load_compare(gt_fixture *fixture, int operand) {
    gt_fixture_operand *made = &fixture->operands[operand];
    gt_dtype dtype = about(fixture, operand)->dtype;
    if (!(made->compare = calloc(1, sizeof *made->compare)))
        return gt_out_of_memory();
    gt_compare_recipe(dtype, &fixture->context->device.info.caps,
                      made->slot_bytes / gt_dtype_bytes(dtype), &made->compare->recipe);
    return gt_route_load(made->compare, fixture->context, true);
}

static gt_status fill_fixture(gt_fixture *fixture) {
    const gt_problem *problem = &fixture->of.problem;
    gt_device *device = &fixture->context->device;
    double enough = ceil(2.5 * (double)device->info.caps.cache_bytes / (problem->bytes + 1));
    fixture->copies = fixture->of.timed ? (int)fmax(1, fmin(MOST_COPIES, enough)) : 1;
    if (problem->op->kernel)
        return gt_kernel_fixture_fill(fixture);

    host_slots host = {0};
    gt_status status = make_data(fixture, &host);
    for (int i = 0; i < problem->operand_count; i++) {
        free(host.before[i]);
        free(host.after[i]);
    }
    GT_TRY(status);
    for (int i = 0; i < problem->operand_count; i++)
        if (is_output(fixture, i) && !fixture->of.compares_on_host)
            GT_TRY(load_compare(fixture, i));
    return gt_device_allocate(device, sizeof(double), &fixture->verdict);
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
    gt_kernel_fixture_free(fixture);
    for (int i = 0; i < fixture->of.problem.operand_count; i++) {
        gt_fixture_operand *operand = &fixture->operands[i];
        gt_device_release(device, &operand->slots);
        gt_device_release(device, &operand->before);
        gt_device_release(device, &operand->after);
        if (operand->compare)
            gt_route_unload(operand->compare, fixture->context);
        free(operand->compare);
    }
    gt_device_release(device, &fixture->workspace);
    gt_device_release(device, &fixture->verdict);
    free(fixture);
}

gt_status gt_fixture_run(const gt_fixture *fixture, gputune_plan *plan, int number, void *stream) {
    gputune_buffer operands[GT_MAX_OPERANDS];
    for (int i = 0; i < fixture->of.problem.operand_count; i++)
        operands[i] = fixture->views
                          ? fixture->views[number % fixture->copies][i]
                          : gt_buffer_at(gt_fixture_slot(fixture, i, number % fixture->copies),
                                         lead_bytes(fixture, i));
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

static gt_status describe_difference(gt_fixture *fixture, int operand, int64_t index) {
    const gt_operand *output = about(fixture, operand);
    gt_device *device = &fixture->context->device;
    int size = gt_dtype_bytes(output->dtype);
    int64_t element = index - lead_bytes(fixture, operand) / size;
    const char *name = output->name;
    if (element < 0 || element * size >= gt_operand_span(output))
        return gt_fail(GT_WRONG_RESULT, "it wrote outside %s, at element %" PRId64, name, element);

    const gputune_buffer buffers[] = {gt_fixture_slot(fixture, operand, 0),
                                      fixture->operands[operand].after};
    gt_number values[2];
    for (int i = 0; i < 2; i++) {
        double raw[2];
        GT_TRY(
            device->backend->download(device, raw, gt_buffer_at(buffers[i], index * size), size));
        values[i] = gt_load_number(output->dtype, raw, 0);
    }
    if (isnan((double)values[1]))
        return gt_fail(GT_WRONG_RESULT, "it wrote in a gap of %s, at element %" PRId64, name,
                       element);
    return gt_fail(GT_WRONG_RESULT, "element %" PRId64 " of %s is %.10g, not %.10g", element, name,
                   (double)values[0], (double)values[1]);
}

static gt_status compare_output(gt_fixture *fixture, int operand) {
    const gt_problem *problem = &fixture->of.problem;
    const gt_fixture_operand *output = &fixture->operands[operand];
    gt_device *device = &fixture->context->device;
    gt_dtype dtype = about(fixture, operand)->dtype;
    const gputune_buffer operands[] = {gt_fixture_slot(fixture, operand, 0), output->after,
                                       fixture->verdict};
    const gt_number tolerance[] = {problem->op->tolerance(problem), gt_storage_epsilon(dtype)};
    gt_run run = {
        .operands = operands, .dtype = dtype, .scalars = tolerance, .stream = device->stream};
    uint32_t first;
    GT_TRY(device->backend->fill(device, fixture->verdict, UINT32_MAX, sizeof first));
    GT_TRY(gt_route_launch(output->compare, device, &run));
    GT_TRY(device->backend->download(device, &first, fixture->verdict, sizeof first));
    return first == UINT32_MAX ? GT_OK : describe_difference(fixture, operand, first);
}

static gt_status compare_on_host(gt_fixture *fixture, int operand) {
    const gt_problem *problem = &fixture->of.problem;
    gt_device *device = &fixture->context->device;
    gt_dtype dtype = about(fixture, operand)->dtype;
    int64_t bytes = fixture->operands[operand].slot_bytes;
    int64_t count = bytes / gt_dtype_bytes(dtype);
    char *got = malloc((size_t)bytes);
    char *expected = malloc((size_t)bytes);
    gt_status status = got && expected ? GT_OK : gt_out_of_memory();
    if (status == GT_OK)
        status =
            device->backend->download(device, got, gt_fixture_slot(fixture, operand, 0), bytes);
    if (status == GT_OK)
        status =
            device->backend->download(device, expected, fixture->operands[operand].after, bytes);
    int64_t first = count;
    if (status == GT_OK)
        first = gt_first_difference(dtype, got, expected, count, problem->op->tolerance(problem));
    free(got);
    free(expected);
    return first == count ? status : describe_difference(fixture, operand, first);
}

static gt_status reset_output(gt_fixture *fixture, int operand) {
    const gt_fixture_operand *output = &fixture->operands[operand];
    gt_device *device = &fixture->context->device;
    gputune_buffer target = gt_fixture_slot(fixture, operand, 0);
    return output->before.handle
               ? device->backend->copy(device, target, output->before, output->slot_bytes)
               : device->backend->fill(device, target, GT_OUTPUT_POISON, output->slot_bytes);
}

gt_status gt_fixture_verify(gt_fixture *fixture, gputune_plan *plan) {
    if (fixture->kernel)
        return gt_kernel_fixture_verify(fixture, plan);
    int count = fixture->of.problem.operand_count;
    for (int i = 0; i < count; i++)
        if (is_output(fixture, i))
            GT_TRY(reset_output(fixture, i));
    GT_TRY(reset_workspace(fixture, plan->workspace_bytes));
    GT_TRY(gt_fixture_run(fixture, plan, 0, fixture->context->device.stream));
    for (int i = 0; i < count; i++)
        if (is_output(fixture, i))
            GT_TRY(fixture->of.compares_on_host ? compare_on_host(fixture, i)
                                                : compare_output(fixture, i));
    GT_TRY(check_workspace_guard(fixture, 0));
    return check_workspace_guard(fixture, GUARD_BYTES + gt_round_up(plan->workspace_bytes, 4));
}
