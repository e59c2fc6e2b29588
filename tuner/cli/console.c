#include "console.h"

#include "os.h"
#include "reading.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20 };

static struct {
    bool quiet, terminal, coloured;
    int drawn; /* the width of the bar now on the screen */
    double shown_at;
} console;

void gt_console_start(bool quiet) {
    const char *term = gt_getenv("TERM");
    console.quiet = quiet;
    console.terminal = isatty(STDERR_FILENO) && !(term && !strcmp(term, "dumb"));
    console.coloured = !gt_getenv("NO_COLOR");
}

static void draw_bar(double fraction, const char *text) {
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    int width = (window.ws_col > BAR_WIDTH + 12 ? window.ws_col : 80) - 1;
    int room = width - BAR_WIDTH - 8;
    int filled = (int)(fraction * BAR_WIDTH);
    fprintf(stderr, "\r[%s%.*s%s%*s] %3.0f%% %-*.*s", console.coloured ? "\033[32m" : "", filled,
            "####################", console.coloured ? "\033[0m" : "", BAR_WIDTH - filled, "",
            100 * fraction, room, room, text);
    console.drawn = width;
}

void gt_progress(double fraction, const char *format, ...) {
    double now = gt_now();
    if (console.quiet || now - console.shown_at < (console.terminal ? 0.1 : 5))
        return;
    console.shown_at = now;
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fraction = fmin(1, fmax(0, fraction));
    if (console.terminal)
        draw_bar(fraction, text);
    else
        fprintf(stderr, "%3.0f%% %s\n", 100 * fraction, text);
}

void gt_progress_end(void) {
    if (console.drawn)
        fprintf(stderr, "\r%*s\r", console.drawn, "");
    console.drawn = 0;
}

void gt_warn(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    gt_repair_string(text); /* it may quote a file in any encoding */
    gt_progress_end();
    fprintf(stderr, "gputune: %s\n", text);
}

static const char *scaled_text(double micro, char unit, char text[static 32]) {
    const char *prefix = micro >= 1e6 ? "" : micro >= 1e3 ? "m" : "u";
    double value = micro / (micro >= 1e6 ? 1e6 : micro >= 1e3 ? 1e3 : 1);
    snprintf(text, 32, "%.*f %s%c", value >= 100 ? 1 : value >= 10 ? 2 : 3, value, prefix, unit);
    return text;
}

const char *gt_time_text(double microseconds, char text[static 32]) {
    return scaled_text(microseconds, 's', text);
}

const char *gt_energy_text(double microjoules, char text[static 32]) {
    return scaled_text(microjoules, 'J', text);
}
