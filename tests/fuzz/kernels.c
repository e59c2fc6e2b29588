/* A user's kernel: its T1 file, and the expressions in that. */
#include "fuzz.h"

#include "kernel.h"

#include <stdlib.h>
#include <string.h>

/* Whatever makes an expression true, its ranges must allow. */
bool fuzz_expression(const gt_buffer *input) {
    static const char *const names[] = {"a", "b", "c"};
    static const int64_t numbers[] = {-7, 0, 1, 64};
    gt_arena arena = {0};
    gt_expression expression;
    bool accepted = fuzz_accepted(
        gt_expression_parse(&expression, (const char *)input->bytes, names, 3, &arena));
    for (int point = 0; accepted && point < 64; point += 9) {
        gt_object values[3];
        gt_object result;
        for (int i = 0; i < 3; i++)
            values[i] = gt_whole(numbers[point >> 2 * i & 3]);
        if (gt_evaluate(&expression, values, &arena, &result) || !gt_object_is_true(result))
            continue;
        for (int known = 0; known < 8; known++) {
            gt_range ranges[3];
            for (int i = 0; i < 3; i++)
                ranges[i] = known >> i & 1 ? gt_range_between(values[i], values[i])
                                           : gt_range_between(gt_whole(-7), gt_whole(64));
            REQUIRE(gt_may_be_true(&expression, ranges));
        }
    }
    gt_arena_free(&arena);
    return accepted;
}

/* A configuration's text names it again, and its recipe can be written. */
static void use(const gt_kernel *kernel) {
    gt_caps caps = fuzz_device().info.caps;
    gt_problem problem;
    gt_config config;
    gt_config again;
    gt_recipe recipe;
    char text[GT_PARAMS_SIZE];
    caps.is_cuda = kernel->is_cuda;
    gt_problem_init(&problem, &kernel->op);
    REQUIRE(gt_problem_resolve(&problem) == GT_OK);
    REQUIRE(gt_config_parse(&kernel->op, kernel->variant.name, "", &config) == GT_OK);
    gt_config_text(&config, text);
    REQUIRE(gt_config_parse(&kernel->op, kernel->variant.name, text, &again) == GT_OK);
    REQUIRE(gt_config_equal(&config, &again));
    if (!gt_config_build(&config, &problem, &caps, &recipe))
        free(gt_program_text(recipe.programs));
    for (int i = 0; i < kernel->operand_count; i++) {
        double small[64];
        const gt_data *data = &kernel->operands[i]->data;
        if (gt_operand_bytes(&problem, i) <= (int64_t)sizeof small && data->kind != GT_RAW_FILE)
            gt_kernel_fill(&problem, i, data, small);
    }
}

/* It is not registered, so that it can be freed. */
bool fuzz_t1(const gt_buffer *input) {
    char *snapshot;
    gt_kernel *kernel;
    gt_status status = gt_kernel_snapshot((const char *)input->bytes, "input", ".", &snapshot);
    if (status == GT_OK) {
        status = gt_kernel_read(snapshot, &kernel);
        free(snapshot);
    }
    REQUIRE(status == GT_OK || status == GT_INVALID);
    if (status != GT_OK)
        return false;
    use(kernel);
    gt_kernel_free(kernel);
    return true;
}
