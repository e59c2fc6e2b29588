#include "members.h"

#include "json_checks.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

gt_member_at gt_child(const gt_member_at *object, const char *name) {
    const cJSON *json = cJSON_GetObjectItemCaseSensitive(object->json, name);
    gt_member_at child = {.json = cJSON_IsNull(json) ? NULL : json};
    snprintf(child.path, sizeof child.path, "%s%s%s", object->path, *object->path ? "." : "", name);
    return child;
}

gt_member_at gt_item(const gt_member_at *list, int index) {
    gt_member_at item = {.json = cJSON_GetArrayItem(list->json, index)};
    snprintf(item.path, sizeof item.path, "%s[%d]", list->path, index);
    return item;
}

gt_status gt_need_member(const gt_member_at *at) {
    return at->json ? GT_OK : gt_fail_at(at, " is missing");
}

gt_status gt_need_object(const gt_member_at *at) {
    GT_TRY(gt_need_member(at));
    if (!cJSON_IsObject(at->json))
        return gt_fail_at(at, " must be an object");
    const char *fault = gt_json_check_names(at->json);
    return fault ? gt_fail_at(at, ": %s", fault) : GT_OK;
}

gt_status gt_need_list(const gt_member_at *at, int most, int *count) {
    *count = 0;
    if (at->json && !cJSON_IsArray(at->json))
        return gt_fail_at(at, " must be a list");
    if (cJSON_GetArraySize(at->json) > most)
        return gt_fail_at(at, " has %d items, more than the limit of %d",
                          cJSON_GetArraySize(at->json), most);
    *count = cJSON_GetArraySize(at->json);
    return GT_OK;
}

gt_status gt_read_text_member(const gt_member_at *object, const char *name, const char **text) {
    gt_member_at at = gt_child(object, name);
    if (!at.json)
        return *text ? GT_OK : gt_fail_at(&at, " is missing");
    *text = cJSON_GetStringValue(at.json);
    return *text ? GT_OK : gt_fail_at(&at, " must be a string");
}

gt_status gt_read_choice_member(const gt_member_at *object, const char *name,
                                const char *const *choices, int *index) {
    const char *text = *index < 0 ? NULL : choices[*index];
    GT_TRY(gt_read_text_member(object, name, &text));
    gt_member_at at = gt_child(object, name);
    return gt_read_choice(at.path, text, choices, index);
}

gt_status gt_read_number_member(const gt_member_at *object, const char *name, double *number) {
    gt_member_at at = gt_child(object, name);
    if (at.json)
        *number = cJSON_GetNumberValue(at.json);
    if (!(*number >= 0 && isfinite(*number)))
        return gt_fail_at(&at, " must be a number from 0");
    return GT_OK;
}

static gt_status parse(gt_kernel *kernel, const char *text, int names, gt_expression *expression) {
    static const char *const blocks[] = {"block_size_x", "block_size_y", "block_size_z"};
    const char *known[GT_VARIABLE_COUNT] = {0};
    for (int i = 0; names & GT_PARAM_NAMES && i < kernel->variant.param_count; i++)
        known[i] = kernel->params[i].name;
    if (names & GT_SIZE_NAMES && kernel->dimensions > 0)
        known[GT_PROBLEM_SIZE] = "ProblemSize";
    if (names & GT_BLOCK_NAMES)
        memcpy(known + GT_BLOCK_SIZE, blocks, sizeof blocks);
    if (names & GT_INDEX_NAME)
        known[GT_ELEMENT_INDEX] = "i";
    return gt_expression_parse(expression, text, known, GT_VARIABLE_COUNT, &kernel->arena);
}

gt_status gt_read_formula(gt_kernel *kernel, const gt_member_at *at, int names,
                          gt_formula *formula) {
    formula->member = at->path;
    GT_TRY(gt_keep_text(kernel, &formula->member));
    if (!at->json)
        return GT_OK;
    char *printed = cJSON_IsString(at->json) ? NULL : cJSON_PrintUnformatted(at->json);
    const char *text = printed ? printed : cJSON_GetStringValue(at->json);
    gt_status status = text ? parse(kernel, text, names, &formula->is) : gt_out_of_memory();
    if (status == GT_INVALID)
        status = gt_fail_at(at, " is '%.120s': %s", text, gt_message());
    cJSON_free(printed);
    return status;
}

gt_status gt_read_constant(gt_kernel *kernel, const gt_member_at *at, gt_object *value) {
    gt_formula formula = {0};
    GT_TRY(gt_need_member(at));
    GT_TRY(gt_read_formula(kernel, at, GT_NO_NAMES, &formula));
    const char *failure = gt_evaluate(&formula.is, NULL, &kernel->arena, value);
    return failure ? gt_fail_at(at, " is '%.120s': %s", formula.is.text, failure) : GT_OK;
}

gt_status gt_keep_text(gt_kernel *kernel, const char **text) {
    *text = gt_arena_print(&kernel->arena, "%s", *text);
    return *text ? GT_OK : gt_out_of_memory();
}

bool gt_is_identifier(const char *text) {
    static const char allowed[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return *text > '9' && !text[strspn(text, allowed)];
}
