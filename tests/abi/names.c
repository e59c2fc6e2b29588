/* Prints the names that programs and stored files rely on, as lines of "subject: word word...". */
#include "commands.h"

#include <stdio.h>

static void print_flags(const char *command, const gt_flag *flags) {
    printf("flags of %s:", command);
    for (; flags && flags->name; flags++)
        printf(" --%s%s", flags->name, flags->value ? "=" : "");
    puts("");
}

static void print_field(const gt_op *op, const gt_field *field) {
    printf("field %s.%s:", op->name, field->name);
    if (field->initial != GT_UNSET)
        printf(" default=%" PRId64, field->initial);
    for (int64_t i = field->least; field->choices && i <= field->most; i++) {
        printf(" %" PRId64 "=", i);
        for (const char *c = field->choices[i]; *c; c++)
            *c == '|' ? printf(" %" PRId64 "=", i) : putchar(*c);
    }
    puts("");
}

/* A stored configuration that lacks a parameter relies on its default. */
static void print_variant(const gt_op *op, const gt_variant *variant) {
    printf("variants of %s: %s\n", op->name, variant->name);
    for (int i = 0; i < variant->param_count; i++) {
        const gt_param *param = &variant->params[i];
        printf("parameter %s.%s.%s: default=%d", op->name, variant->name, param->name,
               param->default_value);
        for (int value = 0; value < param->count; value++)
            printf(" %d", param->values[value]);
        puts("");
    }
}

static void print_op(const gt_op *op) {
    printf("shorthands of %s:", op->name);
    for (const gt_shorthand *shorthand = gt_op_shorthands(op); shorthand->name; shorthand++)
        printf(" %s", shorthand->name);
    puts("");
    for (int i = 0; i < op->field_count; i++)
        print_field(op, &op->fields[i]);
    for (int i = 0; i < op->variant_count; i++)
        print_variant(op, op->variants[i]);
}

int main(void) {
    print_flags("every command", gt_common_flags);
    for (const gt_command *const *command = gt_commands; *command; command++)
        print_flags((*command)->name, (*command)->flags);
    for (int i = 0; gt_op_at(i); i++)
        print_op(gt_op_at(i));
    return 0;
}
