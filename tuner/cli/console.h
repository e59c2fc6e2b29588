/* What people see while a command works. It all goes to standard error. */
#ifndef GT_CONSOLE_H
#define GT_CONSOLE_H

#include <stdbool.h>

void gt_console_start(bool quiet);

/* Redraws a bar on a terminal; elsewhere, prints a plain line every few seconds. */
void gt_progress(double fraction, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Takes the bar off the screen, before other output. */
void gt_progress_end(void);

/* Shown even with --quiet. */
void gt_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Writes a time with a fitting unit, as "2.61 ms", and returns it. */
const char *gt_time_text(double microseconds, char text[static 32]);
const char *gt_energy_text(double microjoules, char text[static 32]);

#endif
