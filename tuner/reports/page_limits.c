/* A device's limits, as far as the report shows them: the best rates of any of its winners. */
#include "page.h"

#include <string.h>

static double rate_of(const cJSON *result, const char *rate) {
    return gt_member_number(gt_member(result, "best"), rate);
}

static const char *math_of(const cJSON *result) {
    bool is_strict = !gt_member(result, "math") || gt_member_is(result, "math", "strict");
    return gt_member_text(result, is_strict ? "dtype" : "math");
}

static void write_share(FILE *out, const char *title, const char *rate, const char *unit,
                        const cJSON *result, const cJSON *leader) {
    double own = rate_of(result, rate);
    double limit = rate_of(leader, rate);
    gt_markup(out, "<div class=\"line\"><span>$</span>", title);
    if (leader == result) {
        fprintf(out, "<span>%.6g %s</span></div>", own, unit);
        fputs("<small>No winner here is faster, so its distance to the limit is unknown.</small>\n",
              out);
        return;
    }
    fprintf(out, "<span>%.1f%% of %.6g %s</span></div>", 100 * own / limit, limit, unit);
    gt_markup_bar(out, own / limit);
    gt_markup(out, "<small>The limit is from $</small>\n", gt_member_text(leader, "problem"));
}

void gt_page_limits(FILE *out, const cJSON *result, const cJSON *first, const cJSON *end) {
    if (rate_of(result, "gflops") <= 0 || rate_of(result, "gbps") <= 0) {
        fputs("<p class=\"note\">There is no rate to compare.</p>\n", out);
        return;
    }
    const cJSON *by_flops = result;
    const cJSON *by_bytes = result;
    for (const cJSON *other = first; other != end; other = other->next) {
        if (rate_of(other, "gflops") > rate_of(by_flops, "gflops") &&
            !strcmp(math_of(other), math_of(result)))
            by_flops = other;
        if (rate_of(other, "gbps") > rate_of(by_bytes, "gbps"))
            by_bytes = other;
    }
    char title[64];
    snprintf(title, sizeof title, "Arithmetic in %s", math_of(result));
    write_share(out, title, "gflops", gt_member_is(result, "dtype", "i32") ? "GOP/s" : "GFLOP/s",
                result, by_flops);
    write_share(out, "Memory traffic", "gbps", "GB/s", result, by_bytes);
}
