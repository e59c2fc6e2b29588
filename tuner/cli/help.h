/* The flags as a user sees them: in --help, the man page and the completion script. */
#ifndef GT_HELP_H
#define GT_HELP_H

#include "arguments.h"

#define GT_PURPOSE "Finds the fastest GPU kernel for a problem, and stores it for libgputune."

/* A value with choices reads "one|two". */
typedef void (*gt_flag_visitor)(const gt_flag *flag);

void gt_visit_flags(const gt_flag *flags, gt_flag_visitor visit);
void gt_visit_op_flags(const gt_op *op, gt_flag_visitor visit);

/* Without the common flags and those of the ops. */
void gt_visit_command_flags(const gt_command *command, gt_flag_visitor visit);

void gt_print_help(const gt_arguments *arguments, const gt_command *const *commands);

#endif
