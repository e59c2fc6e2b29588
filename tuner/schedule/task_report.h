/* Problems and their results as members of a JSON report. */
#ifndef GT_TASK_REPORT_H
#define GT_TASK_REPORT_H

#include "reference.h"
#include "report.h"
#include "tasks.h"

/* Adds a member for each field of the resolved problem. */
void gt_add_fields(cJSON *object, const gt_problem *problem, bool with_strides);

/* Adds a result with its problem's named fields and rates. `problem` may be NULL. */
cJSON *gt_add_result(cJSON *report, gt_report_result result, const gt_problem *problem);

/* The same, with the count of a task that came from a file. */
cJSON *gt_add_task_result(cJSON *report, gt_report_result result, const gt_task *task);

/* Says what a user's kernel was compared with. For a built-in op it adds nothing. */
void gt_add_verification(cJSON *result, const gt_reference *reference);

#endif
