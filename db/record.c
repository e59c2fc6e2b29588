#include "record.h"

#include <stdlib.h>
#include <string.h>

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

bool gt_records_put(gt_records *records, const gt_record *record) {
    for (int i = 0; i < records->count; i++) {
        if (!gt_record_matches(&records->at[i], record, GT_OUTCOME))
            continue;
        gt_record old = records->at[i];
        if (!copy_record(&records->at[i], record))
            return false;
        free((void *)old.text[0]);
        return true;
    }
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

const gt_record *gt_records_best(const gt_records *records, const char *variant) {
    const gt_record *best = NULL;
    for (int i = 0; i < records->count; i++) {
        const gt_record *record = &records->at[i];
        if (gt_record_is_timed(record) && !strcmp(record->text[GT_VARIANT], variant) &&
            (!best || record->time_us < best->time_us))
            best = record;
    }
    return best;
}
