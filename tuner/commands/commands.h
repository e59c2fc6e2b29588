/* The program's commands. Each is one file in this folder, and one line in commands.c. */
#ifndef GT_COMMANDS_H
#define GT_COMMANDS_H

#include "arguments.h"

/* The default first, and NULL at the end. */
extern const gt_command *const gt_commands[];

#define GT_VARIANT_FLAG                                                                            \
    { "variant", "NAME", "only this variant" }
#define GT_REPORT_FLAG                                                                             \
    { "report", "FILE", "also write the JSON report to this file" }

#endif
