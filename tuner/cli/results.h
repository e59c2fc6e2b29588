/* Results as JSON reports and as lines for people. */
#ifndef GT_RESULTS_H
#define GT_RESULTS_H

#include "task_report.h"
#include "trials.h"
#include "workload.h"

/* Writes the document to `path` if not NULL, and to standard output with --json. Frees it. A report
 * without a single result replaces no file, and a warning says so. */
gt_status gt_deliver_json(const gt_arguments *arguments, cJSON *document, const char *path);

/* "51.2 TFLOP/s", or a rate of bytes for problems that memory limits. Returns `text`. */
const char *gt_rate_text(const gt_problem *problem, double microseconds, char text[static 32]);

/* Prints a problem, its configuration and any time. `problem` may be NULL. */
void gt_print_choice(const gt_record *record, const char *origin, const gt_problem *problem);

#endif
