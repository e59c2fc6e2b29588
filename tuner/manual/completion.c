/* Prints the completion script for bash: tables of the flags, and a function that reads them. */
#include "commands.h"
#include "help.h"

#include <stdio.h>
#include <string.h>

/* Bash makes three words of --flag=value. Where nothing is offered, it offers file names. */
static const char completer[] =
    "    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]}\n"
    "    local command='' op='' offers='' entry i\n"
    "    if [[ $word == = ]]; then\n"
    "        word=''\n"
    "    elif [[ $flag == = ]]; then\n"
    "        flag=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    fi\n"
    "    for ((i = 1; i < COMP_CWORD; i++)); do\n"
    "        entry=${COMP_WORDS[i]}\n"
    "        [[ -z $command && \" ${!commands[*]} \" == *\" $entry \"* ]] && command=$entry\n"
    "        [[ \" ${!ops[*]} \" == *\" $entry \"* ]] && op=$entry\n"
    "    done\n"
    "    local entries=\"$common ${commands[${command:-$default}]}\"\n"
    "    if [[ -n ${takes_problem[${command:-$default}]} ]]; then\n"
    "        for entry in ${op:-${!ops[*]}}; do\n"
    "            entries+=${ops[$entry]}\n"
    "            [[ $flag == --variant ]] && offers+=${variants[$entry]}\n"
    "        done\n"
    "    fi\n"
    "    if [[ $entries == *\" $flag=\"* ]]; then\n"
    "        for entry in $entries; do\n"
    "            [[ $entry == \"$flag=\"* ]] && offers+=\" ${entry#*=}\"\n"
    "        done\n"
    "    elif [[ $word == -* ]]; then\n"
    "        for entry in $entries; do offers+=\" ${entry%%=*}\"; done\n"
    "    elif [[ -z $command ]]; then\n"
    "        offers=${!commands[*]}\n"
    "    fi\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"${offers//|/ }\" -- \"$word\")\n"
    "}\n"
    "complete -o default -F _gputune gputune\n";

/* A switch is --name. One that takes a value is --name= and its choices, if it has any. */
static void print_flag(const gt_flag *flag) {
    bool has_choices = flag->value && strchr(flag->value, '|') && !strchr(flag->value, ' ');
    printf(" --%s%s%s", flag->name, flag->value ? "=" : "", has_choices ? flag->value : "");
    if (!strcmp(flag->name, "output"))
        printf(" -o=");
}

static void print_op(const gt_op *op) {
    printf("    ops['%s']='", op->name);
    gt_visit_op_flags(op, print_flag);
    printf("'\n    variants['%s']='", op->name);
    for (int i = 0; i < op->variant_count; i++)
        printf(" %s", op->variants[i]->name);
    printf("'\n");
}

int main(void) {
    printf("# Completion for gputune %s, made from its tables of commands and flags.\n"
           "_gputune() {\n    local default='%s' common='",
           gputune_version(), gt_commands[0]->name);
    gt_visit_flags(gt_common_flags, print_flag);
    printf("'\n    local -A commands takes_problem ops variants\n");
    for (int i = 0; gt_commands[i]; i++) {
        printf("    commands['%s']='", gt_commands[i]->name);
        gt_visit_command_flags(gt_commands[i], print_flag);
        printf("'\n    takes_problem['%s']='%s'\n", gt_commands[i]->name,
               gt_commands[i]->takes_problem ? "yes" : "");
    }
    for (int i = 0; gt_op_at(i); i++)
        print_op(gt_op_at(i));
    fputs(completer, stdout);
    return fflush(stdout) != 0;
}
