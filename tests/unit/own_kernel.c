/* A user's kernel through the public calls, and through the real NVRTC, which needs no GPU. */
#include "kernel.h"
#include "nvrtc.h"

#include "gputune.h"
#include "made_up_devices.h"
#include "testing.h"

static gputune_problem *describe(const char *language, const char *name, const char *source) {
    char text[2048];
    gputune_problem *problem;
    snprintf(text, sizeof text,
             "{'ConfigurationSpace': {'TuningParameters': [{'Name': 'T', 'Values': ['short']},"
             "  {'Name': 'STEP', 'Values': [0.5]}, {'Name': 'UNROLL', 'Values': [0]}]},"
             " 'KernelSpecification': {'Language': '%s', 'KernelName': '%s', 'KernelSource': '%s',"
             "  'CompilerOptions': ['-DTWO=2'], 'ProblemSize': [3, 2], 'LocalSize': {'X': 1},"
             "  'Arguments': [{'MemoryType': 'Vector', 'Type': 'int16', 'Size': 3},"
             "   {'MemoryType': 'Scalar', 'Type': 'double', 'FillValue': 4}]}}",
             language, name, source);
    for (char *c = text; (c = strchr(c, '\''));)
        *c = '"';
    assert_ok(gputune_problem_from_t1(&problem, text, NULL));
    return problem;
}

static gt_status compile(const char *name, const char *source, char mangled[static 64]) {
    gputune_problem *described = describe("CUDA", name, source);
    char key[GT_KEY_SIZE];
    gt_caps caps = made_up_gpu(90);
    gt_problem problem;
    gt_config config;
    gt_recipe recipe;
    assert_ok(gputune_problem_key(described, key, sizeof key));
    gputune_problem_destroy(described);
    assert_ok(gt_problem_from_key(&problem, key));
    assert_ok(gt_problem_resolve(&problem));
    assert_int_equal(gt_config_suggest(&problem, &caps, NULL, &config, 1), 1);
    assert_null(gt_config_build(&config, &problem, &caps, &recipe));
    char *text = gt_program_text(recipe.programs);
    gt_binary binary;
    gt_status status =
        gt_nvrtc_compile_program(text, recipe.programs, (gt_cuda_target){.arch = 90}, &binary);
    free(text);
    GT_TRY(status);
    const char *entry;
    assert_memory_equal(gt_nvrtc_image(&binary, &entry), "\177ELF", 4);
    snprintf(mangled, 64, "%s", entry);
    free(binary.bytes);
    return GT_OK;
}

TEST(a_cuda_kernel_is_found_whatever_its_linkage) {
    char mangled[64];
    if (!*gt_nvrtc_name((gt_cuda_target){.arch = 90}))
        skip();
    assert_ok(compile("work",
                      "#include <stdio.h>\\n#include <cstdint>\\n"
                      "__global__ void work(int16_t *y, double a) {\\n#pragma unroll UNROLL\\n"
                      "for (int i = 0; i < TWO; i++) y[i] = a; }",
                      mangled));
    assert_string_equal(mangled, "_Z4workPsd");
    assert_ok(
        compile("work<T>", "template <class E> __global__ void work(E *y, double a) {}", mangled));
    assert_string_equal(mangled, "_Z4workIsEvPT_d");
    assert_ok(compile("work",
                      "#include <cuda_fp16.h>\\nextern \\'C\\' __global__ __launch_bounds__(32) "
                      "void work(__half *__restrict__ y, const double a) {}",
                      mangled));
    assert_string_equal(mangled, "work");
    assert_fails(compile("work", "__global__ void work(T *y, double a, int n) {}", mangled),
                 GT_COMPILE_FAILED, "more or larger arguments");
    assert_fails(compile("work", "\\n\\n__global__ void work(oops *y) {}", mangled),
                 GT_COMPILE_FAILED, "kernel.cu(3)");
    assert_fails(compile("other", "__global__ void work() {}", mangled), GT_COMPILE_FAILED,
                 "other");
}

TEST(a_plan_runs_on_the_callers_arrays_with_its_scalars) {
    gputune_context *gpu;
    if (gputune_open(&gpu, "opencl:0", NULL) != GPUTUNE_OK)
        skip();
    gputune_problem *problem = describe("OpenCL", "work",
                                        "kernel void work(global T *y, double a) {"
                                        "  if (get_global_id(1) == 0 && get_global_id(0) > 0) "
                                        "y[get_global_id(0)] += TWO * STEP * a; }");
    int16_t y[] = {1, 2, 3, 4};
    assert_ok(gputune_compute_host(gpu, problem, (void *[]){y}, 1, NULL, NULL));
    assert_ok(gputune_compute_host(gpu, problem, (void *[]){y}, 1, &(double){10}, NULL));
    assert_memory_equal(y, ((int16_t[]){1, 16, 17, 4}), sizeof y);

    gputune_buffer buffer;
    assert_ok(gputune_buffer_allocate(gpu, 1024, &buffer));
    buffer.offset_bytes = 2;
    assert_fails(gputune_compute(gpu, problem, &buffer, 1, NULL, NULL), GT_INVALID, "16 bytes");
    buffer.offset_bytes = 256;
    assert_fails(gputune_compute(gpu, problem, &buffer, 1, NULL, NULL), GT_INVALID, "sub-buffer");

    gputune_config *config;
    const char *text;
    int64_t value;
    assert_ok(gputune_lookup(&config, gpu, problem, NULL));
    assert_ok(gputune_config_param(config, "STEP", &text));
    assert_string_equal(text, "0.5");
    assert_fails(gputune_config_get(config, "T", &value), GT_INVALID, "no whole number");
    assert_ok(gputune_config_text(config, "defines", &text));
    assert_string_equal(text, "#define T short\n#define STEP 0.5\n#define UNROLL 0\n");
    assert_ok(gputune_launch_text(config, 0, "options", &text));
    assert_string_equal(text, "-DTWO=2");
    assert_ok(gputune_launch_get(config, 0, "grid_y", &value));
    assert_int_equal(value, 2);
    gputune_config_destroy(config);
    gputune_problem_destroy(problem);
    gputune_close(gpu);
}

TEST(an_expression_takes_bounded_time_and_memory) {
    static const char *const cases[][2] = {
        {"range(10**9)", "longer than the limit"},
        {"[0] * 2**62", "longer than the limit"},
        {"[0 for i in range(9999) for j in range(9999) if False]", "a million steps"},
        {"9 ** 9 ** 9", "too large"},
        {"1 << 64", "too large"},
        {"(-2**62 * 2) // -1", "too large"},
    };
    for (int i = 0; i < GT_COUNT(cases); i++) {
        gt_arena arena = {0};
        gt_expression expression;
        gt_object result;
        assert_ok(gt_expression_parse(&expression, cases[i][0], NULL, 0, &arena));
        const char *failure = gt_evaluate(&expression, NULL, &arena, &result);
        require_that(failure && strstr(failure, cases[i][1]), "%s", cases[i][0]);
        gt_arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cuda_kernel_is_found_whatever_its_linkage),
        cmocka_unit_test(a_plan_runs_on_the_callers_arrays_with_its_scalars),
        cmocka_unit_test(an_expression_takes_bounded_time_and_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
