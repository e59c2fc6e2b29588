/* What ops there are, and what their problems are made of. */
#include "api.h"

#include <string.h>

static int count_ops(void) {
    int count = 0;
    while (gt_op_at(count))
        count++;
    return count;
}

gputune_status gputune_op_count(int *count) {
    API_REQUIRE(count);
    *count = count_ops();
    return GPUTUNE_OK;
}

gputune_status gputune_op_name(int op, const char **name) {
    API_REQUIRE(name);
    API_TRY(gt_api_check_index("op", op, count_ops()));
    *name = gt_op_at(op)->name;
    return GPUTUNE_OK;
}

gputune_status gputune_op_get(const char *op, const char *name, int64_t *value) {
    API_REQUIRE(op);
    API_REQUIRE(name);
    API_REQUIRE(value);
    const gt_op *found;
    API_TRY(gt_op_find(op, &found));
    const gt_setting values[] = {{"fields", found->field_count},
                                 {"scalars", found->scalar_count},
                                 {"variants", found->variant_count}};
    return gt_api_find_value("an op", values, GT_COUNT(values), name, value);
}

gputune_status gputune_variant_name(const char *op, int variant, const char **name) {
    API_REQUIRE(op);
    API_REQUIRE(name);
    const gt_op *found;
    API_TRY(gt_op_find(op, &found));
    API_TRY(gt_api_check_index("variant", variant, found->variant_count));
    *name = found->variants[variant]->name;
    return GPUTUNE_OK;
}

static gt_status find_field(const char *op, int index, const gt_field **field) {
    const gt_op *found;
    GT_TRY(gt_op_find(op, &found));
    GT_TRY(gt_api_check_index("field", index, found->field_count));
    *field = &found->fields[index];
    return GT_OK;
}

static const char *kind_of(const gt_field *field) {
    return field->kind == GT_RESULT    ? "result"
           : field->kind == GT_STRIDE  ? "stride"
           : field->kind == GT_SIZE    ? "size"
           : field->choices            ? "choice"
           : gt_field_is_switch(field) ? "switch"
                                       : "number";
}

gputune_status gputune_field_text(const char *op, int field, const char *name, const char **text) {
    API_REQUIRE(op);
    API_REQUIRE(name);
    API_REQUIRE(text);
    const gt_field *found;
    API_TRY(find_field(op, field, &found));
    *text = !strcmp(name, "name")   ? found->name
            : !strcmp(name, "help") ? (found->help ? found->help : "")
            : !strcmp(name, "kind") ? kind_of(found)
                                    : NULL;
    return *text ? GPUTUNE_OK : API_FAIL(GT_INVALID, "a field has no text '%s'", name);
}

gputune_status gputune_field_get(const char *op, int field, const char *name, int64_t *value) {
    API_REQUIRE(op);
    API_REQUIRE(name);
    API_REQUIRE(value);
    const gt_field *found;
    API_TRY(find_field(op, field, &found));
    bool has_default = found->initial != GT_UNSET && found->kind != GT_RESULT;
    const gt_setting values[] = {
        {"least", found->least},
        {"most", found->most},
        {"required", !has_default && gt_field_is_in_key(found)},
        {"has_default", has_default},
        {"default", has_default ? found->initial : 0},
    };
    return gt_api_find_value("a field", values, GT_COUNT(values), name, value);
}

gputune_status gputune_field_choice(const char *op, int field, int64_t value, char *text,
                                    int64_t size) {
    API_REQUIRE(op);
    API_REQUIRE(text);
    const gt_field *found;
    API_TRY(find_field(op, field, &found));
    if (!found->choices || value < found->least || value > found->most)
        return API_FAIL(GT_INVALID, "%s has no choice %" PRId64, found->name, value);
    char spelling[32];
    return gt_api_copy_text(gt_main_spelling(found->choices[value], spelling), text, size);
}
