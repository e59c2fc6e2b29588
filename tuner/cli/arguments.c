#include "arguments.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const gt_flag gt_common_flags[] = {
    {"device", "D", "an index from `gputune devices`, cuda:N, opencl:N or part of a name"},
    {"db", "FILE", "the tuning database"},
    {"json", NULL, "print one JSON document and nothing else"},
    {"quiet", NULL, "show no progress"},
    {"help", NULL, "show this"},
    {"version", NULL, "show the version"},
    {0},
};

static const gt_flag *find_flag(const gt_flag *flags, const char *name) {
    for (; flags && flags->name; flags++)
        if (!strcmp(flags->name, name))
            return flags;
    return NULL;
}

typedef enum { UNKNOWN, SWITCH, VALUED } flag_form;

static flag_form form_in_problems(const char *name) {
    for (int i = 0; gt_op_at(i); i++) {
        const gt_op *op = gt_op_at(i);
        for (const gt_shorthand *shorthand = gt_op_shorthands(op); shorthand->name; shorthand++)
            if (!strcmp(shorthand->name, name))
                return VALUED;
        int field = gt_field_index(op, name);
        if (field >= 0)
            return gt_field_is_switch(&op->fields[field]) ? SWITCH : VALUED;
    }
    return UNKNOWN;
}

static flag_form form_of(const gt_command *command, gt_given_flag *given) {
    const gt_flag *flag = find_flag(gt_common_flags, given->name);
    if (flag || (flag = find_flag(command->flags, given->name)))
        return flag->value ? VALUED : SWITCH;
    if (!command->takes_problem)
        return UNKNOWN;
    given->describes_problem = strcmp(given->name, "op") != 0;
    return given->describes_problem ? form_in_problems(given->name) : VALUED;
}

/* A later flag overrides an earlier one, but two of these would read as a list. */
static bool takes_one_value(const char *name) {
    static const char *const names[] = {"device", "op", "kernel", "workload", "dtype", "variant"};
    for (int i = 0; i < GT_COUNT(names); i++)
        if (!strcmp(name, names[i]))
            return true;
    return false;
}

static gt_status check_repeat(const gt_arguments *arguments, const gt_given_flag *given) {
    if (!takes_one_value(given->name))
        return GT_OK;
    for (const gt_given_flag *earlier = arguments->flags; earlier < given; earlier++)
        if (!strcmp(earlier->name, given->name) && strcmp(earlier->value, given->value) != 0)
            return gt_fail(GT_INVALID, "--%s takes one value, but has both '%s' and '%s'",
                           given->name, earlier->value, given->value);
    return GT_OK;
}

/* Reads the flag at argv[*next], and its value. */
static gt_status read_flag(gt_arguments *arguments, char **argv, int *next) {
    const char *word = argv[(*next)++];
    size_t length = strcspn(word, "=");
    const char *inline_value = word[length] ? word + length + 1 : NULL;
    gt_given_flag *given = &arguments->flags[arguments->flag_count++];
    if (!strcmp(word, "-o") || !strcmp(word, "-h"))
        snprintf(given->name, sizeof given->name, "%s", word[1] == 'o' ? "output" : "help");
    else if (word[1] == '-' && length < sizeof given->name)
        memcpy(given->name, word + 2, length - 2);

    flag_form form = form_of(arguments->command, given);
    if (form == UNKNOWN)
        return gt_fail(GT_INVALID, "unknown flag '%.*s'; `gputune %s --help` lists the flags",
                       (int)length, word, arguments->command->name);
    if (form == SWITCH && inline_value && !given->describes_problem)
        return gt_fail(GT_INVALID, "--%s takes no value", given->name);
    if (inline_value || form == SWITCH)
        given->value = inline_value ? inline_value : "1";
    else if (argv[*next] && strncmp(argv[*next], "--", 2) != 0)
        given->value = argv[(*next)++];
    if (!given->value || !*given->value)
        return gt_fail(GT_INVALID, "%.*s needs a value", (int)length, word);
    if (!strcmp(given->value, "-") &&
        (!strcmp(given->name, "output") || !strcmp(given->name, "report")))
        return gt_fail(GT_INVALID, "%.*s needs a path; standard output's is /dev/stdout",
                       (int)length, word);
    return check_repeat(arguments, given);
}

/* The command is the first word that is neither a common flag nor the value of one. */
static int find_command_word(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (argv[i][0] != '-')
            return i;
        const gt_flag *flag = argv[i][1] == '-' ? find_flag(gt_common_flags, argv[i] + 2) : NULL;
        if (!flag && !strchr(argv[i], '='))
            return 0;
        i += flag && flag->value;
    }
    return 0;
}

gt_status gt_arguments_parse(gt_arguments *arguments, const gt_command *const *commands, int argc,
                             char **argv) {
    *arguments = (gt_arguments){.command = commands[0],
                                .flags = calloc(argc + 1, sizeof(gt_given_flag)),
                                .files = calloc(argc + 1, sizeof(char *))};
    if (!arguments->flags || !arguments->files)
        return gt_out_of_memory();
    int command_word = find_command_word(argc, argv);
    if (command_word) {
        while (*commands && strcmp((*commands)->name, argv[command_word]) != 0)
            commands++;
        if (!*commands)
            return gt_fail(GT_INVALID, "unknown command '%s'; `gputune --help` lists the commands",
                           argv[command_word]);
        arguments->command = *commands;
        arguments->command_named = true;
    }

    bool only_files = false;
    for (int next = 1; next < argc;) {
        const char *word = argv[next];
        if (next == command_word || (!only_files && !strcmp(word, "--"))) {
            only_files |= next++ != command_word;
        } else if (!only_files && word[0] == '-' && word[1]) {
            GT_TRY(read_flag(arguments, argv, &next));
        } else if (arguments->command->takes_files) {
            arguments->files[arguments->file_count++] = argv[next++];
        } else {
            return gt_fail(GT_INVALID, "%s takes no argument '%s'", arguments->command->name, word);
        }
    }
    return GT_OK;
}

void gt_arguments_free(gt_arguments *arguments) {
    free(arguments->flags);
    free(arguments->files);
}

const char *gt_flag_value(const gt_arguments *arguments, const char *name) {
    for (int i = arguments->flag_count - 1; i >= 0; i--)
        if (!strcmp(arguments->flags[i].name, name))
            return arguments->flags[i].value;
    return NULL;
}

bool gt_has_flag(const gt_arguments *arguments, const char *name) {
    return gt_flag_value(arguments, name) != NULL;
}

gt_status gt_flag_int(const gt_arguments *arguments, const char *name, int64_t least, int64_t most,
                      int64_t *value) {
    const char *text = gt_flag_value(arguments, name);
    if (text && (!gt_parse_int(text, value) || *value < least || *value > most))
        return gt_fail(GT_INVALID,
                       "--%s is '%s', but must be a whole number from %" PRId64 " to %" PRId64,
                       name, text, least, most);
    return GT_OK;
}

gt_status gt_flag_choice(const gt_arguments *arguments, const char *name,
                         const char *const *choices, int *index) {
    const char *text = gt_flag_value(arguments, name);
    if (text && gt_read_choice(name, text, choices, index) != GT_OK)
        return gt_fail(GT_INVALID, "--%s", gt_message());
    return GT_OK;
}

gt_status gt_flag_number(const gt_arguments *arguments, const char *name, double least, double most,
                         double *value) {
    const char *text = gt_flag_value(arguments, name);
    if (!text)
        return GT_OK;
    char *end;
    *value = strtod(text, &end);
    if (*end || isnan(*value))
        return gt_fail(GT_INVALID, "--%s is '%s', but must be a number", name, text);
    if (*value < least || *value > most)
        return gt_fail(GT_INVALID, "--%s is %s, but must be from %g to %g", name, text, least,
                       most);
    return GT_OK;
}
