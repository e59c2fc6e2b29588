#include "results.h"

#include "console.h"
#include "json_memory.h"
#include "output_file.h"
#include "reading.h"
#include "select.h"

#include <stdio.h>
#include <string.h>

/* Of the documents that list results, one that lists none. */
static bool has_nothing(const cJSON *document) {
    if (gt_member_is(document, "format", "gputune-selftest"))
        return gt_member_number(document, "passed") + gt_member_number(document, "failed") == 0;
    if (gt_member_is(document, "format", "gputune-source"))
        return !gt_first(gt_member(document, "plans"));
    GT_FOR_EACH (result, gt_member(document, "results")) {
        const cJSON *trials = gt_member(result, "trials");
        if (cJSON_IsObject(gt_member(result, "best")) ||
            gt_member_number(trials, "ok") + gt_member_number(trials, "failed") > 0)
            return false;
    }
    return gt_member_is(document, "format", "gputune-report") &&
           !gt_first(gt_member(document, "break_evens"));
}

gt_status gt_deliver_json(const gt_arguments *arguments, cJSON *document, const char *path) {
    if (has_nothing(document) && gt_output_has_content(path)) {
        gt_warn("there is nothing to report, so %s stays as it was", path);
        path = NULL;
    }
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
    if (record->energy_uj > 0)
        printf("%s  ", gt_energy_text(record->energy_uj, text));
    if (record->time_us > 0 && problem)
        printf("%s  ", gt_rate_text(problem, record->time_us, text));
    print_plain(record->text[GT_VARIANT], " ");
    print_plain(record->text[GT_PARAMS], "");
    printf("  (%s%s)\n", record->objective == GT_ENERGY ? "for energy, " : "", origin);
}
