/* Prints the man page. */
#include "commands.h"
#include "help.h"

#include <stdio.h>
#include <string.h>

static const gt_flag variables[] = {
    {"GPUTUNE_DEVICE", NULL, "the default for --device"},
    {"GPUTUNE_DB", NULL, "the default for --db, in place of ~/.local/share/gputune/tuned.db"},
    {"GPUTUNE_SITE_DB", NULL, "a second, read-only database; the user's own winners come first"},
    {"GPUTUNE_OBJECTIVE", NULL, "energy, to tune for energy and to use the winners by energy"},
    {"GPUTUNE_SHIPPED", NULL, "no, to leave out the profiles that are built into the library"},
    {"GPUTUNE_CACHE", NULL, "the binary cache, in place of ~/.cache/gputune; safe to delete"},
    {"GPUTUNE_NVRTC", NULL, "the NVRTC library to use"},
    {"GPUTUNE_NVRTC_PATH", NULL, "more folders in which to look for it, with colons between them"},
    {"GPUTUNE_RECORD", NULL, "a file in which the library records the problems that it runs"},
    {"GPUTUNE_LOG", NULL, "1 prints each choice and trial, and what compilers and drivers say"},
    {0},
};

/* Keeps roff from taking a line for a request, or making typography of what is to be typed. */
static void print_text(const char *text) {
    for (const char *c = text; *c; c++) {
        if (*c == '.' && (c == text || c[-1] == '\n'))
            fputs("\\&", stdout);
        const char *escape = *c == '-'    ? "\\-"
                             : *c == '\\' ? "\\e"
                             : *c == '\'' ? "\\(aq"
                             : *c == '`'  ? "\\(ga"
                             : *c == '~'  ? "\\(ti"
                                          : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*c);
    }
}

static void print_line(const char *text) {
    print_text(text);
    putchar('\n');
}

static void print_item(const char *prefix, const gt_flag *item) {
    printf(".TP\n\\fB");
    print_text(prefix);
    print_text(item->name);
    printf("\\fR \\fI");
    print_text(item->value ? item->value : "");
    printf("\\fR\n");
    print_line(item->help);
}

static void print_flag(const gt_flag *flag) {
    print_item(strcmp(flag->name, "output") ? "--" : "-o, --", flag);
}

static void print_command(const gt_command *command) {
    printf(".SS %s\n\\fBgputune %s\\fR ", command->name, command->name);
    print_line(command->usage);
    printf(".PP\n");
    print_line(command->summary);
    gt_visit_command_flags(command, print_flag);
    printf(".PP\n.EX\n");
    print_text(command->examples);
    printf(".EE\n");
}

static void print_op(const gt_op *op) {
    printf(".SS %s\nVariants:", op->name);
    for (int i = 0; i < op->variant_count; i++) {
        putchar(' ');
        print_text(op->variants[i]->name);
    }
    putchar('\n');
    gt_visit_op_flags(op, print_flag);
}

int main(void) {
    printf(".TH GPUTUNE 1 \"\" \"gputune %s\"\n.nh\n.ad l\n", gputune_version());
    printf(".SH NAME\ngputune \\- tune and run GPU kernels\n"
           ".SH SYNOPSIS\n\\fBgputune\\fR [\\fICOMMAND\\fR] [\\fIFLAGS\\fR]\n"
           ".SH DESCRIPTION\n" GT_PURPOSE "\nThe default command is \\fB%s\\fR.\n",
           gt_commands[0]->name);
    printf(".SH OPTIONS\nEvery command takes these.\n");
    gt_visit_flags(gt_common_flags, print_flag);
    printf(".SH COMMANDS\n");
    for (int i = 0; gt_commands[i]; i++)
        print_command(gt_commands[i]);
    printf(".SH PROBLEMS\nA command that takes \\fB\\-\\-op\\fR takes that op's flags too.\n");
    for (int i = 0; gt_op_at(i); i++)
        print_op(gt_op_at(i));
    printf(".SH ENVIRONMENT\n");
    for (const gt_flag *variable = variables; variable->name; variable++)
        print_item("", variable);
    printf(".SH EXIT STATUS\n0 when done; 1 for a failure; 2 for bad usage or input, a missing "
           "device or too little memory; 128 plus the signal after SIGINT or SIGTERM.\n");
    return fflush(stdout) != 0;
}
