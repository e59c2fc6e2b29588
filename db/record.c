#include "record.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const gt_objective_names[] = {"time", "energy", NULL};

/* All the text goes into one allocation, which text[0] points to. */
static bool copy_record(gt_record *copy, const gt_record *record) {
    size_t size = 0;
    for (int i = 0; i < GT_TEXT_COLUMNS; i++)
        size += strlen(record->text[i]) + 1;
    char *next = malloc(size);
    if (!next)
        return false;
    *copy = *record;
    for (int i = 0; i < GT_TEXT_COLUMNS; i++) {
        copy->text[i] = next;
        next = stpcpy(next, record->text[i]) + 1;
    }
    return true;
}

bool gt_records_add(gt_records *records, const gt_record *record) {
    if (records->count == records->capacity) {
        int capacity = 2 * records->capacity + 16;
        gt_record *grown = realloc(records->at, capacity * sizeof *grown);
        if (!grown)
            return false;
        records->at = grown;
        records->capacity = capacity;
    }
    if (!copy_record(&records->at[records->count], record))
        return false;
    records->count++;
    return true;
}

static bool overwrite(gt_record *kept, const gt_record *record) {
    void *old_text = (void *)kept->text[0];
    gt_record copy;
    if (!copy_record(&copy, record))
        return false;
    *kept = copy;
    free(old_text);
    return true;
}

bool gt_records_put(gt_records *records, const gt_record *record) {
    for (int i = 0; i < records->count; i++)
        if (gt_record_matches(&records->at[i], record, GT_OUTCOME))
            return overwrite(&records->at[i], record);
    return gt_records_add(records, record);
}

void gt_records_free(gt_records *records) {
    for (int i = 0; i < records->count; i++)
        free((void *)records->at[i].text[0]);
    free(records->at);
    *records = (gt_records){0};
}

bool gt_record_matches(const gt_record *a, const gt_record *b, int columns) {
    for (int i = 0; i < columns; i++)
        if (strcmp(a->text[i], b->text[i]) != 0)
            return false;
    return true;
}

bool gt_record_is(const gt_record *record, const char *outcome) {
    return !strcmp(record->text[GT_OUTCOME], outcome);
}

bool gt_record_is_timed(const gt_record *record) {
    return record->time_us > 0 &&
           (gt_record_is(record, GT_OUTCOME_OK) || gt_record_is(record, GT_OUTCOME_ESTIMATE));
}

double gt_record_cost(const gt_record *record) {
    double cost = record->objective == GT_ENERGY ? record->energy_uj : record->time_us;
    return gt_record_is_timed(record) && cost > 0 ? cost : INFINITY;
}

int64_t gt_trial_standing(const char *outcome, int64_t measured_at) {
    const int64_t last_date = (INT64_C(1) << 56) - 1;
    bool is_wrong = !strcmp(outcome, GT_OUTCOME_WRONG);
    bool is_verdict = is_wrong || !strcmp(outcome, GT_OUTCOME_OK);
    int64_t rank = is_verdict ? 2 : !strcmp(outcome, GT_OUTCOME_ESTIMATE);
    int64_t date = measured_at < 0 ? 0 : measured_at > last_date ? last_date : measured_at;
    return rank << 57 | date << 1 | is_wrong;
}

static int64_t standing(const gt_record *trial) {
    return gt_trial_standing(trial->text[GT_OUTCOME], trial->measured_at);
}

static int by_trial_then_place(const void *a, const void *b) {
    const gt_record *first = *(gt_record *const *)a;
    const gt_record *second = *(gt_record *const *)b;
    int order = 0;
    for (int i = 0; i < GT_OUTCOME && order == 0; i++)
        order = strcmp(first->text[i], second->text[i]);
    return order ? order : (first > second) - (first < second);
}

static bool join_repeats(gt_records *records) {
    gt_record **sorted = calloc(records->count, sizeof(gt_record *));
    if (!sorted)
        return false;
    for (int i = 0; i < records->count; i++)
        sorted[i] = &records->at[i];
    qsort(sorted, records->count, sizeof(gt_record *), by_trial_then_place);
    for (int first = 0, i = 1; i < records->count; i++) {
        gt_record loser = *sorted[i];
        if (!gt_record_matches(sorted[first], &loser, GT_OUTCOME)) {
            first = i;
            continue;
        }
        if (standing(&loser) > standing(sorted[first])) {
            loser = *sorted[first];
            *sorted[first] = *sorted[i];
        }
        free((void *)loser.text[0]);
        sorted[i]->text[0] = NULL;
    }
    free(sorted);
    int kept = 0;
    for (int i = 0; i < records->count; i++)
        if (records->at[i].text[0])
            records->at[kept++] = records->at[i];
    records->count = kept;
    return true;
}

bool gt_records_respell(gt_records *records, gt_speller spell) {
    bool changed = false;
    for (int i = 0; i < records->count; i++) {
        char text[GT_SPELLING_SIZE];
        gt_record respelled = records->at[i];
        respelled.text[GT_PARAMS] = spell(&records->at[i], text);
        if (!strcmp(respelled.text[GT_PARAMS], records->at[i].text[GT_PARAMS]))
            continue;
        if (!overwrite(&records->at[i], &respelled))
            return false;
        changed = true;
    }
    return !changed || join_repeats(records);
}

bool gt_winner_is_searched(const gt_record *winner) {
    return strcmp(winner->text[GT_NOTE], GT_NOTE_UNSEARCHED) != 0;
}

const char *gt_winner_origin(const gt_record *winner) {
    return gt_winner_is_searched(winner) ? "tuned" : GT_NOTE_UNSEARCHED;
}

static bool is_better(const gt_record *record, const gt_record *other) {
    double cost = gt_record_cost(record);
    return cost == gt_record_cost(other) ? record->time_us < other->time_us
                                         : cost < gt_record_cost(other);
}

const gt_record *gt_records_best(const gt_records *records, const char *variant) {
    const gt_record *best = NULL;
    for (int i = 0; i < records->count; i++) {
        const gt_record *record = &records->at[i];
        if (gt_record_is_timed(record) && !strcmp(record->text[GT_VARIANT], variant) &&
            (!best || is_better(record, best)))
            best = record;
    }
    return best;
}

const gt_record *gt_records_fastest_with_energy(const gt_records *records) {
    const gt_record *fastest = NULL;
    for (int i = 0; i < records->count; i++) {
        const gt_record *record = &records->at[i];
        if (gt_record_is_timed(record) && record->energy_uj > 0 &&
            (!fastest || record->time_us < fastest->time_us))
            fastest = record;
    }
    return fastest;
}
