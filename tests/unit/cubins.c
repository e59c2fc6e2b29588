/* Every variant compiles to a cubin in each of its types and for each architecture claimed. This
 * needs NVRTC and no GPU. Where NVRTC is too old for some of them, it checks the rest and counts as
 * skipped. */
#include "nvrtc.h"
#include "op.h"

#include "made_up_devices.h"
#include "testing.h"

#include <stdio.h>

static const int architectures[] = {75, 80, 86, 89, 90, 100, 120};

static bool gives_cubins(int arch) {
    gt_binary binary = {0};
    bool gives = gt_nvrtc_compile("", (gt_cuda_target){.arch = arch}, &binary) == GT_OK &&
                 !memcmp(binary.bytes, "\177ELF", 4);
    free(binary.bytes);
    return gives;
}

static bool is_known[GT_COUNT(architectures)];

/* Kernels that pack or reduce serve many variants, and need compiling only once. */
static bool is_new(const gt_program *program, int64_t dtype, int arch) {
    static uint64_t seen[512];
    static int count;
    uint64_t hash = gt_sources_hash(program->sources) + GT_DTYPE_COUNT * arch + dtype;
    for (int i = 0; i < count; i++)
        if (seen[i] == hash)
            return false;
    assert_true(count < GT_COUNT(seen));
    seen[count++] = hash;
    return true;
}

/* False if the variant is not for this type on this architecture. */
static bool compile(const gt_op *op, const gt_variant *variant, int64_t dtype, int arch) {
    gt_caps caps = made_up_gpu(arch);
    gt_problem problem;
    gt_config config;
    gt_recipe recipe;
    uint64_t random = arch + dtype;
    int draws = 0;
    do {
        if (draws++ == 200)
            return false;
        gt_problem_init(&problem, op);
        problem.field[GT_FIELD_DTYPE] = dtype;
        op->randomize(&problem, &random);
        assert_ok(gt_problem_resolve(&problem));
    } while (!gt_config_suggest(&problem, &caps, variant, &config, 1));

    assert_null(gt_config_build(&config, &problem, &caps, &recipe));
    for (int i = 0; i < recipe.program_count; i++) {
        if (i != recipe.launches[recipe.main_launch].program &&
            !is_new(&recipe.programs[i], dtype, arch))
            continue;
        char *text = gt_program_text(&recipe.programs[i]);
        gt_binary binary;
        gt_status status = gt_nvrtc_compile(text, (gt_cuda_target){.arch = arch}, &binary);
        free(text);
        require_that(status == GT_OK, "%s, sm_%d: %s", variant->name, arch, gt_message());
        assert_memory_equal(binary.bytes, "\177ELF", 4);
        free(binary.bytes);
    }
    return true;
}

/* To keep the count down, types and architectures take turns; sm_90 gets the types left over. */
static void compile_variant(const gt_op *op, const gt_variant *variant) {
    int64_t types = op->fields[GT_FIELD_DTYPE].most + 1;
    unsigned done = 0;
    for (int turn = 0; turn < GT_COUNT(architectures); turn++)
        for (int64_t dtype = turn; is_known[turn] && dtype < turn + types; dtype++)
            if (compile(op, variant, dtype % types, architectures[turn])) {
                done |= 1U << dtype % types;
                break;
            }
    for (int64_t dtype = 0; dtype < types; dtype++)
        if (!(done >> dtype & 1) && compile(op, variant, dtype, 90))
            done |= 1U << dtype;
    require_that(done, "%s accepts nothing", variant->name);
}

TEST(every_variant_compiles) {
    for (int i = 0; gt_op_at(i); i++)
        for (int v = 0; v < gt_op_at(i)->variant_count; v++)
            compile_variant(gt_op_at(i), gt_op_at(i)->variants[v]);
}

TEST(failures_name_their_cause) {
    gt_binary binary;
    assert_fails(gt_nvrtc_compile("", (gt_cuda_target){.arch = 20}, &binary), GT_COMPILE_FAILED,
                 "sm_20");
    assert_fails(gt_nvrtc_compile("\n\nint x = y;", (gt_cuda_target){.arch = 80}, &binary),
                 GT_COMPILE_FAILED, "(3): error");
}

int main(void) {
    if (!*gt_nvrtc_name((gt_cuda_target){.arch = 90})) {
        puts("skipped: NVRTC is not installed");
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_compiles),
        cmocka_unit_test(failures_name_their_cause),
    };
    bool knows_all = true;
    for (int i = 0; i < GT_COUNT(architectures); i++) {
        knows_all &= is_known[i] = gives_cubins(architectures[i]);
        if (!is_known[i])
            printf("skipped: no installed NVRTC makes cubins for sm_%d\n", architectures[i]);
    }
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return failures || knows_all ? failures : SKIPPED;
}
