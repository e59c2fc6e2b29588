#include "budget.h"

#include <math.h>
#include <stdlib.h>

static int most_urgent_first(const void *a, const void *b) {
    const gt_claim *first = a;
    const gt_claim *second = b;
    if (first->is_overdue != second->is_overdue)
        return first->is_overdue ? -1 : 1;
    if (first->weight == second->weight)
        return first->task - second->task;
    return first->weight < second->weight ? 1 : -1;
}

void gt_sort_claims(gt_claim *claims, int count) {
    qsort(claims, count, sizeof *claims, most_urgent_first);
}

double gt_first_share(const gt_claim *claims, int count, double seconds) {
    if (claims[0].weight <= 0 || seconds <= (claims[0].is_overdue ? 0 : claims[0].least))
        return 0;
    double total = claims[0].weight;
    for (int i = 1; i < count; i++)
        if (seconds * claims[i].weight / (total + claims[i].weight) >= claims[i].least)
            total += claims[i].weight;
    return fmin(seconds, fmax(claims[0].least, seconds * claims[0].weight / total));
}
