/* Each trial's energy against its time, both as multiples of the least, on logarithmic scales. */
#include "page.h"

#include "console.h"

#include <math.h>

enum { WIDTH = 420, HEIGHT = 240, LEFT = 68, RIGHT = 384, TOP = 10, BOTTOM = 200, STEPS = 4 };

/* So that a few poor trials do not squeeze the good ones into a corner. */
#define WIDEST_RATIO 4

typedef struct {
    double least, most;
} range;

typedef struct {
    range time, energy;
} scale;

static void widen(range *axis, double value) {
    *axis = (range){fmin(axis->least, value), fmax(axis->most, value)};
}

static double ratio_of(const range *axis) {
    return fmax(1.05, fmin(WIDEST_RATIO, axis->most / axis->least));
}

static double share_of(const range *axis, double value) {
    return fmax(0, fmin(1, log(value / axis->least) / log(ratio_of(axis))));
}

static void draw_axes(FILE *out, const scale *on) {
    for (int step = 0; step <= STEPS; step++) {
        char text[32];
        double share = (double)step / STEPS;
        int y = BOTTOM - (BOTTOM - TOP) * step / STEPS;
        fprintf(out, "<path d=\"M%d %dH%d\"/><text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>",
                LEFT, y, RIGHT, LEFT - 6, y + 4,
                gt_energy_text(on->energy.least * pow(ratio_of(&on->energy), share), text));
        fprintf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
                LEFT + (RIGHT - LEFT) * step / STEPS, BOTTOM + 18,
                gt_time_text(on->time.least * pow(ratio_of(&on->time), share), text));
    }
}

static void draw_dot(FILE *out, const scale *on, const cJSON *trial) {
    if (gt_trial_energy(trial) > 0)
        fprintf(out, "M%.0f %.0fh0",
                LEFT + (RIGHT - LEFT) * share_of(&on->time, gt_trial_time(trial)),
                BOTTOM - (BOTTOM - TOP) * share_of(&on->energy, gt_trial_energy(trial)));
}

static void write_figures(FILE *out, const char *title, const cJSON *trial) {
    char time[32];
    char energy[32];
    if (gt_trial_energy(trial) > 0)
        gt_markup(out, " $ takes $ and $.", title, gt_time_text(gt_trial_time(trial), time),
                  gt_energy_text(gt_trial_energy(trial), energy));
}

void gt_page_energy(FILE *out, const cJSON *result) {
    const cJSON *trials = gt_member(result, "log");
    scale on = {{INFINITY, 0}, {INFINITY, 0}};
    GT_FOR_EACH (trial, trials)
        if (gt_trial_energy(trial) > 0) {
            widen(&on.time, gt_trial_time(trial));
            widen(&on.energy, gt_trial_energy(trial));
        }
    if (on.energy.most == 0) {
        fputs("<p class=\"note\">No trial's energy was measured.</p>\n", out);
        return;
    }
    fprintf(out, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Time against energy\">\n",
            WIDTH, HEIGHT - 15);
    draw_axes(out, &on);
    fputs("<path class=\"trials\" d=\"", out);
    GT_FOR_EACH (trial, trials)
        draw_dot(out, &on, trial);
    fputs("\"/>\n<path class=\"winner\" d=\"", out);
    draw_dot(out, &on, gt_member(result, "best"));
    fputs("\"/>\n</svg>\n<p class=\"note\">A dot for each trial.", out);
    write_figures(out, "The winner, the large one,", gt_member(result, "best"));
    write_figures(out, "The fastest", gt_member(result, "fastest"));
    fputs("</p>\n", out);
}
