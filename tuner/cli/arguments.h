/* The command line: a command, its flags, the flags of a problem, and files. */
#ifndef GT_ARGUMENTS_H
#define GT_ARGUMENTS_H

#include "device.h"
#include "op.h"
#include "paths.h"

typedef struct gt_arguments gt_arguments;

typedef struct {
    const char *name;
    const char *value; /* what to call its value in the help; NULL for a switch */
    const char *help;
} gt_flag;

typedef struct {
    const char *name;
    const char *usage; /* what follows the name */
    const char *summary;
    const char *examples;
    const gt_flag *flags; /* an empty one at the end */
    bool takes_problem;   /* --op, and the fields of the ops as flags */
    bool takes_files;
    bool strides_count; /* problems with one key but other strides are not repeats */
    gt_status (*run)(const gt_arguments *arguments);
} gt_command;

typedef struct {
    char name[32]; /* without dashes in front */
    const char *value;
    bool describes_problem;
} gt_given_flag;

struct gt_arguments {
    const gt_command *command;
    bool command_named;
    gt_given_flag *flags;
    int flag_count;
    const char **files;
    int file_count;
};

extern const gt_flag gt_common_flags[];

/* `commands` ends with NULL, and its first is the default. Free the result even after a failure. */
gt_status gt_arguments_parse(gt_arguments *arguments, const gt_command *const *commands, int argc,
                             char **argv);
void gt_arguments_free(gt_arguments *arguments);

/* The last value given, or NULL. */
const char *gt_flag_value(const gt_arguments *arguments, const char *name);
bool gt_has_flag(const gt_arguments *arguments, const char *name);

/* These leave `*value` as it is if the flag is absent. */
gt_status gt_flag_int(const gt_arguments *arguments, const char *name, int64_t least, int64_t most,
                      int64_t *value);
gt_status gt_flag_choice(const gt_arguments *arguments, const char *name,
                         const char *const *choices, int *index);
gt_status gt_flag_number(const gt_arguments *arguments, const char *name, double least, double most,
                         double *value);

#endif
