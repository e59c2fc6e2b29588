#include "commands.h"
#include "console.h"
#include "help.h"
#include "json_memory.h"
#include "lifetime.h"
#include "output_file.h"
#include "worker.h"
#include "workload.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static int exit_status(gt_status status) {
    switch (status) {
    case GT_OK:
        return 0;
    case GT_INVALID:
    case GT_UNSUPPORTED:
    case GT_NO_DEVICE:
    case GT_NO_MEMORY:
        return 2;
    default:
        return 1;
    }
}

static gt_status run_command(const gt_arguments *arguments) {
    gt_paths paths;
    GT_TRY(gt_read_paths(arguments, &paths));
    gt_output_protect(&paths);
    return arguments->command->run(arguments);
}

static gt_status run(int argc, char **argv) {
    gt_arguments arguments;
    gt_status status = gt_arguments_parse(&arguments, gt_commands, argc, argv);
    if (status == GT_OK) {
        gt_console_start(gt_has_flag(&arguments, "quiet"));
        if (gt_has_flag(&arguments, "help"))
            gt_print_help(&arguments, gt_commands);
        else if (gt_has_flag(&arguments, "version"))
            printf(gt_has_flag(&arguments, "json") ? "{\"version\": \"%s\"}\n" : "gputune %s\n",
                   gputune_version());
        else
            status = run_command(&arguments);
    }
    gt_arguments_free(&arguments);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == GT_OK)
        return gt_fail(GT_IO_FAILED, "cannot write to standard output: %s", strerror(errno));
    return status;
}

int main(int argc, char **argv) {
    gt_lifetime_begin();
    if (argc == 2 && !strcmp(argv[1], GT_WORKER_FLAG))
        return gt_worker_main();
    gt_json_watch_memory();
    gt_status status = run(argc, argv);
    gt_progress_end();
    if (status != GT_OK)
        gt_warn("%s", gt_message());
    return gt_stop_signal() ? 128 + gt_stop_signal() : exit_status(status);
}
