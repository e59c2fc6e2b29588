/* Winners and trials as CSV that a spreadsheet can open without running any of it. */
#include "reports.h"

#include "reading.h"
#include "record.h"

#include <string.h>

/* Writes a comma and a cell. An apostrophe keeps a formula from starting: at the cell's start, and
 * after a semicolon, where some locales cut the line whatever the quotes say. */
static void write_text(FILE *out, const char *text) {
    bool at_start = true;
    fputs(",\"", out);
    for (; *text; text++) {
        int c = (unsigned char)*text < ' ' ? ' ' : *text;
        if (at_start && strchr("=+-@", c))
            fputc('\'', out);
        if (c == '"')
            fputc('"', out);
        fputc(c, out);
        at_start = c == ';' || (at_start && (c == ' ' || c == '"'));
    }
    fputc('"', out);
}

static void write_amount(FILE *out, double amount) {
    fputc(',', out);
    if (amount > 0)
        fprintf(out, "%.9g", amount);
}

static void write_row(FILE *out, const cJSON *result, const gt_problem *problem,
                      const cJSON *trial) {
    const cJSON *device = gt_member(result, "device");
    bool is_winner = trial == gt_member(result, "best");
    double time = gt_trial_time(trial);
    char text[GT_PARAMS_SIZE];
    fputs(is_winner ? "winner" : "trial", out);
    write_text(out, gt_member_text(device, "name"));
    write_text(out, gt_member_text(device, "backend"));
    write_text(out, gt_member_text(result, "op"));
    write_text(out, gt_member_text(result, "problem"));
    write_text(out, gt_member_text(trial, "variant"));
    write_text(out, gt_trial_params(trial, text));
    write_text(out, is_winner ? GT_OUTCOME_OK : gt_member_text(trial, "outcome"));
    write_amount(out, time);
    write_amount(out, time > 0 ? problem->flops / time / 1000 : 0);
    write_amount(out, time > 0 ? problem->bytes / time / 1000 : 0);
    write_amount(out, gt_member_number(trial, "compile_ms"));
    write_text(out, gt_trial_date(trial, text));
    write_text(out, gt_member_text(trial, "driver"));
    write_text(out, gt_member_text(trial, "compiler"));
    /* Bare, a hash such as 12e45 would be taken for a number. */
    snprintf(text, sizeof text, "0x%s", gt_member_text(trial, "source_hash"));
    write_text(out, text);
    write_text(out, gt_member_text(trial, "note"));
    write_text(out, gt_member_text(result, "objective"));
    write_amount(out, gt_trial_energy(trial));
    fputs("\r\n", out);
}

void gt_report_write_csv(const cJSON *report, FILE *out) {
    /* Excel needs the byte-order mark to read UTF-8. */
    fputs("\uFEFFkind,device,backend,op,problem,variant,params,outcome,time_us,gflops,gbps,"
          "compile_ms,measured_at,driver,compiler,source_hash,note,objective,energy_uj\r\n",
          out);
    GT_FOR_EACH (result, gt_member(report, "results")) {
        gt_problem problem = gt_result_problem(result);
        if (cJSON_IsObject(gt_member(result, "best")))
            write_row(out, result, &problem, gt_member(result, "best"));
        GT_FOR_EACH (trial, gt_member(result, "log"))
            write_row(out, result, &problem, trial);
    }
}
