/* --help, made from the tables of commands, flags and ops. */
#include "arguments.h"

#include <stdio.h>
#include <string.h>

static void print_flag(const char *name, const char *value, const char *help) {
    char left[96] = "";
    gt_append(left, sizeof left, "%s--%s %s", strcmp(name, "output") ? "" : "-o, ", name,
              value ? value : "");
    for (char *c = left; *c; c++)
        if (*c == '_')
            *c = '-';
    printf("  %-26s %s\n", left, help);
}

static void print_flags(const gt_flag *flags) {
    for (; flags && flags->name; flags++)
        print_flag(flags->name, flags->value, flags->help);
}

static void print_field(const gt_field *field) {
    char value[64] = "";
    for (int64_t i = field->least; field->choices && i <= field->most; i++)
        gt_append(value, sizeof value, "%s%.*s", *value ? "|" : "",
                  (int)strcspn(field->choices[i], "|"), field->choices[i]);
    print_flag(field->name, field->kind == GT_SWITCH ? NULL : *value ? value : "N", field->help);
}

static bool has_shorthand(const gt_op *op, const char *name) {
    for (const gt_shorthand *shorthand = op->shorthands; shorthand->name; shorthand++)
        if (!strcmp(shorthand->name, name))
            return true;
    return false;
}

static void print_op(const gt_op *op) {
    printf("\nWith --op %s (variants:", op->name);
    for (int i = 0; i < op->variant_count; i++)
        printf(" %s", op->variants[i]->name);
    printf("):\n");
    for (const gt_shorthand *shorthand = op->shorthands; shorthand->name; shorthand++)
        print_flag(shorthand->name, "VALUE", shorthand->help);
    for (int i = 0; i < op->field_count; i++)
        if (op->fields[i].kind != GT_RESULT && !has_shorthand(op, op->fields[i].name))
            print_field(&op->fields[i]);
}

void gt_print_help(const gt_arguments *arguments, const gt_command *const *commands) {
    const gt_command *command = arguments->command;
    const char *op_name = gt_flag_value(arguments, "op");
    if (arguments->command_named) {
        printf("Usage: gputune %s %s\n\n%s\n", command->name, command->usage, command->summary);
    } else {
        printf("Usage: gputune [COMMAND] [FLAGS]\n\n"
               "Finds the fastest GPU kernel for a problem, and stores it for libgputune.\n\n"
               "Commands (each has its own --help):\n");
        for (; *commands; commands++)
            printf("  %-12s %s\n", (*commands)->name, (*commands)->summary);
    }
    printf("\nExamples:\n%s\nFlags:\n", command->examples);
    if (command->takes_problem) {
        char ops[64] = "";
        for (int i = 0; gt_op_at(i); i++)
            gt_append(ops, sizeof ops, "%s%s", i ? "|" : "", gt_op_at(i)->name);
        print_flag("op", ops, "what to compute");
    }
    print_flags(command->flags);
    print_flags(gt_common_flags);
    for (int i = 0; command->takes_problem && gt_op_at(i); i++)
        if (!op_name || !strcmp(op_name, gt_op_at(i)->name))
            print_op(gt_op_at(i));
}
