#include "difference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 1023, RUN = 256 };

/* In f32 that is 2e-5: the noise of a sum of 100,000 terms, and one term in 25,000. */
#define LEAST_EPSILONS 168

static int rising(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median of a sample, without zeros. Unlike a mean, a few huge elements do not raise it. */
static double typical_magnitude(const gt_element *element, const void *array, int64_t count) {
    double sample[SAMPLES];
    int taken = 0;
    uint64_t random = 0;
    for (int i = 0; i < gt_min(count, SAMPLES); i++) {
        int64_t index = count <= SAMPLES ? i : gt_random_between(&random, 0, count - 1);
        sample[taken] = fabs(gt_load_element(element, array, index));
        taken += sample[taken] > 0 && isfinite(sample[taken]);
    }
    qsort(sample, taken, sizeof *sample, rising);
    return taken > 0 ? sample[taken / 2] : 0;
}

/* A sum's rounding error grows as the root of its length. Only a reduction of a large input to a
 * small output shows that its sums are long. */
static double rounding_tolerance(const gt_problem *problem, int operand) {
    const gt_operand *output = &problem->operand[operand];
    double terms = 1;
    for (int i = 0; i < problem->operand_count; i++)
        terms = fmax(terms, (double)problem->operand[i].extent[3] / (double)output->extent[3]);
    return fmax(LEAST_EPSILONS, sqrt(terms) / 2) * gt_dtype_epsilon(output->dtype) +
           gt_storage_epsilon(output->dtype);
}

gt_criterion gt_criterion_for(const gt_problem *problem, int operand, const void *expected) {
    const gt_kernel *kernel = problem->op->kernel;
    const gt_kernel_argument *argument = kernel->operands[operand];
    const gt_element *element = argument->element;
    if (element->kind != GT_FLOATING)
        return (gt_criterion){element, GT_EACH_DIFFERENCE, 0, 0};
    if (argument->method != GT_ROUNDING)
        return (gt_criterion){element, argument->method, argument->threshold, 0};
    return (gt_criterion){
        element, GT_ROUNDING,
        kernel->tolerance >= 0 ? kernel->tolerance : rounding_tolerance(problem, operand),
        typical_magnitude(element, expected, problem->operand[operand].extent[3])};
}

double gt_element_difference(const gt_criterion *criterion, const void *got, const void *expected,
                             int64_t index) {
    const gt_element *element = criterion->element;
    int64_t at = index * element->bytes;
    double a = gt_load_element(element, got, index);
    double b = gt_load_element(element, expected, index);
    if (element->kind != GT_FLOATING)
        return memcmp((const char *)got + at, (const char *)expected + at, element->bytes) != 0
                   ? fmax(1, fabs(a - b))
                   : 0;
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    if (!isfinite(a) || !isfinite(b))
        return INFINITY;
    return fabs(a - b) / (criterion->method >= GT_EACH_RATIO ? fabs(b) + criterion->scale : 1);
}

int64_t gt_find_difference(const gt_criterion *criterion, const void *got, const void *expected,
                           int64_t count, double *largest) {
    int64_t size = criterion->element->bytes;
    *largest = 0;
    for (int64_t first = 0; first < count; first += RUN) {
        int64_t end = gt_min(count, first + RUN);
        if (!memcmp((const char *)got + first * size, (const char *)expected + first * size,
                    (end - first) * size))
            continue;
        for (int64_t i = first; i < end; i++) {
            double difference = gt_element_difference(criterion, got, expected, i);
            if (criterion->method == GT_SUM_OF_DIFFERENCES)
                *largest += difference;
            else if (difference > *largest)
                *largest = difference;
            if (*largest > criterion->tolerance)
                return i;
        }
    }
    return count;
}
