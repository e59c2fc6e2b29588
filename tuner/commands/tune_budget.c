#include "tune_budget.h"

#include <stdlib.h>

static int heaviest_first(const void *a, const void *b) {
    const gt_claim *first = a;
    const gt_claim *second = b;
    if (first->weight == second->weight)
        return first->task - second->task;
    return first->weight < second->weight ? 1 : -1;
}

void gt_sort_claims(gt_claim *claims, int count) {
    qsort(claims, count, sizeof *claims, heaviest_first);
}

double gt_first_share(const gt_claim *claims, int count, double seconds) {
    if (claims[0].weight <= 0 || seconds < claims[0].least)
        return 0;
    double total = claims[0].weight;
    for (int i = 1; i < count; i++)
        if (seconds * claims[i].weight / (total + claims[i].weight) >= claims[i].least)
            total += claims[i].weight;
    return seconds * claims[0].weight / total;
}
