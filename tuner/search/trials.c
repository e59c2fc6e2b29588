#include "trials.h"

#include "kernel.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

gt_status gt_stored_open_to_write(gt_db *db, const char *path) {
    if (!*path)
        return gt_fail(GT_INVALID, "HOME is not set, so name a database with --db or GPUTUNE_DB");
    if (!gt_make_parents(path))
        return gt_fail(GT_IO_FAILED, "cannot make the folder for the database %s: %s", path,
                       strerror(errno));
    if (!gt_db_open_to_write(db, path, GT_TUNER_PATIENCE_MS))
        return gt_fail(db->unfit ? GT_INVALID : GT_IO_FAILED, "cannot save to %s", db->error);
    return GT_OK;
}

static void name_source(const gt_op *op, const gt_variant *variant, char text[static 17]) {
    snprintf(text, 17, "%016" PRIx64, gt_sources_hash(variant->sources));
    if (op->kernel)
        memcpy(text, op->kernel->code_hash, sizeof op->kernel->code_hash - 1);
}

void gt_entry_init(gt_entry *entry, const gt_device *device, const gt_problem *problem,
                   const gt_config *config) {
    gt_problem_key(problem, entry->key);
    entry->params[0] = entry->source[0] = '\0';
    if (config) {
        gt_config_text(config, entry->params);
        name_source(problem->op, config->variant, entry->source);
    }
    entry->record = gt_subject(device, problem->op, entry->key);
    const char **text = entry->record.text;
    text[GT_VARIANT] = config ? config->variant->name : "";
    text[GT_PARAMS] = entry->params;
    text[GT_SOURCE] = entry->source;
    text[GT_DRIVER] = device->info.driver;
    text[GT_COMPILER] = device->compiler;
    text[GT_OUTCOME] = GT_OUTCOME_OK;
    text[GT_NOTE] = "";
    entry->record.measured_at = time(NULL);
}

bool gt_record_is_current(const gt_record *record, const gt_device *device) {
    const gt_op *op;
    gt_config config;
    char source[17];
    if (gt_op_find(record->text[GT_OP], &op) != GT_OK ||
        gt_config_parse(op, record->text[GT_VARIANT], record->text[GT_PARAMS], &config) != GT_OK)
        return false;
    name_source(op, config.variant, source);
    if (strcmp(record->text[GT_SOURCE], source) != 0)
        return false;
    return !device || (!strcmp(record->text[GT_DRIVER], device->info.driver) &&
                       !strcmp(record->text[GT_COMPILER], device->compiler));
}

bool gt_record_problem(const gt_record *record, gt_problem *problem) {
    return gt_problem_from_key(problem, record->text[GT_PROBLEM]) == GT_OK &&
           gt_problem_resolve(problem) == GT_OK;
}
