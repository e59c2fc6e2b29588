/* Trials in T4, the open format for autotuning results, version 1.0.0. */
#include "reports.h"

#include "reading.h"
#include "record.h"

static const char *invalidity(const cJSON *trial) {
    static const char *const words[][2] = {
        {GT_OUTCOME_REFUSED, "constraints"},
        {GT_OUTCOME_COMPILE, "compile"},
        {GT_OUTCOME_WRONG, "correctness"},
        {GT_OUTCOME_TIMEOUT, "timeout"},
    };
    for (int i = 0; i < GT_COUNT(words); i++)
        if (gt_member_is(trial, "outcome", words[i][0]))
            return words[i][1];
    return gt_trial_time(trial) > 0 ? "correct" : "runtime";
}

static void add_measurement(cJSON *list, const char *name, double value, const char *unit) {
    if (value <= 0)
        return;
    cJSON *measurement = cJSON_CreateObject();
    cJSON_AddStringToObject(measurement, "name", name);
    cJSON_AddNumberToObject(measurement, "value", value);
    cJSON_AddStringToObject(measurement, "unit", unit);
    cJSON_AddItemToArray(list, measurement);
}

static void add_times(cJSON *entry, const cJSON *trial) {
    double milliseconds = gt_trial_time(trial) / 1000;
    cJSON *times = cJSON_AddObjectToObject(entry, "times");
    /* The schema has the second name, but readers may look for either. */
    cJSON_AddNumberToObject(times, "compilation", gt_member_number(trial, "compile_ms"));
    cJSON_AddNumberToObject(times, "compilation_time", gt_member_number(trial, "compile_ms"));
    bool was_run = milliseconds > 0 && !gt_trial_is_estimate(trial);
    cJSON_AddItemToObject(times, "runtimes", cJSON_CreateDoubleArray(&milliseconds, was_run));

    cJSON *measurements = cJSON_AddArrayToObject(entry, "measurements");
    add_measurement(measurements, "time", milliseconds, "ms");
    add_measurement(measurements, "energy", gt_trial_energy(trial) / 1e6, "J");
}

static void copy_text(cJSON *to, const cJSON *from, const char *name) {
    cJSON_AddStringToObject(to, name, gt_member_text(from, name));
}

/* T4 describes one search; this says which of a database's searches a trial is from. */
static void add_origin(cJSON *entry, const cJSON *result, const cJSON *trial) {
    static const char *const own[] = {"driver", "compiler", "source_hash", "outcome", "note"};
    const cJSON *device = gt_member(result, "device");
    cJSON *origin = cJSON_AddObjectToObject(entry, "gputune");
    cJSON_AddStringToObject(origin, "device", gt_member_text(device, "name"));
    copy_text(origin, device, "backend");
    copy_text(origin, result, "problem");
    for (int i = 0; i < GT_COUNT(own); i++)
        copy_text(origin, trial, own[i]);
}

static cJSON *convert_trial(const cJSON *result, const cJSON *trial) {
    char date[32];
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "timestamp", gt_trial_date(trial, date));
    cJSON *configuration = cJSON_Duplicate(gt_member(trial, "params"), true);
    copy_text(configuration, trial, "variant");
    cJSON_AddItemToObject(entry, "configuration", configuration);
    const char *objective = gt_member_text(result, "objective");
    cJSON_AddItemToObject(entry, "objectives", cJSON_CreateStringArray(&objective, 1));
    add_times(entry, trial);
    cJSON_AddStringToObject(entry, "invalidity", invalidity(trial));
    cJSON_AddNumberToObject(entry, "correctness", gt_trial_time(trial) > 0);
    add_origin(entry, result, trial);
    return entry;
}

cJSON *gt_report_to_t4(const cJSON *report) {
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "schema_version", "1.0.0");
    cJSON *metadata = cJSON_AddObjectToObject(document, "metadata");
    cJSON_AddStringToObject(metadata, "timeunit", "milliseconds");
    copy_text(metadata, report, "gputune");
    cJSON *entries = cJSON_AddArrayToObject(document, "results");
    GT_FOR_EACH (result, gt_member(report, "results"))
        GT_FOR_EACH (trial, gt_member(result, "log"))
            cJSON_AddItemToArray(entries, convert_trial(result, trial));
    return document;
}
