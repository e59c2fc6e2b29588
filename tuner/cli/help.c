/* --help, made from the tables of commands, flags and ops. */
#include "help.h"

#include <stdio.h>
#include <string.h>

static void visit_flag(gt_flag_visitor visit, const char *name, const char *value,
                       const char *help) {
    char spelled[32];
    snprintf(spelled, sizeof spelled, "%s", name);
    for (char *c = spelled; *c; c++)
        if (*c == '_')
            *c = '-';
    visit(&(gt_flag){spelled, value, help});
}

void gt_visit_flags(const gt_flag *flags, gt_flag_visitor visit) {
    for (; flags && flags->name; flags++)
        visit_flag(visit, flags->name, flags->value, flags->help);
}

void gt_visit_command_flags(const gt_command *command, gt_flag_visitor visit) {
    if (command->takes_problem) {
        char ops[64] = "";
        for (int i = 0; gt_op_at(i); i++)
            gt_append(ops, sizeof ops, "%s%s", i ? "|" : "", gt_op_at(i)->name);
        visit_flag(visit, "op", ops, "what to compute");
    }
    gt_visit_flags(command->flags, visit);
}

static void visit_field(const gt_field *field, gt_flag_visitor visit) {
    char value[64] = "";
    char name[32];
    for (int64_t i = field->least; field->choices && i <= field->most; i++)
        gt_append(value, sizeof value, "%s%s", *value ? "|" : "",
                  gt_main_spelling(field->choices[i], name));
    visit_flag(visit, field->name,
               gt_field_is_switch(field) ? NULL
               : *value                  ? value
                                         : "N",
               field->help);
}

static bool has_shorthand(const gt_op *op, const char *name) {
    for (const gt_shorthand *shorthand = gt_op_shorthands(op); shorthand->name; shorthand++)
        if (!strcmp(shorthand->name, name))
            return true;
    return false;
}

void gt_visit_op_flags(const gt_op *op, gt_flag_visitor visit) {
    for (const gt_shorthand *shorthand = gt_op_shorthands(op); shorthand->name; shorthand++)
        visit_flag(visit, shorthand->name, "VALUE", shorthand->help);
    for (int i = 0; i < op->field_count; i++)
        if (op->fields[i].kind != GT_RESULT && !has_shorthand(op, op->fields[i].name))
            visit_field(&op->fields[i], visit);
}

static void print_flag(const gt_flag *flag) {
    char left[96] = "";
    gt_append(left, sizeof left, "%s--%s %s", strcmp(flag->name, "output") ? "" : "-o, ",
              flag->name, flag->value ? flag->value : "");
    printf("  %-26s %s\n", left, flag->help);
}

static void print_op(const gt_op *op) {
    printf("\nWith --op %s (variants:", op->name);
    for (int i = 0; i < op->variant_count; i++)
        printf(" %s", op->variants[i]->name);
    printf("):\n");
    gt_visit_op_flags(op, print_flag);
}

void gt_print_help(const gt_arguments *arguments, const gt_command *const *commands) {
    const gt_command *command = arguments->command;
    const char *op_name = gt_flag_value(arguments, "op");
    if (arguments->command_named) {
        printf("Usage: gputune %s %s\n\n%s\n", command->name, command->usage, command->summary);
    } else {
        printf("Usage: gputune [COMMAND] [FLAGS]\n\n" GT_PURPOSE "\n\n"
               "Commands (each has its own --help):\n");
        for (; *commands; commands++)
            printf("  %-12s %s\n", (*commands)->name, (*commands)->summary);
    }
    printf("\nExamples:\n%s\nFlags:\n", command->examples);
    gt_visit_command_flags(command, print_flag);
    gt_visit_flags(gt_common_flags, print_flag);
    for (int i = 0; command->takes_problem && gt_op_at(i); i++)
        if (!op_name || !strcmp(op_name, gt_op_at(i)->name))
            print_op(gt_op_at(i));
}
