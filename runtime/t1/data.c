/* The data that a T1 file gives its arguments. It is the same in every process. */
#include "kernel.h"

#include "os.h"
#include "threads.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { ELEMENTS_PER_SHARE = 1 << 18 };

const char *gt_store_element(const gt_element *element, void *array, int64_t index,
                             gt_object value) {
    if (!gt_object_is_number(value))
        return "it gives no number";
    if (element->kind == GT_FLOATING) {
        gt_store(element->dtype, array, index, gt_object_number(value));
        return NULL;
    }
    double number = trunc(gt_object_number(value));
    double span = ldexp(1, 8 * element->bytes);
    double least = element->kind == GT_SIGNED ? -span / 2 : 0;
    bool is_exact = gt_object_is_whole(value) && element->bytes == 8;
    if (number < least || (number >= least + span && !is_exact))
        return "its value does not fit the Type";
    uint64_t bits = gt_object_is_whole(value) ? (uint64_t)value.whole
                    : number < 0              ? (uint64_t)(int64_t)number
                                              : (uint64_t)number;
    if (element->bytes == 1)
        ((uint8_t *)array)[index] = (uint8_t)bits;
    else if (element->bytes == 2)
        ((uint16_t *)array)[index] = (uint16_t)bits;
    else if (element->bytes == 4)
        ((uint32_t *)array)[index] = (uint32_t)bits;
    else
        ((uint64_t *)array)[index] = bits;
    return NULL;
}

double gt_load_element(const gt_element *element, const void *array, int64_t index) {
    if (element->kind == GT_FLOATING)
        return gt_load(element->dtype, array, index);
    uint64_t bits = element->bytes == 1   ? ((const uint8_t *)array)[index]
                    : element->bytes == 2 ? ((const uint16_t *)array)[index]
                    : element->bytes == 4 ? ((const uint32_t *)array)[index]
                                          : ((const uint64_t *)array)[index];
    int spare = 64 - 8 * element->bytes;
    return element->kind == GT_SIGNED ? (double)((int64_t)(bits << spare) >> spare) : (double)bits;
}

typedef struct {
    const gt_problem *problem;
    const gt_element *element;
    const gt_data *data;
    void *memory;
    int64_t count;
    uint64_t seed;
    gt_object value; /* the constant, or the end of the range */
} filling;

/* The sum of three uniform numbers is near enough to normal, and far quicker. */
static gt_object draw(const filling *job, int64_t index) {
    uint64_t state = job->seed + (uint64_t)index * 0x9E3779B97F4A7C15U;
    uint64_t bits = gt_random(&state);
    if (job->data->kind == GT_UNIFORM)
        return gt_real((double)(bits >> 11) * 0x1p-53 * gt_object_number(job->value));
    uint64_t sum = (bits & 0x1FFFFF) + (bits >> 21 & 0x1FFFFF) + (bits >> 43);
    return gt_real(((double)sum + 1.5) / 1048575.7 - 3);
}

static gt_status fail_at_element(const filling *job, const char *failure, int64_t index) {
    char cause[GT_MESSAGE_SIZE];
    snprintf(cause, sizeof cause, "%s, at element %" PRId64, failure, index);
    return gt_fail_in_formula(job->problem->op->kernel, &job->data->value, cause);
}

static gt_status fill_share(void *closure, int part, int parts) {
    const filling *job = closure;
    const gt_data *data = job->data;
    gt_variables variables;
    gt_set_variables(&variables, job->problem, NULL, 0);
    int64_t end = job->count * (part + 1) / parts;
    for (int64_t i = job->count * part / parts; i < end; i++) {
        gt_object value = job->value;
        const char *failure = NULL;
        if (data->kind == GT_GENERATOR) {
            variables.at[GT_ELEMENT_INDEX] = gt_whole(i);
            failure = gt_evaluate(&data->value.is, variables.at, NULL, &value);
        } else if (data->kind != GT_CONSTANT) {
            value = draw(job, i);
        }
        if (!failure)
            failure = gt_store_element(job->element, job->memory, i, value);
        if (failure)
            return fail_at_element(job, failure, i);
    }
    return GT_OK;
}

static gt_status read_raw(const gt_data *data, void *memory, int64_t bytes) {
    struct stat about;
    if (stat(data->path, &about) != 0)
        return gt_fail(GT_INVALID, "%s", strerror(errno));
    if (!S_ISREG(about.st_mode) || about.st_size < bytes)
        return gt_fail(GT_INVALID, "it has %" PRId64 " bytes, and the argument needs %" PRId64,
                       S_ISREG(about.st_mode) ? (int64_t)about.st_size : 0, bytes);
    FILE *file = fopen(data->path, "rbe");
    bool is_read = file && fread(memory, 1, (size_t)bytes, file) == (size_t)bytes;
    gt_status status = is_read ? GT_OK : gt_fail(GT_INVALID, "%s", strerror(errno));
    if (file)
        fclose(file);
    return status;
}

gt_status gt_kernel_fill(const gt_problem *problem, int operand, const gt_data *data,
                         void *memory) {
    const gt_kernel *kernel = problem->op->kernel;
    int64_t bytes = gt_operand_bytes(problem, operand);
    if (data->kind == GT_RAW_FILE)
        return read_raw(data, memory, bytes) == GT_OK
                   ? GT_OK
                   : gt_fail(GT_INVALID, "%s: %s.DataSource: cannot read %s: %s", kernel->file,
                             data->member, data->path, gt_message());

    const gt_element *element = kernel->operands[operand]->element;
    uint64_t seed = data->seed ? (uint64_t)data->seed : (uint64_t)operand;
    filling job = {.problem = problem,
                   .element = element,
                   .data = data,
                   .memory = memory,
                   .count = bytes / element->bytes,
                   .seed = gt_random(&seed),
                   .value = gt_whole(data->kind != GT_CONSTANT)};
    if (data->kind != GT_GENERATOR && data->value.is.root) {
        gt_variables variables;
        gt_set_variables(&variables, problem, NULL, 0);
        const char *failure = gt_evaluate(&data->value.is, variables.at, NULL, &job.value);
        if (failure || !gt_object_is_number(job.value))
            return gt_fail_in_formula(kernel, &data->value, failure ? failure : "it is no number");
    }
    int64_t shares =
        gt_min(gt_min(GT_MOST_SHARES, gt_core_count()), job.count / ELEMENTS_PER_SHARE);
    return gt_run_shares(fill_share, &job, (int)gt_max(1, shares));
}
