/* Results as JSON reports and as lines for people. */
#ifndef GT_RESULTS_H
#define GT_RESULTS_H

#include "report.h"
#include "workload.h"

/* A record of a configuration on a device, with the text that it points to. Not to be copied. */
typedef struct {
    gt_record record;
    char key[GT_KEY_SIZE];
    char params[GT_PARAMS_SIZE];
    char source[17];
} gt_entry;

/* With a NULL configuration it names only the device and the problem. */
void gt_entry_init(gt_entry *entry, const gt_device *device, const gt_problem *problem,
                   const gt_config *config);

/* Whether the record names a configuration of this build, and was measured with today's kernel
 * source and, given a device, with its driver and compiler. */
bool gt_record_is_current(const gt_record *record, const gt_device *device);

/* The resolved problem that a record's key names; false if this build cannot read it. */
bool gt_record_problem(const gt_record *record, gt_problem *problem);

/* Adds a member for each field of the resolved problem. */
void gt_add_fields(cJSON *object, const gt_problem *problem, bool with_strides);

/* Adds a result with its problem's named fields and rates. `problem` may be NULL. */
cJSON *gt_add_result(cJSON *report, gt_report_result result, const gt_problem *problem);

/* The same, with the count of a task that came from a file. */
void gt_add_task_result(cJSON *report, gt_report_result result, const gt_task *task);

/* Refuses a --report or --output that cannot be written, or that is the database itself. */
gt_status gt_check_report_path(const char *path, const gt_paths *paths);

/* Writes the document to `path` if not NULL, and to standard output with --json. Frees it. */
gt_status gt_deliver_json(const gt_arguments *arguments, cJSON *document, const char *path);

/* "51.2 TFLOP/s", or a rate of bytes for problems that memory limits. Returns `text`. */
const char *gt_rate_text(const gt_problem *problem, double microseconds, char text[static 32]);

/* Prints a problem, its configuration and any time. `problem` may be NULL. */
void gt_print_choice(const gt_record *record, const char *origin, const gt_problem *problem);

#endif
