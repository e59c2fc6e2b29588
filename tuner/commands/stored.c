#include "stored.h"

#include "workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gt_status gt_stored_open(gt_db *db, const char *path) {
    return gt_db_recover_and_read(db, path, GT_TUNER_PATIENCE_MS)
               ? GT_OK
               : gt_fail(GT_INVALID, "%s", db->error);
}

gt_status gt_stored_filter(const gt_arguments *arguments, gt_device *device, gt_record *filter) {
    *filter = (gt_record){0};
    if (gt_has_flag(arguments, "op") || gt_has_flag(arguments, "kernel")) {
        const gt_op *op;
        GT_TRY(gt_read_op(arguments, &op));
        filter->text[GT_OP] = op->name;
    }
    if (gt_has_flag(arguments, "device")) {
        GT_TRY(gt_read_device(arguments, device));
        filter->text[GT_DEVICE] = device->info.name;
        filter->text[GT_BACKEND] = device->backend->name;
    }
    return GT_OK;
}

bool gt_stored_is_listed(const gt_arguments *arguments, gt_objective objective) {
    const char *name = gt_flag_value(arguments, "objective");
    return !name || !strcmp(name, gt_objective_names[objective]);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static const char *sort_words(const char *params, char text[static GT_SPELLING_SIZE]) {
    char copy[GT_SPELLING_SIZE];
    char *words[GT_SPELLING_SIZE / 2];
    int count = 0;
    if (snprintf(copy, sizeof copy, "%s", params) >= GT_SPELLING_SIZE)
        return params;
    for (char *rest = copy, *word; (word = strsep(&rest, " "));)
        if (*word)
            words[count++] = word;
    qsort(words, count, sizeof *words, by_text);
    *text = '\0';
    for (int i = 0; i < count; i++)
        gt_append(text, GT_SPELLING_SIZE, "%s%s", i ? " " : "", words[i]);
    return text;
}

const char *gt_stored_spelling(const gt_record *record, char text[static GT_SPELLING_SIZE]) {
    _Static_assert((int)GT_PARAMS_SIZE <= (int)GT_SPELLING_SIZE, "a spelling holds any parameters");
    const gt_op *op;
    gt_config config;
    if (gt_op_find(record->text[GT_OP], &op) != GT_OK ||
        gt_config_parse(op, record->text[GT_VARIANT], record->text[GT_PARAMS], &config) != GT_OK)
        return sort_words(record->text[GT_PARAMS], text);
    gt_config_text(&config, text);
    return text;
}
