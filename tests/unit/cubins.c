/* Every variant compiles to a cubin for every architecture claimed, in every type. This needs NVRTC
 * and no GPU. Types and architectures rotate against each other, to keep the count down. */
#include "nvrtc.h"
#include "op.h"

#include "made_up_devices.h"
#include "testing.h"

#include <stdio.h>

static const int architectures[] = {75, 80, 86, 89, 90, 100, 120};

static void compile(const gt_op *op, const gt_variant *variant, int turn) {
    const gt_field *types = &op->fields[GT_FIELD_DTYPE];
    int arch = architectures[turn];
    gt_caps caps = made_up_gpu(arch);
    gt_problem problem;
    gt_config config;
    gt_recipe recipe;
    uint64_t random = turn;
    int draws = 0;
    do {
        require_that(draws++ < 1000, "%s accepts no problem on sm_%d", variant->name, arch);
        gt_problem_init(&problem, op);
        problem.field[GT_FIELD_DTYPE] = types->least + turn % (types->most - types->least + 1);
        op->randomize(&problem, &random);
        assert_ok(gt_problem_resolve(&problem));
    } while (!gt_config_suggest(&problem, &caps, variant, &config, 1));

    assert_null(gt_config_build(&config, &problem, &caps, &recipe));
    for (int i = 0; i < recipe.program_count; i++) {
        char *text = gt_program_text(&recipe.programs[i]);
        gt_binary binary;
        gt_status status = gt_nvrtc_compile(text, arch, &binary);
        free(text);
        if (status != GT_OK && strstr(gt_message(), "cannot compile for")) {
            print_message("skipped: %s\n", gt_message());
            return;
        }
        require_that(status == GT_OK, "%s, sm_%d: %s", variant->name, arch, gt_message());
        assert_memory_equal(binary.bytes, "\177ELF", 4);
        free(binary.bytes);
    }
}

TEST(every_variant_compiles) {
    for (int i = 0; gt_op_at(i); i++)
        for (int v = 0; v < gt_op_at(i)->variant_count; v++)
            for (int turn = 0; turn < GT_COUNT(architectures); turn++)
                compile(gt_op_at(i), gt_op_at(i)->variants[v], turn);
}

TEST(failures_name_their_cause) {
    gt_binary binary;
    assert_fails(gt_nvrtc_compile("", 20, &binary), GT_COMPILE_FAILED, "sm_20");
    assert_fails(gt_nvrtc_compile("\n\nint x = y;", 80, &binary), GT_COMPILE_FAILED, "(3): error");
}

int main(void) {
    if (!*gt_nvrtc_name()) {
        puts("skipped: NVRTC is not installed");
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_compiles),
        cmocka_unit_test(failures_name_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
