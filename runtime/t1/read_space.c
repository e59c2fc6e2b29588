/* A T1 file's ConfigurationSpace: the parameters, their values and the conditions. */
#include "members.h"

#include "param_text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INT, UINT, FLOAT, BOOL, STRING, ANY };
static const char *const types[] = {"int", "uint", "float", "bool", "string", NULL};

enum { LONGEST_NAME = 63, LONGEST_STRING = 200 };

/* A value becomes the rest of a #define's line. */
static bool stays_on_its_line(const char *text) {
    for (const char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\\')
            return false;
    return !strstr(text, "/*") && strlen(text) <= LONGEST_STRING;
}

static gt_status fit_to_type(const gt_member_at *at, int type, gt_object *value) {
    if (value->kind == GT_IS_TEXT && !stays_on_its_line(value->text))
        return gt_fail_at(at, " holds a string that is over %d characters, or not one plain line",
                          LONGEST_STRING);
    if (value->kind == GT_IS_TEXT && type < STRING)
        return gt_fail_at(at, " holds the string '%s', but the Type is %s", value->text,
                          types[type]);
    if (type == UINT && gt_object_number(*value) < 0)
        return gt_fail_at(at, " holds %g, but the Type is uint", gt_object_number(*value));
    if (type == FLOAT)
        *value = gt_real(gt_object_number(*value));
    if (type == BOOL)
        *value = gt_truth(gt_object_is_true(*value));
    return GT_OK;
}

static int rising(const void *a, const void *b) {
    double first = gt_object_number(*(const gt_object *)a);
    double second = gt_object_number(*(const gt_object *)b);
    return (first > second) - (first < second);
}

static int place_of(gt_object list, gt_object value) {
    for (int i = 0; i < list.count; i++)
        if (gt_object_equal(list.items[i], value))
            return i;
    return -1;
}

/* Without repeats, and numbers rising. `first` is the first as written. */
static gt_status read_values(gt_kernel *kernel, const gt_member_at *at, int type, gt_object *list,
                             gt_object *first) {
    gt_object given;
    GT_TRY(gt_read_constant(kernel, at, &given));
    if (given.kind != GT_IS_LIST || given.count == 0)
        return gt_fail_at(at, " must give a list of at least one value, as in \"[1, 2, 4]\"");
    gt_object *values = gt_arena_allocate(&kernel->arena, GT_MAX_VALUES * sizeof *values);
    if (!values)
        return gt_out_of_memory();
    bool are_numbers = true;
    *list = gt_list(values, 0);
    for (int i = 0; i < given.count; i++) {
        gt_object value = given.items[i];
        GT_TRY(fit_to_type(at, type, &value));
        if (place_of(*list, value) >= 0)
            continue;
        if (list->count == GT_MAX_VALUES)
            return gt_fail_at(at, " has %d values, more than the limit of %d", given.count,
                              GT_MAX_VALUES);
        values[list->count++] = value;
        are_numbers &= gt_object_is_number(value);
    }
    *first = values[0];
    if (are_numbers)
        qsort(values, list->count, sizeof *values, rising);
    return GT_OK;
}

static gt_status spell(gt_kernel *kernel, gt_object value, gt_spelling *spelling) {
    char word[GT_PARAM_WORD_SIZE];
    cJSON *json = value.kind == GT_IS_TEXT   ? cJSON_CreateString(value.text)
                  : value.kind == GT_IS_BOOL ? cJSON_CreateBool(value.whole != 0)
                                             : cJSON_CreateNumber(gt_object_number(value));
    bool spelled = gt_param_word(json, word);
    cJSON_Delete(json);
    gt_arena *arena = &kernel->arena;
    spelling->word = spelled ? gt_arena_print(arena, "%s", word) : NULL;
    if (value.kind == GT_IS_TEXT)
        spelling->macro = value.text;
    else if (value.kind != GT_IS_FLOAT)
        spelling->macro = gt_arena_print(arena, "%" PRId64, value.whole);
    else if (spelled)
        spelling->macro = gt_arena_print(arena, "%s%s", word, strpbrk(word, ".e") ? "" : ".0");
    return spelling->word && spelling->macro ? GT_OK : gt_out_of_memory();
}

/* Small whole numbers are a parameter's values themselves. Anything else is spelled. */
static gt_status list_values(gt_kernel *kernel, gt_object list, gt_param *param) {
    bool is_plain = true;
    for (int i = 0; i < list.count; i++)
        is_plain &= list.items[i].kind == GT_IS_INT && list.items[i].whole >= -INT32_MAX &&
                    list.items[i].whole <= INT32_MAX;
    param->count = list.count;
    for (int i = 0; i < list.count; i++)
        param->values[i] = is_plain ? (int)list.items[i].whole : i;
    if (is_plain)
        return GT_OK;
    gt_spelling *spellings = gt_arena_allocate(&kernel->arena, list.count * sizeof *spellings);
    if (!(param->spellings = spellings))
        return gt_out_of_memory();
    for (int i = 0; i < list.count; i++)
        GT_TRY(spell(kernel, list.items[i], &spellings[i]));
    return GT_OK;
}

/* It is the value itself, or an expression in a string. A list of one is met too. One that is not
 * among the values, as after these were narrowed, counts as none. */
static gt_status read_default(gt_kernel *kernel, const gt_member_at *at, gt_object list,
                              int *place) {
    gt_object value = {GT_IS_TEXT, .text = cJSON_GetStringValue(at->json)};
    *place = value.text ? place_of(list, value) : -1;
    if (!at->json || *place >= 0 || (value.text && list.items[0].kind == GT_IS_TEXT))
        return GT_OK;
    GT_TRY(gt_read_constant(kernel, at, &value));
    *place = place_of(list, value.kind == GT_IS_LIST && value.count == 1 ? *value.items : value);
    return GT_OK;
}

static gt_status read_name(gt_kernel *kernel, const gt_member_at *at, gt_param *param) {
    GT_TRY(gt_read_text_member(at, "Name", &param->name));
    if (!gt_is_identifier(param->name) || strlen(param->name) > LONGEST_NAME)
        return gt_fail_at(at, ".Name is '%.80s', but must be a macro's, of up to %d characters",
                          param->name, LONGEST_NAME);
    for (const gt_param *other = kernel->params; other < param; other++)
        if (!strcmp(other->name, param->name))
            return gt_fail_at(at, ".Name is '%s', as is an earlier parameter's", param->name);
    return gt_keep_text(kernel, &param->name);
}

static gt_status read_parameter(gt_kernel *kernel, const gt_member_at *at, int index) {
    gt_param *param = &kernel->params[index];
    gt_object *list = &kernel->values[index];
    gt_member_at values = gt_child(at, "Values");
    gt_member_at preferred = gt_child(at, "Default");
    gt_object first;
    int type = gt_child(at, "Type").json ? -1 : ANY;
    int place;
    GT_TRY(gt_need_object(at));
    GT_TRY(read_name(kernel, at, param));
    if (type != ANY)
        GT_TRY(gt_read_choice_member(at, "Type", types, &type));
    GT_TRY(read_values(kernel, &values, type, list, &first));
    GT_TRY(list_values(kernel, *list, param));
    GT_TRY(read_default(kernel, &preferred, *list, &place));
    kernel->has_default &= place >= 0 || list->count == 1;
    param->default_value = param->values[place >= 0 ? place : place_of(*list, first)];
    return GT_OK;
}

static gt_range range_of_list(gt_object list) {
    gt_range all = gt_range_between(list.items[0], list.items[list.count - 1]);
    for (int i = 0; i < list.count; i++) {
        gt_range one = gt_range_between(list.items[i], list.items[i]);
        if (isinf(one.most))
            return one;
        all.is_whole &= one.is_whole;
    }
    return all;
}

static size_t longest_text(const gt_param *param) {
    size_t longest = 0;
    for (int i = 0; i < param->count; i++) {
        int digits = snprintf(NULL, 0, "%d", param->values[i]);
        longest = gt_max((int64_t)longest,
                         param->spellings ? (int)strlen(param->spellings[i].word) : digits);
    }
    return strlen(param->name) + longest + 2;
}

static gt_status read_parameters(gt_kernel *kernel, const gt_member_at *list) {
    int count;
    size_t length = 0;
    GT_TRY(gt_need_member(list));
    GT_TRY(gt_need_list(list, GT_MAX_PARAMS, &count));
    kernel->has_default = true;
    for (int i = 0; i < count; i++) {
        gt_member_at item = gt_item(list, i);
        GT_TRY(read_parameter(kernel, &item, i));
        kernel->ranges[i] = range_of_list(kernel->values[i]);
        length += longest_text(&kernel->params[i]);
    }
    kernel->variant.param_count = count;
    if (length >= GT_PARAMS_SIZE)
        return gt_fail_at(list, ": the names and values take more than the limit of %d characters",
                          GT_PARAMS_SIZE - 1);
    return GT_OK;
}

/* Its Parameters are not needed, and in real files not always right. */
static gt_status read_condition(gt_kernel *kernel, const gt_member_at *at, int index) {
    gt_formula *condition = &kernel->conditions[index];
    gt_member_at expression = cJSON_IsString(at->json) ? *at : gt_child(at, "Expression");
    GT_TRY(gt_need_member(&expression));
    GT_TRY(gt_read_formula(kernel, &expression, GT_SIZE_NAMES | GT_PARAM_NAMES, condition));
    kernel->reads[index] = (uint32_t)condition->is.uses;
    kernel->refusals[index] = gt_arena_print(&kernel->arena, "%s does not hold", condition->member);
    return kernel->refusals[index] ? GT_OK : gt_out_of_memory();
}

gt_status gt_read_space(gt_kernel *kernel, const gt_member_at *space) {
    gt_member_at parameters = gt_child(space, "TuningParameters");
    gt_member_at conditions = gt_child(space, "Conditions");
    GT_TRY(gt_need_object(space));
    GT_TRY(read_parameters(kernel, &parameters));
    GT_TRY(gt_need_list(&conditions, GT_MAX_CONDITIONS, &kernel->condition_count));
    for (int i = 0; i < kernel->condition_count; i++) {
        gt_member_at item = gt_item(&conditions, i);
        GT_TRY(read_condition(kernel, &item, i));
    }
    return GT_OK;
}
