#include "results.h"

#include "console.h"
#include "json_memory.h"
#include "output_file.h"
#include "reading.h"
#include "select.h"

#include <stdio.h>
#include <string.h>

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
