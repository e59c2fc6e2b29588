/* Text that names problems and configurations: keys, parameters, workloads and recorded spaces. */
#include "fuzz.h"

#include "commands.h"
#include "recorded_space.h"
#include "workload.h"

#include <stdlib.h>
#include <string.h>

/* A valid problem has a key that names it, and every variant either refuses it or plans it. */
static void use(const gt_problem *problem) {
    char key[GT_KEY_SIZE];
    char key_again[GT_KEY_SIZE];
    gt_problem again;
    gt_problem_key(problem, key);
    REQUIRE(gt_problem_from_key(&again, key) == GT_OK);
    gt_problem_key(&again, key_again);
    REQUIRE(!strcmp(key, key_again));

    gt_device device = fuzz_device();
    gt_config config;
    for (int i = 0; i < problem->op->variant_count; i++)
        if (gt_config_suggest(problem, &device.info.caps, problem->op->variants[i], &config, 1))
            fuzz_require_built_in(problem->op, &config);
}

bool fuzz_key(const gt_buffer *input) {
    gt_problem problem;
    if (!fuzz_accepted(gt_problem_from_key(&problem, (const char *)input->bytes)) ||
        !fuzz_accepted(gt_problem_resolve(&problem)))
        return false;
    use(&problem);
    return true;
}

/* The input is a key, a variant and its parameters, with a bar between them. */
bool fuzz_params(const gt_buffer *input) {
    char *params = (char *)input->bytes;
    const char *key = strsep(&params, "|");
    const char *variant = strsep(&params, "|");
    gt_problem problem;
    gt_config config;
    if (!params || gt_problem_from_key(&problem, key) != GT_OK ||
        gt_problem_resolve(&problem) != GT_OK ||
        !fuzz_accepted(gt_config_parse(problem.op, variant, params, &config)))
        return false;
    fuzz_require_built_in(problem.op, &config);

    char text[GT_PARAMS_SIZE];
    gt_config again;
    gt_config_text(&config, text);
    REQUIRE(gt_config_parse(problem.op, variant, text, &again) == GT_OK);
    REQUIRE(gt_config_equal(&config, &again));
    gt_device device = fuzz_device();
    gt_recipe recipe;
    if (!gt_config_build(&config, &problem, &device.info.caps, &recipe))
        for (int i = 0; i < recipe.launch_count; i++)
            REQUIRE(recipe.launches[i].grid[0] > 0 && recipe.workspace_bytes >= 0);
    return true;
}

bool fuzz_workload(const gt_buffer *input) {
    char *argv[] = {"gputune", "--quiet", "--workload", fuzz_file(input), NULL};
    gt_arguments arguments;
    gt_workload workload = {.device = fuzz_device()};
    REQUIRE(gt_arguments_parse(&arguments, gt_commands, GT_COUNT(argv) - 1, argv) == GT_OK);
    bool accepted = fuzz_accepted(gt_read_workload(&arguments, &workload));
    for (int i = 0; accepted && i < workload.task_count; i++) {
        REQUIRE(workload.tasks[i].count > 0);
        use((gt_problem[]){gt_task_problem(&workload.tasks[i])});
    }
    free(workload.tasks);
    gt_arguments_free(&arguments);
    return accepted;
}

bool fuzz_space(const gt_buffer *input) {
    char *path = fuzz_file(input);
    gt_recorded_space space;
    bool accepted = fuzz_accepted(gt_recorded_space_read(path, &space));
    for (int i = 0; accepted && i < space.count * space.axes; i++)
        REQUIRE(space.positions[i] < GT_MODEL_LEVELS && space.times_ms[i / space.axes] > 0);
    gt_recorded_space_free(&space);
    if (accepted) {
        gt_status status = FUZZ_COMMAND("replay", path, "--evals=12");
        REQUIRE(status == GT_OK || strstr(gt_message(), "every evaluation failed"));
    }
    return accepted;
}
