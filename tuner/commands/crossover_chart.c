#include "crossover.h"

#include "markup.h"
#include "output_file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 720, HEIGHT = 420, LEFT = 64, RIGHT = 690, TOP = 72, BOTTOM = 366 };

static const struct {
    const char *name, *colour, *dashes;
} lines[GT_METHOD_COUNT] = {
    [GT_ON_HOST] = {"host", "#d55e00", "none"},
    [GT_ON_DEVICE] = {"device, with transfers", "#0072b2", "none"},
    [GT_UNPINNED] = {"without pinned memory", "#56b4e9", "6 4"},
    [GT_KERNEL_ALONE] = {"kernel alone", "#009e73", "2 4"},
};

typedef struct {
    FILE *out;
    const gt_crossover_row *rows;
    int count;
    int lowest, highest; /* powers of ten of microseconds */
} chart;

static double x_of(const chart *on, int row) {
    return LEFT + (RIGHT - LEFT) * (row + 0.5) / on->count;
}

static double y_of(const chart *on, double power) {
    return BOTTOM - (BOTTOM - TOP) * (power - on->lowest) / (on->highest - on->lowest);
}

static void draw_text(const chart *on, double x, double y, const char *anchor, const char *text) {
    fprintf(on->out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
    gt_markup(on->out, "$</text>\n", text);
}

static void draw_axes(chart *on) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    on->lowest = 9;
    on->highest = -3;
    for (int row = 0; row < on->count; row++) {
        for (int method = 0; method < GT_METHOD_COUNT; method++)
            if (on->rows[row].microseconds[method] > 0) {
                int power = (int)floor(log10(on->rows[row].microseconds[method]));
                on->lowest = (int)gt_max(-3, gt_min(on->lowest, power));
                on->highest = (int)gt_max(on->highest, power + 1);
            }
        draw_text(on, x_of(on, row), BOTTOM + 20, "middle", on->rows[row].size);
    }
    for (int power = on->lowest; power <= on->highest; power++) {
        int unit = (int)gt_min(3, (power + 3) / 3);
        char label[32];
        snprintf(label, sizeof label, "%.0f %s", pow(10, power + 3 - 3 * unit), units[unit]);
        fprintf(on->out, "<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/>\n", LEFT, y_of(on, power),
                RIGHT);
        draw_text(on, LEFT - 8, y_of(on, power) + 4, "end", label);
    }
    draw_text(on, (LEFT + RIGHT) / 2.0, BOTTOM + 42, "middle", "size");
}

static void draw_line(const chart *on, int method, int legend_x) {
    fprintf(on->out,
            "<path fill=\"none\" stroke=\"%s\" stroke-width=\"2\" stroke-dasharray=\"%s\" "
            "d=\"M%d 48h24",
            lines[method].colour, lines[method].dashes, legend_x);
    for (int row = 0; row < on->count; row++)
        fprintf(on->out, "%c%.1f %.1f", row ? 'L' : 'M', x_of(on, row),
                y_of(on, log10(on->rows[row].microseconds[method])));
    fputs("\"/>\n", on->out);
    for (int row = 0; row < on->count; row++)
        fprintf(on->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\"/>\n", x_of(on, row),
                y_of(on, log10(on->rows[row].microseconds[method])), lines[method].colour);
    draw_text(on, legend_x + 30, 52, "start", lines[method].name);
}

gt_status gt_crossover_chart(const char *path, const char *title, const gt_crossover_row *rows,
                             int count, int break_even) {
    static const int legend_x[GT_METHOD_COUNT] = {LEFT, 150, 450, 330};
    char *text = NULL;
    size_t size = 0;
    chart on = {.out = open_memstream(&text, &size), .rows = rows, .count = count};
    if (!on.out)
        return gt_out_of_memory();
    fprintf(on.out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" width=\"%d\" "
            "font-family=\"sans-serif\" font-size=\"12\">\n"
            "<rect width=\"%d\" height=\"%d\" fill=\"white\"/>\n<g font-size=\"14\">",
            WIDTH, HEIGHT, WIDTH, WIDTH, HEIGHT);
    draw_text(&on, LEFT, 24, "start", title);
    fputs("</g>\n", on.out);
    draw_axes(&on);
    if (break_even >= 0) {
        fprintf(on.out, "<path d=\"M%.1f %dV%d\" stroke=\"#888\"/>\n", x_of(&on, break_even), TOP,
                BOTTOM);
        draw_text(&on, x_of(&on, break_even), TOP - 4, "middle", "break-even");
    }
    for (int method = 0; method < GT_METHOD_COUNT; method++)
        if (rows[0].microseconds[method] > 0)
            draw_line(&on, method, legend_x[method]);
    fputs("</svg>\n", on.out);
    gt_status status =
        fclose(on.out) == 0 ? gt_output_write(path, text, size, "", 0) : gt_out_of_memory();
    free(text);
    return status;
}
