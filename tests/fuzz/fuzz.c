#include "fuzz.h"

#include "commands.h"
#include "folders.h"
#include "made_up_devices.h"
#include "replace_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    fuzz_target *run;
} targets[] = {
    {"npy", fuzz_npy},
    {"pnm", fuzz_pnm},
    {"table", fuzz_table},
    {"workload", fuzz_workload},
    {"space", fuzz_space},
    {"key", fuzz_key},
    {"params", fuzz_params},
    {"report", fuzz_report},
    {"database", fuzz_database},
    {"rows", fuzz_rows},
    {"expression", fuzz_expression},
    {"t1", fuzz_t1},
};

static char folder[GT_PATH_SIZE];

static void remove_folder(void) {
    remove_tree(folder);
}

static void enter_folder(void) {
    const char *base = gt_getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/gputune-fuzz-XXXXXX", base ? base : "/tmp");
    REQUIRE(mkdtemp(folder) && chdir(folder) == 0 && atexit(remove_folder) == 0);
    REQUIRE(freopen("/dev/null", "w", stdout));
}

bool fuzz_run(const char *name, const uint8_t *bytes, size_t size) {
    if (!*folder)
        enter_folder();
    int i = 0;
    while (strcmp(targets[i].name, name) != 0)
        REQUIRE(++i < GT_COUNT(targets));
    gt_buffer input = {calloc(size + 1, 1), size, size};
    REQUIRE(input.bytes);
    memcpy(input.bytes, bytes, size);
    bool accepted = targets[i].run(&input);
    gt_buffer_free(&input);
    return accepted;
}

void fuzz_fail(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: not true: %s\nThe last message: %s\n", file, line, condition,
            gt_message());
    abort();
}

bool fuzz_accepted(gt_status status) {
    REQUIRE(status == GT_OK || status == GT_INVALID || status == GT_UNSUPPORTED);
    REQUIRE(status == GT_OK || (*gt_message() && !strchr(gt_message(), '\n')));
    return status == GT_OK;
}

char *fuzz_file(const gt_buffer *input) {
    REQUIRE(gt_replace_file("input", "", 0, input->bytes, input->size));
    return "input";
}

gt_status fuzz_command(char **argv) {
    int argc = 0;
    while (argv[argc])
        argc++;
    gt_arguments arguments;
    REQUIRE(gt_arguments_parse(&arguments, gt_commands, argc, argv) == GT_OK);
    gt_status status = arguments.command->run(&arguments);
    gt_arguments_free(&arguments);
    return status;
}

gt_device fuzz_device(void) {
    return (gt_device){.backend = &gt_cuda, .info = {.name = "G", .caps = made_up_gpu(90)}};
}

void fuzz_require_built_in(const gt_op *op, const gt_config *config) {
    int v = 0;
    while (op->variants[v] != config->variant)
        REQUIRE(++v < op->variant_count);
    for (int i = 0; i < config->variant->param_count; i++) {
        const gt_param *param = &config->variant->params[i];
        for (int at = 0; param->values[at] != config->params[i];)
            REQUIRE(++at < param->count);
    }
}
