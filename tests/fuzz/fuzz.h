/* The fuzzing targets. Each gives its input to one parser, and aborts if a promise is broken. */
#ifndef GT_FUZZ_H
#define GT_FUZZ_H

#include "arguments.h"
#include "buffer.h"

/* A zero follows the input's last byte. Returns whether the parser accepted it. */
typedef bool fuzz_target(const gt_buffer *input);

fuzz_target fuzz_npy, fuzz_pnm, fuzz_table, fuzz_workload, fuzz_space, fuzz_key, fuzz_params,
    fuzz_report, fuzz_database, fuzz_rows, fuzz_expression, fuzz_t1;

/* Runs the target of that name, in a temporary folder that becomes the working one. */
bool fuzz_run(const char *name, const uint8_t *bytes, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* Whether the status is GT_OK. Any other must be a refusal of bad input, in one line. */
bool fuzz_accepted(gt_status status);

/* Saves the input, and returns the file's name. */
char *fuzz_file(const gt_buffer *input);

/* Runs a command of the program. */
#define FUZZ_COMMAND(...) fuzz_command((char *[]){"gputune", __VA_ARGS__, "--quiet", NULL})
gt_status fuzz_command(char **argv);

/* A GPU that is never opened: "G", under CUDA. */
gt_device fuzz_device(void);

/* Requires a built-in variant of the op, with each parameter at a listed value. */
void fuzz_require_built_in(const gt_op *op, const gt_config *config);

#endif
