#include "results.h"

#include "console.h"
#include "json_memory.h"
#include "output_file.h"
#include "reading.h"
#include "select.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static void name_source(const gt_variant *variant, char text[static 17]) {
    snprintf(text, 17, "%016" PRIx64, gt_sources_hash(variant->sources));
}

void gt_entry_init(gt_entry *entry, const gt_device *device, const gt_problem *problem,
                   const gt_config *config) {
    gt_problem_key(problem, entry->key);
    entry->params[0] = entry->source[0] = '\0';
    if (config) {
        gt_config_text(config, entry->params);
        name_source(config->variant, entry->source);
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
    name_source(config.variant, source);
    if (strcmp(record->text[GT_SOURCE], source) != 0)
        return false;
    return !device || (!strcmp(record->text[GT_DRIVER], device->info.driver) &&
                       !strcmp(record->text[GT_COMPILER], device->compiler));
}

bool gt_record_problem(const gt_record *record, gt_problem *problem) {
    return gt_problem_from_key(problem, record->text[GT_PROBLEM]) == GT_OK &&
           gt_problem_resolve(problem) == GT_OK;
}

void gt_add_fields(cJSON *object, const gt_problem *problem, bool with_strides) {
    for (int i = 0; i < problem->op->field_count; i++) {
        const gt_field *field = &problem->op->fields[i];
        char text[32];
        gt_field_text(problem, i, text);
        if (field->kind == GT_REQUEST || (field->kind == GT_STRIDE && !with_strides))
            continue;
        if (field->choices)
            cJSON_AddStringToObject(object, field->name, text);
        else if (gt_field_is_switch(field))
            cJSON_AddBoolToObject(object, field->name, problem->field[i] != 0);
        else
            cJSON_AddNumberToObject(object, field->name, (double)problem->field[i]);
    }
}

cJSON *gt_add_result(cJSON *report, gt_report_result result, const gt_problem *problem) {
    if (!problem)
        return gt_report_add(report, &result);
    result.flops = problem->flops;
    result.bytes = problem->bytes;
    cJSON *object = gt_report_add(report, &result);
    gt_add_fields(object, problem, false);
    return object;
}

void gt_add_task_result(cJSON *report, gt_report_result result, const gt_task *task) {
    cJSON *object = gt_add_result(report, result, &task->problem);
    if (task->line > 0)
        cJSON_AddNumberToObject(object, "count", (double)task->count);
}

gt_status gt_check_report_path(const char *path, const gt_paths *paths) {
    if (!path)
        return GT_OK;
    if (gt_is_same_file(path, paths->db) || gt_is_same_file(path, paths->site_db))
        return gt_fail(GT_INVALID, "%s is the database; name another file for the report", path);
    return gt_output_check(path);
}

gt_status gt_deliver_json(const gt_arguments *arguments, cJSON *document, const char *path) {
    gt_repair_text(document);
    char *text = gt_json_lacked_memory() ? NULL : cJSON_Print(document);
    cJSON_Delete(document);
    if (!text)
        return gt_out_of_memory();
    gt_progress_end();
    if (gt_has_flag(arguments, "json"))
        puts(text);
    gt_status status = path ? gt_output_write(path, text, strlen(text), "\n", 1) : GT_OK;
    cJSON_free(text);
    return status;
}

const char *gt_rate_text(const gt_problem *problem, double microseconds, char text[static 32]) {
    bool by_bytes = problem->flops < 8 * problem->bytes;
    double giga =
        microseconds > 0 ? (by_bytes ? problem->bytes : problem->flops) / microseconds / 1e3 : 0;
    const char *unit = by_bytes ? "B/s" : gt_problem_dtype(problem) == GT_I32 ? "OP/s" : "FLOP/s";
    snprintf(text, 32, "%.4g %s%s", giga >= 1e3 ? giga / 1e3 : giga, giga >= 1e3 ? "T" : "G", unit);
    return text;
}

/* Text from a database must not steer the terminal. */
static void print_plain(const char *text, const char *after) {
    for (; *text; text++)
        putchar((unsigned char)*text < ' ' ? '?' : *text);
    fputs(after, stdout);
}

void gt_print_choice(const gt_record *record, const char *origin, const gt_problem *problem) {
    char text[32];
    gt_progress_end();
    print_plain(record->text[GT_PROBLEM], " on ");
    print_plain(record->text[GT_DEVICE], " (");
    print_plain(record->text[GT_BACKEND], ")\n  ");
    if (record->time_us > 0)
        printf("%s  ", gt_time_text(record->time_us, text));
    if (record->time_us > 0 && problem)
        printf("%s  ", gt_rate_text(problem, record->time_us, text));
    print_plain(record->text[GT_VARIANT], " ");
    print_plain(record->text[GT_PARAMS], "");
    printf("  (%s)\n", origin);
}
