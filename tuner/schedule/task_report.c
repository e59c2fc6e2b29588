#include "task_report.h"

void gt_add_fields(cJSON *object, const gt_problem *problem, bool with_strides) {
    for (int i = 0; i < problem->op->field_count; i++) {
        const gt_field *field = &problem->op->fields[i];
        char text[32];
        gt_field_text(problem, i, text);
        if (field->kind == GT_REQUEST || (field->kind == GT_STRIDE && !with_strides))
            continue;
        if (field->choices)
            cJSON_AddStringToObject(object, field->name, text);
        else if (gt_field_is_switch(field))
            cJSON_AddBoolToObject(object, field->name, problem->field[i] != 0);
        else
            cJSON_AddNumberToObject(object, field->name, (double)problem->field[i]);
    }
}

cJSON *gt_add_result(cJSON *report, gt_report_result result, const gt_problem *problem) {
    if (!problem)
        return gt_report_add(report, &result);
    result.flops = problem->flops;
    result.bytes = problem->bytes;
    cJSON *object = gt_report_add(report, &result);
    gt_add_fields(object, problem, false);
    return object;
}

void gt_add_task_result(cJSON *report, gt_report_result result, const gt_task *task) {
    gt_problem problem = gt_task_problem(task);
    cJSON *object = gt_add_result(report, result, &problem);
    if (task->line > 0)
        cJSON_AddNumberToObject(object, "count", (double)task->count);
}
