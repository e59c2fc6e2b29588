/* The report as one HTML page that loads nothing and runs no script. */
#include "page.h"

#include "console.h"
#include "reports.h"
#include "results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A longer page starts with its problems folded, as a table. */
enum { MOST_UNFOLDED = 6 };

static bool is_built_in(const cJSON *result, const cJSON *entry) {
    const gt_op *op;
    const gt_variant *variant;
    return gt_op_find(gt_member_text(result, "op"), &op) == GT_OK &&
           gt_variant_find(op, gt_member_text(entry, "variant"), &variant) == GT_OK;
}

static void write_variant(FILE *out, const cJSON *result, const cJSON *variant, double fastest) {
    bool won = gt_same_member(variant, gt_member(result, "best"), "variant");
    double time = gt_trial_time(variant);
    char text[GT_PARAMS_SIZE];
    gt_markup(out, won ? "<div class=\"best\">" : "<div>");
    gt_markup(out, "<div class=\"line\"><span><b>$</b>$$</span><span>$$",
              gt_member_text(variant, "variant"), won ? " (winner)" : "",
              is_built_in(result, variant) ? "" : " (not in this build)",
              gt_trial_is_estimate(variant) ? "~" : "", gt_time_text(time, text));
    fprintf(out, " &middot; %.2f&times;", time / fastest);
    if (gt_trial_energy(variant) > 0)
        gt_markup(out, " &middot; $", gt_energy_text(gt_trial_energy(variant), text));
    fputs("</span></div>", out);
    gt_markup_bar(out, fastest / time);
    gt_markup(out, "<small>$</small></div>\n", gt_trial_params(variant, text));
}

/* The least time among the variants that is above `after`; infinity if there is none. */
static double next_time(const cJSON *variants, double after) {
    double least = INFINITY;
    GT_FOR_EACH (variant, variants)
        if (gt_trial_time(variant) > after)
            least = fmin(least, gt_trial_time(variant));
    return least;
}

static void write_variants(FILE *out, const cJSON *result) {
    const cJSON *variants = gt_member(result, "variants");
    const cJSON *best = gt_member(result, "best");
    double fastest = next_time(variants, 0);
    double time = fastest;
    if (isinf(fastest) && gt_trial_time(best) > 0)
        write_variant(out, result, best, gt_trial_time(best));
    else if (isinf(fastest))
        fputs("<p class=\"note\">None worked.</p>\n", out);
    while (isfinite(time)) {
        GT_FOR_EACH (variant, variants)
            if (gt_trial_time(variant) == time)
                write_variant(out, result, variant, fastest);
        time = next_time(variants, time);
    }
}

typedef struct {
    const cJSON *trial;
    int place;
} failure;

static int compare_reasons(const failure *a, const failure *b) {
    static const char *const names[] = {"variant", "outcome", "note"};
    int order = 0;
    for (int i = 0; i < GT_COUNT(names) && order == 0; i++)
        order = strcmp(gt_member_text(a->trial, names[i]), gt_member_text(b->trial, names[i]));
    return order;
}

static int by_reason_then_place(const void *a, const void *b) {
    int order = compare_reasons(a, b);
    return order ? order : ((const failure *)a)->place - ((const failure *)b)->place;
}

/* Writes the first failure together with those that failed alike, and returns how many. */
static int write_alike(FILE *out, const failure *first, int most) {
    char params[GT_PARAMS_SIZE];
    int count = 1;
    while (count < most && compare_reasons(first, first + count) == 0)
        count++;
    gt_markup(out, "<details><summary><b>$</b>, $", gt_member_text(first->trial, "variant"),
              gt_member_text(first->trial, "outcome"));
    fprintf(out, " (%d)", count);
    gt_markup(out, ": $</summary>\n", gt_member_text(first->trial, "note"));
    for (int i = 0; i < count; i++)
        gt_markup(out, "<small>$</small>\n", gt_trial_params(first[i].trial, params));
    fputs("</details>\n", out);
    return count;
}

static void write_failures(FILE *out, const cJSON *result) {
    const cJSON *trials = gt_member(result, "log");
    failure *failures = cJSON_malloc((cJSON_GetArraySize(trials) + 1) * sizeof *failures);
    if (!failures)
        return; /* gt_json_lacked_memory reports it */
    int count = 0;
    GT_FOR_EACH (trial, trials)
        if (gt_trial_time(trial) == 0) {
            failures[count] = (failure){trial, count};
            count++;
        }
    qsort(failures, count, sizeof *failures, by_reason_then_place);
    for (int done = 0; done < count;)
        done += write_alike(out, failures + done, count - done);
    if (count == 0)
        fputs("<p class=\"note\">None.</p>\n", out);
    cJSON_free(failures);
}

static void write_summary(FILE *out, const cJSON *result) {
    const cJSON *best = gt_member(result, "best");
    const cJSON *counts = gt_member(result, "trials");
    gt_problem problem = gt_result_problem(result);
    double time = gt_trial_time(best);
    char time_text[32];
    char rate_text[32];
    gt_markup(out, "<summary><b>$$</b><span>$</span><span>$</span><span>$</span>",
              gt_member_text(result, "problem"),
              gt_result_is_for_energy(result) ? ", for energy" : "",
              cJSON_IsObject(best) ? gt_member_text(best, "variant") : "no winner",
              time > 0 ? gt_time_text(time, time_text) : "",
              time > 0 && problem.op ? gt_rate_text(&problem, time, rate_text) : "");
    double failed = gt_member_number(counts, "failed");
    fprintf(out, "<span class=\"note\">%.0f of %.0f failed</span></summary>\n", failed,
            failed + gt_member_number(counts, "ok"));
}

static void write_problem(FILE *out, const cJSON *result, const gt_peaks *peaks) {
    write_summary(out, result);
    fputs("<div class=\"parts\"><div><h3>Variants</h3>\n", out);
    write_variants(out, result);
    if (gt_result_is_for_energy(result)) {
        fputs("</div><div><h3>Time against energy</h3>\n", out);
        gt_page_energy(out, result);
    } else {
        fputs("</div><div><h3>Best time against trials</h3>\n", out);
        gt_page_progress(out, result);
    }
    fputs("</div><div class=\"wide\"><h3>Effect of each parameter</h3>\n", out);
    gt_page_effects(out, result);
    fputs("</div><div><h3>Distance to the measured limits</h3>\n", out);
    gt_page_limits(out, result, peaks);
    fputs("</div><div><h3>Failures</h3>\n", out);
    write_failures(out, result);
    fputs("</div></div>", out);
}

/* Writes the results of one device, which stand together, and returns the next device's first. */
static const cJSON *write_device(FILE *out, const cJSON *first, bool unfolded) {
    const cJSON *device = gt_member(first, "device");
    const cJSON *end = first;
    gt_peaks peaks = {0};
    for (; end && gt_same_member(gt_member(end, "device"), device, "name") &&
           gt_same_member(gt_member(end, "device"), device, "backend");
         end = end->next)
        gt_peaks_add(&peaks, end);
    gt_markup(out, "<h2>$ ($)</h2>\n", gt_member_text(device, "name"),
              gt_member_text(device, "backend"));
    const cJSON *last_shown = NULL;
    for (const cJSON *result = first; result && result != end; result = result->next) {
        device = gt_member(result, "device");
        if (!last_shown || !cJSON_Compare(device, last_shown, true))
            gt_markup(out, "<p class=\"note\">Driver $; compiler $</p>\n",
                      gt_member_text(device, "driver"), gt_member_text(device, "compiler"));
        last_shown = device;
        gt_markup(out, "<details class=\"problem\"$>", unfolded ? " open" : "");
        write_problem(out, result, &peaks);
        fputs("</details>\n", out);
    }
    return end;
}

void gt_report_write_html(const cJSON *report, FILE *out) {
    const cJSON *results = gt_member(report, "results");
    int count = cJSON_GetArraySize(results);
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" "
            "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
            "<title>gputune report</title>\n<style>\n%s</style>\n</head>\n<body>\n"
            "<h1>Tuning report</h1>\n<p>%d problem%s, ",
            gt_page_style, count, count == 1 ? "" : "s");
    gt_markup(out,
              "exported by gputune $.</p>\n<p class=\"note\">Longer bars are faster. A time marked "
              "~ was scaled up from a smaller size. A device's <b>measured limits</b> are the best "
              "rates of any of its winners on this page: arithmetic in the same type, and memory "
              "traffic with each operand counted once. They are not the hardware's peaks, which "
              "may be much higher.</p>\n",
              gt_member_text(report, "gputune"));
    for (const cJSON *first = gt_first(results); first;)
        first = write_device(out, first, count <= MOST_UNFOLDED);
    fputs("</body>\n</html>\n", out);
}
