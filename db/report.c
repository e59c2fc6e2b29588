#include "report.h"

#include "param_text.h"

#include <math.h>
#include <string.h>

cJSON *gt_report_create(const char *program_version) {
    cJSON *report = cJSON_CreateObject();
    cJSON_AddStringToObject(report, "format", "gputune-report");
    cJSON_AddNumberToObject(report, "version", 1);
    cJSON_AddStringToObject(report, "gputune", program_version);
    cJSON_AddArrayToObject(report, "results");
    cJSON_AddArrayToObject(report, "break_evens");
    return report;
}

static cJSON *append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    if (cJSON_AddItemToArray(array, object))
        return object;
    cJSON_Delete(object);
    return NULL;
}

/* Per nanosecond is giga per second. */
static double rate(double amount, double time_us) {
    double value = round(amount / time_us) / 1000;
    return isfinite(value) ? value : 0;
}

static void add_timing(cJSON *object, const gt_record *record, const gt_report_result *result) {
    cJSON_AddStringToObject(object, "variant", record->text[GT_VARIANT]);
    gt_add_params(object, record->text[GT_PARAMS]);
    cJSON_AddNumberToObject(object, "time_us", record->time_us);
    if (record->energy_uj > 0)
        cJSON_AddNumberToObject(object, "energy_uj", record->energy_uj);
    if (result) {
        cJSON_AddNumberToObject(object, "gflops", rate(result->flops, record->time_us));
        cJSON_AddNumberToObject(object, "gbps", rate(result->bytes, record->time_us));
    }
}

static void add_provenance(cJSON *object, const gt_record *record) {
    cJSON_AddStringToObject(object, "source_hash", record->text[GT_SOURCE]);
    cJSON_AddStringToObject(object, "driver", record->text[GT_DRIVER]);
    cJSON_AddStringToObject(object, "compiler", record->text[GT_COMPILER]);
    cJSON_AddNumberToObject(object, "compile_ms", record->compile_ms);
    cJSON_AddNumberToObject(object, "measured_at", (double)record->measured_at);
}

static void add_summary(cJSON *object, const gt_report_result *result) {
    const gt_records *trials = result->trials;
    cJSON *variants = cJSON_AddArrayToObject(object, "variants");
    int timed = 0;
    for (int i = 0; i < trials->count; i++) {
        const gt_record *trial = &trials->at[i];
        if (!gt_record_is_timed(trial))
            continue;
        timed++;
        const char *name = trial->text[GT_VARIANT];
        bool listed = false;
        for (const cJSON *entry = variants ? variants->child : NULL; entry; entry = entry->next)
            listed |= cJSON_IsString(entry->child) && !strcmp(entry->child->valuestring, name);
        if (listed)
            continue;
        /* A lucky trial may look faster than the winner, which was timed with more care. */
        bool won = result->best && !strcmp(result->best->text[GT_VARIANT], name);
        const gt_record *best = won ? result->best : gt_records_best(trials, name);
        cJSON *entry = append_object(variants);
        add_timing(entry, best, result);
        cJSON_AddBoolToObject(entry, "estimate", gt_record_is(best, GT_OUTCOME_ESTIMATE));
    }
    const gt_record *fastest = gt_records_fastest_with_energy(trials);
    if (fastest)
        add_timing(cJSON_AddObjectToObject(object, "fastest"), fastest, result);
    cJSON *counts = cJSON_AddObjectToObject(object, "trials");
    cJSON_AddNumberToObject(counts, "ok", timed);
    cJSON_AddNumberToObject(counts, "failed", trials->count - timed);
    cJSON_AddNumberToObject(counts, "reused", result->reused);
}

static void add_log(cJSON *object, const gt_records *trials) {
    cJSON *log = cJSON_AddArrayToObject(object, "log");
    for (int i = 0; i < trials->count; i++) {
        const gt_record *trial = &trials->at[i];
        cJSON *entry = append_object(log);
        add_timing(entry, trial, NULL);
        cJSON_AddStringToObject(entry, "outcome", trial->text[GT_OUTCOME]);
        cJSON_AddStringToObject(entry, "note", trial->text[GT_NOTE]);
        add_provenance(entry, trial);
    }
}

cJSON *gt_report_add(cJSON *report, const gt_report_result *result) {
    const char *const *subject = result->subject->text;
    cJSON *object = append_object(cJSON_GetObjectItemCaseSensitive(report, "results"));
    cJSON *device = cJSON_AddObjectToObject(object, "device");
    cJSON_AddStringToObject(device, "name", subject[GT_DEVICE]);
    cJSON_AddStringToObject(device, "backend", subject[GT_BACKEND]);
    cJSON_AddStringToObject(device, "driver", subject[GT_DRIVER]);
    cJSON_AddStringToObject(device, "compiler", subject[GT_COMPILER]);
    cJSON_AddStringToObject(object, "op", subject[GT_OP]);
    cJSON_AddStringToObject(object, "problem", subject[GT_PROBLEM]);
    cJSON_AddStringToObject(object, "objective", gt_objective_names[result->subject->objective]);
    if (result->best) {
        cJSON_AddStringToObject(object, "source", result->origin);
        cJSON *best = cJSON_AddObjectToObject(object, "best");
        add_timing(best, result->best, result);
        add_provenance(best, result->best);
    } else {
        cJSON_AddNullToObject(object, "source");
        cJSON_AddNullToObject(object, "best");
    }
    if (result->trials)
        add_summary(object, result);
    if (result->log)
        add_log(object, result->log);
    return object;
}

cJSON *gt_report_add_break_even(cJSON *report, const gt_break_even *row) {
    cJSON *object = append_object(cJSON_GetObjectItemCaseSensitive(report, "break_evens"));
    cJSON *device = cJSON_AddObjectToObject(object, "device");
    cJSON_AddStringToObject(device, "name", row->device);
    cJSON_AddStringToObject(device, "backend", row->backend);
    cJSON_AddStringToObject(object, "op", row->op);
    cJSON_AddStringToObject(object, "family", row->family);
    cJSON_AddStringToObject(object, "problem", row->problem);
    cJSON_AddBoolToObject(object, "reached", row->reached);
    cJSON_AddNumberToObject(object, "host_cores", row->host_cores);
    cJSON_AddNumberToObject(object, "measured_at", (double)row->measured_at);
    return object;
}
