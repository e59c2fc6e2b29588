/* The program's commands. Each is one file in this folder, and one line in commands.c. */
#ifndef GT_COMMANDS_H
#define GT_COMMANDS_H

#include "arguments.h"

/* The default first, and NULL at the end. */
extern const gt_command *const gt_commands[];

#define GT_KERNEL_FLAG                                                                             \
    { "kernel", "FILE", "a T1 file with a kernel of your own, in place of --op" }
#define GT_VARIANT_FLAG                                                                            \
    { "variant", "NAME", "only this variant" }
#define GT_WORKLOAD_FLAG                                                                           \
    { "workload", "FILE", "a CSV file of problems; flags give the defaults" }
#define GT_SHARD_FLAG                                                                              \
    { "shard", "I/N", "only share I (from 0) of the problems, cut into N" }
#define GT_NO_SHIPPED_FLAG                                                                         \
    { "no-shipped", NULL, "leave out the profiles that are built into the library" }
#define GT_OBJECTIVE_FLAG                                                                          \
    { "objective", "NAME", "time (default) or energy; each has its own winners" }
#define GT_STRATEGY_FLAG                                                                           \
    { "strategy", "NAME", "model (default), random or exhaustive" }
#define GT_SEED_FLAG                                                                               \
    { "seed", "N", "for the search's random choices (default 0)" }
#define GT_REPORT_FLAG                                                                             \
    { "report", "FILE", "also write the JSON report to this file" }

#endif
