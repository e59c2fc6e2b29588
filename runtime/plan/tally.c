#include "tally.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PROBLEMS = 100000, BUCKETS = 4096 };

atomic_llong *gt_tally_counter(gt_tally *tally, const gt_problem *problem) {
    if (!tally->buckets)
        tally->buckets = calloc(BUCKETS, sizeof(gt_tally_row *));
    if (!tally->buckets || problem->flops == 0)
        return NULL;
    char key[GT_KEY_SIZE];
    gt_problem_key(problem, key);
    gt_tally_row **bucket = &tally->buckets[gt_hash_text(0, key) % BUCKETS];
    for (gt_tally_row *known = *bucket; known; known = known->next_in_bucket)
        if (!strcmp(known->key, key))
            return &known->runs;

    size_t size = strlen(key) + 1;
    gt_tally_row *added = tally->count < MOST_PROBLEMS ? calloc(1, sizeof *added + size) : NULL;
    if (!added)
        return NULL;
    memcpy(added->key, key, size);
    added->next_in_bucket = *bucket;
    *bucket = added;
    *(tally->last ? &tally->last->next : &tally->first) = added;
    tally->last = added;
    tally->count++;
    return &added->runs;
}

void gt_tally_free(gt_tally *tally) {
    while (tally->first) {
        gt_tally_row *row = tally->first;
        tally->first = row->next;
        free(row);
    }
    free(tally->buckets);
    *tally = (gt_tally){0};
}
