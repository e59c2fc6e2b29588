#include "kernel_fixture.h"

#include "compare.h"
#include "oracle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD = GT_KERNEL_GUARD_BYTES };

static const gt_kernel_argument *argument_of(const gt_fixture *fixture, int operand) {
    return fixture->of.problem.op->kernel->operands[operand];
}

/* NaN would not do here: a kernel that scales its output in place gives it back bit for bit. */
static void fill_output_guard(const gt_element *element, char *guard) {
    uint64_t random = 0;
    for (int i = 0; i < GUARD / element->bytes; i++) {
        double number = 1 + (double)(gt_random(&random) % 12345) / 101;
        bool is_negative = i % 2 == 0 && element->kind != GT_UNSIGNED;
        gt_store_element(element, guard, i, gt_real(is_negative ? -number : number));
    }
}

static gt_status make_operand(gt_fixture *fixture, int operand) {
    const gt_problem *problem = &fixture->of.problem;
    const gt_kernel_argument *argument = argument_of(fixture, operand);
    gt_slot_images *images = &fixture->kernel->images[operand];
    gt_fixture_operand *made = &fixture->operands[operand];
    gt_device *device = &fixture->context->device;
    int64_t bytes = gt_operand_bytes(problem, operand);
    made->slot_bytes = gt_round_up(bytes, 4) + 2 * GUARD;
    if (!(images->filled = malloc(made->slot_bytes)))
        return gt_out_of_memory();
    gt_poison(images->filled, made->slot_bytes, GT_INPUT_POISON);
    GT_TRY(gt_kernel_fill(problem, operand, &argument->data, images->filled + GUARD));
    if (argument->is_output) {
        fill_output_guard(argument->element, images->filled);
        fill_output_guard(argument->element, images->filled + GUARD + bytes);
        if (!(images->start = malloc(made->slot_bytes)) ||
            !(images->expected = malloc(made->slot_bytes)))
            return gt_out_of_memory();
        GT_TRY(gt_device_allocate(device, made->slot_bytes, &made->before));
    }
    GT_TRY(gt_fixture_place(fixture, operand, images->filled));
    if (fixture->of.compares_on_host || device->info.caps.is_cpu)
        return GT_OK;
    GT_TRY(gt_device_allocate(device, made->slot_bytes, &made->after));
    return device->backend->copy(device, made->after, made->slots, made->slot_bytes);
}

/* Under OpenCL the kernel takes no offsets, so each array between its guards is a buffer. */
static gt_status make_views(gt_fixture *fixture) {
    const gt_problem *problem = &fixture->of.problem;
    gt_device *device = &fixture->context->device;
    if (!(fixture->views = calloc(fixture->copies, sizeof *fixture->views)))
        return gt_out_of_memory();
    for (int copy = 0; copy < fixture->copies; copy++)
        for (int i = 0; i < problem->operand_count; i++)
            GT_TRY(device->backend->view(device,
                                         gt_buffer_at(gt_fixture_slot(fixture, i, copy), GUARD),
                                         gt_operand_bytes(problem, i), &fixture->views[copy][i]));
    return GT_OK;
}

gt_status gt_kernel_fixture_fill(gt_fixture *fixture) {
    gt_device *device = &fixture->context->device;
    int64_t largest = GUARD;
    if (!(fixture->kernel = calloc(1, sizeof *fixture->kernel)))
        return gt_out_of_memory();
    for (int i = 0; i < fixture->of.problem.operand_count; i++) {
        GT_TRY(make_operand(fixture, i));
        largest = gt_max(largest, fixture->operands[i].slot_bytes);
    }
    if (!(fixture->kernel->got = malloc(largest)))
        return gt_out_of_memory();
    GT_TRY(gt_device_allocate(device, sizeof(double), &fixture->verdict));
    return device->backend->view ? make_views(fixture) : GT_OK;
}

void gt_kernel_fixture_free(gt_fixture *fixture) {
    if (!fixture->kernel)
        return;
    for (int i = 0; i < fixture->of.problem.operand_count; i++) {
        for (int copy = 0; fixture->views && copy < fixture->copies; copy++)
            gt_device_release(&fixture->context->device, &fixture->views[copy][i]);
        free(fixture->kernel->images[i].filled);
        free(fixture->kernel->images[i].start);
        free(fixture->kernel->images[i].expected);
    }
    free(fixture->views);
    free(fixture->kernel->got);
    free(fixture->kernel);
}

gt_status gt_kernel_fixture_run(gt_fixture *fixture, gputune_plan *plan) {
    gt_device *device = &fixture->context->device;
    for (int i = 0; i < fixture->of.problem.operand_count; i++) {
        const gt_fixture_operand *operand = &fixture->operands[i];
        if (argument_of(fixture, i)->is_output)
            GT_TRY(device->backend->copy(device, operand->slots, operand->before,
                                         operand->slot_bytes));
    }
    return gt_fixture_run(fixture, plan, 0, device->stream);
}

/* The first byte from `from` that differs, or `to`. */
static int64_t first_change(const char *a, const char *b, int64_t from, int64_t to) {
    if (!memcmp(a + from, b + from, to - from))
        return to;
    while (a[from] == b[from])
        from++;
    return from;
}

gt_status gt_kernel_fixture_fetch(gt_fixture *fixture, int operand) {
    const gt_kernel_argument *argument = argument_of(fixture, operand);
    const gt_fixture_operand *slot = &fixture->operands[operand];
    gt_device *device = &fixture->context->device;
    const char *filled = fixture->kernel->images[operand].filled;
    char *got = fixture->kernel->got;
    int64_t end = GUARD + gt_operand_bytes(&fixture->of.problem, operand);
    GT_TRY(device->backend->download(device, got, slot->slots, slot->slot_bytes));
    int64_t at = first_change(got, filled, 0, GUARD);
    if (at == GUARD)
        at = first_change(got, filled, argument->is_output ? end : GUARD, slot->slot_bytes);
    if (at == slot->slot_bytes)
        return GT_OK;
    int size = argument->element->bytes;
    return gt_fail(GT_WRONG_RESULT,
                   at >= GUARD && at < end ? "it changed the read-only %s, at element %" PRId64
                                           : "it wrote outside %s, at element %" PRId64,
                   argument->name, at / size - GUARD / size);
}

static gt_status describe_difference(const gt_fixture *fixture, int operand, int64_t index,
                                     double difference) {
    const gt_slot_images *images = &fixture->kernel->images[operand];
    const gt_element *element = images->criterion.element;
    const char *name = argument_of(fixture, operand)->name;
    const char *got = fixture->kernel->got + GUARD;
    double expected = gt_load_element(element, images->expected + GUARD, index);
    int64_t at = index * element->bytes;
    if (!memcmp(got + at, images->start + GUARD + at, element->bytes))
        return gt_fail(GT_WRONG_RESULT,
                       "element %" PRId64 " of %s is left as it was, but must become %.10g", index,
                       name, expected);
    return gt_fail(GT_WRONG_RESULT,
                   "element %" PRId64 " of %s is %.10g, not %.10g: a difference of %.2g, where "
                   "%.2g is allowed",
                   index, name, gt_load_element(element, got, index), expected, difference,
                   images->criterion.tolerance);
}

static gt_status compare_output(gt_fixture *fixture, int operand) {
    const gt_slot_images *images = &fixture->kernel->images[operand];
    const gt_criterion *criterion = &images->criterion;
    gt_findings *findings = &fixture->findings;
    int64_t count = gt_operand_bytes(&fixture->of.problem, operand) / criterion->element->bytes;
    double difference;
    int64_t index = gt_find_difference(criterion, fixture->kernel->got + GUARD,
                                       images->expected + GUARD, count, &difference);
    if (index < count)
        return describe_difference(fixture, operand, index, difference);
    if (difference > findings->difference ||
        (findings->difference == 0 && criterion->tolerance > findings->tolerance)) {
        findings->difference = difference;
        findings->tolerance = criterion->tolerance;
    }
    return GT_OK;
}

/* A stray write is told before any wrong value, since it also spoils the fixture. */
static gt_status compare_on_host(gt_fixture *fixture) {
    gt_status status = GT_OK;
    for (int i = 0; i < fixture->of.problem.operand_count; i++) {
        GT_TRY(gt_kernel_fixture_fetch(fixture, i));
        if (status == GT_OK && argument_of(fixture, i)->is_output)
            status = compare_output(fixture, i);
    }
    fixture->findings.only_values_differ = status != GT_OK;
    return status;
}

/* Compares the bytes from `from` to `to` of a slot: exactly, if there is no criterion. */
static gt_status enqueue_comparison(gt_fixture *fixture, gt_route *route, int operand, int64_t from,
                                    int64_t to, const gt_criterion *criterion) {
    gt_device *device = &fixture->context->device;
    const gt_fixture_operand *slot = &fixture->operands[operand];
    gt_dtype dtype = criterion ? criterion->element->dtype : GT_I32;
    gt_number tolerance[] = {0, 0}; /* absolute and relative */
    if (criterion && criterion->method == GT_EACH_DIFFERENCE) {
        tolerance[0] = criterion->tolerance;
    } else if (criterion && criterion->method != GT_SUM_OF_DIFFERENCES) {
        tolerance[0] = criterion->tolerance * criterion->scale;
        tolerance[1] = criterion->tolerance;
    }
    const gputune_buffer operands[] = {gt_buffer_at(slot->slots, from),
                                       gt_buffer_at(slot->after, from), fixture->verdict};
    gt_run run = {
        .operands = operands, .dtype = dtype, .scalars = tolerance, .stream = device->stream};
    gt_compare_recipe(dtype, &device->info.caps, (to - from) / gt_dtype_bytes(dtype),
                      &route->recipe);
    GT_TRY(gt_route_load(route, fixture->context, true));
    gt_status status = gt_route_launch(route, device, &run);
    gt_route_unload(route, fixture->context);
    return status;
}

/* It may find a difference that the host then allows, such as another NaN, but not the reverse. */
static gt_status compare_on_device(gt_fixture *fixture, gt_route *route, bool *agrees) {
    gt_device *device = &fixture->context->device;
    uint32_t first;
    GT_TRY(device->backend->fill(device, fixture->verdict, UINT32_MAX, sizeof first));
    for (int i = 0; i < fixture->of.problem.operand_count; i++) {
        const gt_criterion *criterion = &fixture->kernel->images[i].criterion;
        int64_t exact_from = 0;
        if (criterion->tolerance > 0 && gt_operand_bytes(&fixture->of.problem, i) >= 4) {
            exact_from = GUARD + gt_operand_bytes(&fixture->of.problem, i) / 4 * 4;
            GT_TRY(enqueue_comparison(fixture, route, i, 0, GUARD, NULL));
            GT_TRY(enqueue_comparison(fixture, route, i, GUARD, exact_from, criterion));
        }
        GT_TRY(enqueue_comparison(fixture, route, i, exact_from, fixture->operands[i].slot_bytes,
                                  NULL));
    }
    GT_TRY(device->backend->download(device, &first, fixture->verdict, sizeof first));
    *agrees = first == UINT32_MAX;
    return GT_OK;
}

gt_status gt_kernel_fixture_verify(gt_fixture *fixture, gputune_plan *plan) {
    fixture->findings = (gt_findings){.left_alone = fixture->kernel->left_alone};
    if (!fixture->kernel->pilot.variant)
        return gt_fail(GT_INVALID, "%s has no reference yet", fixture->of.problem.op->name);
    GT_TRY(gt_kernel_fixture_run(fixture, plan));
    bool agrees = false;
    if (fixture->operands[0].after.handle && !fixture->measures_differences) {
        gt_route *route = malloc(sizeof *route);
        gt_status status = route ? compare_on_device(fixture, route, &agrees) : gt_out_of_memory();
        free(route);
        GT_TRY(status);
    }
    return agrees ? GT_OK : compare_on_host(fixture);
}
