#include "commands.h"

extern const gt_command gt_tune_command;
extern const gt_command gt_devices_command;
extern const gt_command gt_bench_command;
extern const gt_command gt_show_command;
extern const gt_command gt_run_command;
extern const gt_command gt_denoise_command;
extern const gt_command gt_source_command;
extern const gt_command gt_crossover_command;
extern const gt_command gt_precompile_command;
extern const gt_command gt_selftest_command;
extern const gt_command gt_export_command;
extern const gt_command gt_import_command;
extern const gt_command gt_replay_command;

const gt_command *const gt_commands[] = {
    &gt_tune_command,       &gt_devices_command,
    &gt_bench_command,      &gt_show_command,
    &gt_run_command,        &gt_denoise_command,
    &gt_source_command,     &gt_crossover_command,
    &gt_precompile_command, &gt_selftest_command,
    &gt_export_command,     &gt_import_command,
    &gt_replay_command,     NULL,
};
