#include "reports.h"

#include "json_memory.h"
#include "output_file.h"
#include "reading.h"
#include "results.h"

#include <stdlib.h>
#include <string.h>

static const gt_report_format formats[] = {
    {.name = "json"},
    {"t4", {".t4", ".t4.json"}, .convert = gt_report_to_t4},
    {"csv", {".csv"}, .write = gt_report_write_csv},
    {"html", {".html", ".htm"}, .write = gt_report_write_html},
};

static bool suits_path(const gt_report_format *format, const char *path) {
    for (int i = 0; i < GT_COUNT(format->endings); i++)
        if (gt_path_ends_with(path, format->endings[i]))
            return true;
    return false;
}

/* JSON under one of these names would mislead. */
static gt_status check_not_another_format(const char *path) {
    static const char *const endings[] = {".db",  ".sqlite", ".sqlite3", ".xlsx", ".xls",
                                          ".ods", ".tsv",    ".pdf",     ".gz",   ".zip"};
    for (int i = 0; i < GT_COUNT(endings); i++)
        if (gt_path_ends_with(path, endings[i]))
            return gt_fail(GT_INVALID, "export writes no %s file, but json, t4, csv or html",
                           endings[i]);
    return GT_OK;
}

gt_status gt_read_report_format(const gt_arguments *arguments, const gt_report_format **format) {
    const char *name = gt_flag_value(arguments, "format");
    const char *path = gt_flag_value(arguments, "output");
    *format = name ? NULL : formats;
    for (int i = 0; i < GT_COUNT(formats); i++)
        if (name ? !strcmp(name, formats[i].name) : path && suits_path(&formats[i], path))
            *format = &formats[i];
    if (!*format)
        return gt_fail(GT_INVALID, "--format is '%s', but must be json, t4, csv or html", name);
    if ((*format)->write && !path)
        return gt_fail(GT_INVALID, "--format %s needs -o FILE", name);
    return path && !name ? check_not_another_format(path) : GT_OK;
}

static gt_status write_file(const gt_report_format *format, const cJSON *report, const char *path) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return gt_out_of_memory();
    format->write(report, out);
    bool failed = ferror(out) || gt_json_lacked_memory();
    gt_status status =
        fclose(out) != 0 || failed ? gt_out_of_memory() : gt_output_write(path, text, size, "", 0);
    free(text);
    return status;
}

/* Only JSON lists break-even sizes, and T4 lists trials alone. */
static bool has_rows(const gt_report_format *format, const cJSON *document) {
    return gt_first(gt_member(document, "results")) ||
           (!format->write && gt_first(gt_member(document, "break_evens")));
}

gt_status gt_deliver_report(const gt_arguments *arguments, const gt_report_format *format,
                            cJSON *report, const char *path) {
    gt_repair_text(report);
    if (format->convert) {
        cJSON *converted = format->convert(report);
        cJSON_Delete(report);
        report = converted;
    }
    gt_status status = GT_OK;
    if (gt_json_lacked_memory())
        status = gt_out_of_memory();
    else if (!has_rows(format, report) && gt_output_has_content(path))
        status = gt_fail(GT_INVALID, "there is nothing to export, so %s stays as it was", path);
    else if (format->write)
        status = write_file(format, report, path);
    if (status == GT_OK && (!format->write || gt_has_flag(arguments, "json")))
        return gt_deliver_json(arguments, report, format->write ? NULL : path);
    cJSON_Delete(report);
    return status;
}
