#include "task_report.h"

#include "param_text.h"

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

cJSON *gt_add_task_result(cJSON *report, gt_report_result result, const gt_task *task) {
    gt_problem problem = gt_task_problem(task);
    cJSON *object = gt_add_result(report, result, &problem);
    if (task->line > 0)
        cJSON_AddNumberToObject(object, "count", (double)task->count);
    return object;
}

void gt_add_verification(cJSON *result, const gt_reference *reference) {
    static const char *const kinds[] = {
        [GT_BY_FILE] = "file", [GT_BY_DEFAULT] = "default", [GT_BY_AGREEMENT] = "agreement"};
    if (reference->kind == GT_NO_REFERENCE)
        return;
    char params[GT_PARAMS_SIZE];
    gt_config_text(&reference->pilot, params);
    cJSON *object = cJSON_AddObjectToObject(result, "verification");
    cJSON_AddStringToObject(object, "reference", kinds[reference->kind]);
    if (reference->kind != GT_BY_FILE)
        gt_add_params(object, params);
    if (reference->kind == GT_BY_AGREEMENT) {
        cJSON_AddNumberToObject(object, "agreed", reference->agreed);
        cJSON_AddNumberToObject(object, "compared", reference->compared);
    }
    cJSON_AddNumberToObject(object, "largest_difference", reference->findings.difference);
    cJSON_AddNumberToObject(object, "tolerance", reference->findings.tolerance);
    cJSON_AddNumberToObject(object, "left_alone", (double)reference->findings.left_alone);
    cJSON_AddStringToObject(object, "note", reference->note);
}
