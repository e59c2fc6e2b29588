/* A device's limits, as far as the report shows them: the best rates of any of its winners. */
#include "page.h"

#include "util.h"

#include <string.h>

static double rate_of(const cJSON *result, const char *rate) {
    return gt_member_number(gt_member(result, "best"), rate);
}

static const char *math_of(const cJSON *result) {
    bool is_strict = !gt_member(result, "math") || gt_member_is(result, "math", "strict");
    return gt_member_text(result, is_strict ? "dtype" : "math");
}

static void write_share(FILE *out, const char *title, const char *rate, const char *unit,
                        const cJSON *result, const cJSON *peak) {
    double own = rate_of(result, rate);
    double limit = rate_of(peak, rate);
    gt_markup(out, "<div class=\"line\"><span>$</span>", title);
    if (peak == result) {
        fprintf(out, "<span>%.6g %s</span></div>", own, unit);
        fputs("<small>No winner here is faster, so its distance to the limit is unknown.</small>\n",
              out);
        return;
    }
    fprintf(out, "<span>%.1f%% of %.6g %s</span></div>", 100 * own / limit, limit, unit);
    gt_markup_bar(out, own / limit);
    gt_markup(out, "<small>The limit is from $</small>\n", gt_member_text(peak, "problem"));
}

/* The place of the peak in the result's arithmetic, or of the first free one. */
static int place_of(const gt_peaks *peaks, const cJSON *result) {
    int at = 0;
    while (at < GT_COUNT(peaks->by_flops) - 1 && peaks->by_flops[at] &&
           strcmp(math_of(peaks->by_flops[at]), math_of(result)) != 0)
        at++;
    return at;
}

static const cJSON *faster(const cJSON *current, const cJSON *other, const char *rate) {
    return !current || rate_of(other, rate) > rate_of(current, rate) ? other : current;
}

void gt_peaks_add(gt_peaks *peaks, const cJSON *result) {
    const cJSON **by_flops = &peaks->by_flops[place_of(peaks, result)];
    *by_flops = faster(*by_flops, result, "gflops");
    peaks->by_bytes = faster(peaks->by_bytes, result, "gbps");
}

void gt_page_limits(FILE *out, const cJSON *result, const gt_peaks *peaks) {
    if (rate_of(result, "gflops") <= 0 || rate_of(result, "gbps") <= 0) {
        fputs("<p class=\"note\">There is no rate to compare.</p>\n", out);
        return;
    }
    const cJSON *by_flops = faster(result, peaks->by_flops[place_of(peaks, result)], "gflops");
    const cJSON *by_bytes = faster(result, peaks->by_bytes, "gbps");
    char title[64];
    snprintf(title, sizeof title, "Arithmetic in %s", math_of(result));
    write_share(out, title, "gflops", gt_member_is(result, "dtype", "i32") ? "GOP/s" : "GFLOP/s",
                result, by_flops);
    write_share(out, "Memory traffic", "gbps", "GB/s", result, by_bytes);
}
