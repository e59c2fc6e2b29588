/* Each trial's time, and the best so far, on a logarithmic scale. */
#include "page.h"

#include "console.h"

#include <math.h>

enum { WIDTH = 420, HEIGHT = 240, LEFT = 68, RIGHT = 404, TOP = 10, BOTTOM = 200, STEPS = 4 };

typedef struct {
    int trials;
    double lowest, highest; /* logarithms of microseconds */
} scale;

static double measured_time(const cJSON *trial) {
    return gt_trial_is_estimate(trial) ? 0 : gt_trial_time(trial);
}

static double x_of(const scale *on, int trial) {
    return LEFT + (RIGHT - LEFT) * (double)trial / on->trials;
}

static double y_of(const scale *on, double time) {
    return BOTTOM - (BOTTOM - TOP) * fmin(1, (log(time) - on->lowest) / (on->highest - on->lowest));
}

static void draw_axes(FILE *out, const scale *on) {
    for (int step = 0; step <= STEPS; step++) {
        char text[32];
        int y = BOTTOM - (BOTTOM - TOP) * step / STEPS;
        gt_time_text(exp(on->lowest + (on->highest - on->lowest) * step / STEPS), text);
        fprintf(out, "<path d=\"M%d %dH%d\"/><text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>",
                LEFT, y, RIGHT, LEFT - 6, y + 4, text);
    }
    int every = (int)gt_ceil_div(on->trials, STEPS + 1);
    every = (int)gt_round_up(every, every > 20 ? 25 : every > 2 ? 5 : 1);
    for (int trial = 0; trial <= on->trials; trial += every)
        fprintf(out, "<text x=\"%.0f\" y=\"%d\" text-anchor=\"middle\">%d</text>", x_of(on, trial),
                BOTTOM + 18, trial);
    fprintf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">trials</text>\n",
            (LEFT + RIGHT) / 2, BOTTOM + 35);
}

/* A dot for each trial, or else a step for each that beats all before it. */
static void draw_trials(FILE *out, const scale *on, const cJSON *trials, bool as_steps) {
    double best = INFINITY;
    int number = 0;
    fprintf(out, "<path class=\"%s\" d=\"", as_steps ? "best" : "trials");
    GT_FOR_EACH (trial, trials) {
        double time = measured_time(trial);
        double x = x_of(on, ++number);
        if (time == 0 || (as_steps && time >= best))
            continue;
        if (as_steps && isfinite(best))
            fprintf(out, "H%.0fV%.0f", x, y_of(on, time));
        else
            fprintf(out, "M%.0f %.0fh0", x, y_of(on, time));
        best = time;
    }
    if (as_steps)
        fprintf(out, "H%d", RIGHT);
    fputs("\"/>\n", out);
}

void gt_page_progress(FILE *out, const cJSON *result) {
    const cJSON *trials = gt_member(result, "log");
    double first = 0;
    double best = INFINITY;
    int best_at = 0;
    int count = 0;
    GT_FOR_EACH (trial, trials) {
        double time = measured_time(trial);
        count++;
        first = first > 0 ? first : time;
        if (time > 0 && time < best) {
            best = time;
            best_at = count;
        }
    }
    if (best_at == 0) {
        fputs("<p class=\"note\">No trial was timed.</p>\n", out);
        return;
    }
    /* The slowest trials would flatten the line, so they stay at the top edge. */
    scale on = {count, log(best), fmax(log(first), log(best) + log(3))};
    fprintf(out,
            "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Best time against trials\">\n",
            WIDTH, HEIGHT);
    draw_axes(out, &on);
    draw_trials(out, &on, trials, false);
    draw_trials(out, &on, trials, true);
    fprintf(out,
            "</svg>\n<p class=\"note\">The fastest was trial %d of %d. Dots on the top edge are "
            "that slow or slower.</p>\n",
            best_at, count);
}
