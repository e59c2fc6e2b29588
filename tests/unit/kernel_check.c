/* The check of OpenCL kernels, with an op whose preferred variant is wrong on purpose. */
#include "context.h"
#include "op.h"
#include "small_problem.h"
#include "verdict.h"

#include "folders.h"
#include "testing.h"

#include <glob.h>

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* ---- The op: y = alpha x + beta y ---- */

enum { LENGTH = GT_FIRST_OP_FIELD };
enum { SOUND, ALWAYS, PAST_100, WITH_BETA, WHEN_UNALIGNED, PAST_THE_END };
static int fault;

static const char kernel[] =
    "enum { SOUND, ALWAYS, PAST_100, WITH_BETA, WHEN_UNALIGNED, PAST_THE_END };\n"
    "kernel void axpby(global const float *x, long x_offset, global float *y, long y_offset,\n"
    "                  long n, float alpha, float beta) {\n"
    "    x += x_offset / 4;\n"
    "    y += y_offset / 4;\n"
    "    for (long i = 0; i < n; i++) {\n"
    "        bool wrong = FAULT == ALWAYS || (FAULT == PAST_100 && i > 100) ||\n"
    "                     (FAULT == WITH_BETA && beta != 0) ||\n"
    "                     (FAULT == WHEN_UNALIGNED && !IS_ALIGNED);\n"
    "        y[i] = alpha * x[i] + (beta != 0 ? beta * y[i] : 0) + (wrong ? 1 : 0);\n"
    "    }\n"
    "    if (FAULT == PAST_THE_END) y[n] = 0;\n"
    "}\n";
static const char *const sources[] = {kernel, NULL};

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    (void)problem, (void)caps;
    values[0] = 1;
    return number == 0;
}

static const char *build(const gt_problem *problem, gt_recipe *recipe, int with_fault) {
    int program = gt_add_plain_program(recipe, sources);
    bool aligned = with_fault == WHEN_UNALIGNED && !problem->field[GT_FIELD_UNALIGNED];
    gt_define(recipe, "FAULT", with_fault);
    gt_define(recipe, "IS_ALIGNED",
              gt_rely_on_alignment(recipe, problem, gt_operand_arg(0), aligned));
    gt_launch *launch = gt_add_launch(recipe, program, "axpby", 1, 1);
    GT_ARGUMENTS(launch, gt_operand_arg(0), gt_operand_arg(1), gt_long(problem->field[LENGTH]),
                 gt_scalar_arg(0), gt_scalar_arg(1));
    return NULL;
}

static const char *build_faulty(const gt_problem *problem, const gt_caps *caps, const int *values,
                                gt_recipe *recipe) {
    (void)caps, (void)values;
    return build(problem, recipe, fault);
}

static const char *build_sound(const gt_problem *problem, const gt_caps *caps, const int *values,
                               gt_recipe *recipe) {
    (void)caps, (void)values;
    return build(problem, recipe, SOUND);
}

static const gt_scalar scalars[] = {{.name = "alpha", .initial = 1}, {.name = "beta"}};

static gt_status resolve(gt_problem *problem) {
    int64_t length = problem->field[LENGTH];
    for (int i = 0; i < 2; i++)
        problem->operand[i] = (gt_operand){.name = i ? "y" : "x",
                                           .dtype = GT_F32,
                                           .access = i ? GT_READ_WRITE : GT_READ,
                                           .scaled_by = &scalars[i],
                                           .extent = {1, 1, 1, length}};
    problem->operand_count = 2;
    problem->flops = 3 * (double)length;
    return GT_OK;
}

static gt_status compute_on_host(const gt_problem *problem, const gt_host_data *data, int part,
                                 int parts) {
    const float *x = data->operand[0];
    float *y = data->operand[1];
    for (int64_t i = part; i < problem->field[LENGTH]; i += parts)
        y[i] =
            (float)(data->scalar[0] * x[i] + (data->scalar[1] != 0 ? data->scalar[1] * y[i] : 0));
    return GT_OK;
}

static double tolerance(const gt_problem *problem) {
    (void)problem;
    return 1e-5;
}

static void default_size(gt_problem *problem, const gt_caps *caps, int step) {
    (void)caps, (void)step;
    problem->field[LENGTH] = 256;
}

static const gt_param params[] = {GT_PARAM("unused", 1)};
static const gt_variant faulty = {"faulty", GT_NAIVE, sources, params, 1, suggest, build_faulty};
static const gt_variant sound = {"sound", GT_NAIVE, sources, params, 1, suggest, build_sound};
static const gt_variant *const variants[] = {&faulty, &sound};
static const gt_field fields[] = {GT_COMMON_FIELDS_UP_TO(GT_F32),
                                  {"n", GT_SIZE, GT_UNSET, 1, GT_LARGEST_SIZE, NULL, "length"}};
static const gt_op axpby = {.name = "axpby",
                            .fields = fields,
                            .field_count = GT_COUNT(fields),
                            .scalars = scalars,
                            .scalar_count = 2,
                            .variants = variants,
                            .variant_count = 2,
                            .resolve = resolve,
                            .compute_on_host = compute_on_host,
                            .tolerance = tolerance,
                            .default_size = default_size};

/* ---- A backend that counts, and fails on request ---- */

static gt_backend watched;
static int launches, launches_on_own_queue, compiles;
static gt_status launch_failure;
static gputune_context *gpu;

static gt_status watch_launch(gt_device *device, void *launched, const gt_launch *launch,
                              gt_value *values, void *stream) {
    launches++;
    launches_on_own_queue += stream == gpu->device.stream;
    return launch_failure ? gt_fail(launch_failure, "the device is out of order")
                          : gt_opencl.launch(device, launched, launch, values, stream);
}

static gt_status watch_compile(gt_device *device, const char *source, const gt_program *program,
                               gt_binary *binary) {
    compiles++;
    return gt_opencl.compile(device, source, program, binary);
}

static char folder[64];
static gputune_problem *problem;

/* Each spelling of the folder is new to the process's memory, as all are to another process. */
static void reopen(void) {
    static char option[256];
    if (!gpu)
        snprintf(option, sizeof option, "cache=%s", folder);
    gt_append(option, sizeof option, "/.");
    gputune_close(gpu);
    assert_ok(gputune_open(&gpu, "opencl:0", OPTIONS("db=", "site_db=", option)));
    watched = gt_opencl;
    watched.launch = watch_launch;
    watched.compile = watch_compile;
    gpu->device.backend = &watched;
    launches = launches_on_own_queue = compiles = 0;
}

static int set_up(void **state) {
    (void)state;
    snprintf(folder, sizeof folder, "/tmp/gputune-test-XXXXXX");
    assert_non_null(mkdtemp(folder));
    assert_ok(gputune_problem_create(&problem, "axpby"));
    assert_ok(gputune_problem_set(problem, "n", 4));
    fault = ALWAYS;
    launch_failure = GT_OK;
    reopen();
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    gputune_problem_destroy(problem);
    gputune_close(gpu);
    gpu = NULL;
    return remove_tree(folder);
}

static const char *variant_of(const gputune_config *config) {
    const char *name;
    assert_ok(gputune_config_text(config, "variant", &name));
    return name;
}

static const char *planned(const char *const *options) {
    gputune_plan *plan;
    const gputune_config *config;
    assert_ok(gputune_plan_create(&plan, gpu, problem, options));
    assert_ok(gputune_plan_config(plan, &config));
    const char *name = variant_of(config);
    gputune_plan_destroy(plan);
    return name;
}

static const char *looked_up(void) {
    gputune_config *config;
    assert_ok(gputune_lookup(&config, gpu, problem, NULL));
    const char *name = variant_of(config);
    gputune_config_destroy(config);
    return name;
}

static int remove_verdicts(void) {
    char pattern[128];
    glob_t found = {0};
    snprintf(pattern, sizeof pattern, "%s/*.verdict", folder);
    glob(pattern, 0, NULL, &found);
    int count = (int)found.gl_pathc;
    for (int i = 0; i < count; i++)
        assert_ok(remove(found.gl_pathv[i]));
    globfree(&found);
    return count;
}

TEST(each_kind_of_wrong_kernel_gives_way_to_the_next_choice) {
    static const int faults[] = {ALWAYS, PAST_100, WITH_BETA, PAST_THE_END};
    for (int i = 0; i < GT_COUNT(faults); i++) {
        fault = faults[i];
        assert_string_equal(planned(NULL), "sound");
    }
    assert_int_equal(launches_on_own_queue, 0);
    float y[4];
    fault = ALWAYS;
    assert_ok(
        gputune_compute_host(gpu, problem, (void *[]){(float[]){1, 2, 3, 4}, y}, 2, NULL, NULL));
    assert_floats(y, 1, 2, 3, 4);
}

TEST(a_verdict_is_reached_once_for_each_driver) {
    assert_string_equal(looked_up(), "faulty");
    assert_string_equal(planned(NULL), "sound");
    reopen();
    assert_string_equal(looked_up(), "sound");
    assert_ok(gputune_problem_set(problem, "n", 5000));
    assert_string_equal(planned(NULL), "sound");
    assert_int_equal(launches, 0);

    gt_append(gpu->device.info.driver, sizeof gpu->device.info.driver, "+1");
    assert_string_equal(looked_up(), "faulty");
}

TEST(a_wrong_kernel_is_refused_when_asked_for) {
    gputune_plan *plan;
    gputune_config *config;
    assert_fails(gputune_plan_create(&plan, gpu, problem, OPTIONS("variant=faulty")),
                 GPUTUNE_DEVICE_FAILED, "element 0 of y is");
    assert_fails(gputune_plan_create(&plan, gpu, problem, OPTIONS("variant=faulty")),
                 GPUTUNE_DEVICE_FAILED, "gave a wrong result");
    assert_fails(gputune_lookup(&config, gpu, problem, OPTIONS("variant=faulty")),
                 GPUTUNE_DEVICE_FAILED, "gave a wrong result");
}

TEST(binaries_without_verdicts_are_checked_without_compiling) {
    planned(NULL);
    assert_int_equal(remove_verdicts(), 2);
    reopen();
    assert_string_equal(planned(OPTIONS("compile=no")), "sound");
    assert_int_equal(compiles, 0);
    assert_int_equal(remove_verdicts(), 2);
}

TEST(the_kernels_for_unaligned_operands_are_checked) {
    fault = WHEN_UNALIGNED;
    assert_string_equal(planned(NULL), "faulty");
    gt_device *device = &gpu->device;
    gputune_buffer x[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(gt_device_allocate(device, 20, &x[i]));
        assert_ok(device->backend->upload(device, x[i], (float[]){0, 1, 2, 3, 4}, 20));
    }
    float y[4];
    assert_ok(gputune_compute(gpu, problem, (gputune_buffer[]){gt_buffer_at(x[0], 4), x[1]}, 2,
                              NULL, NULL));
    assert_ok(device->backend->download(device, y, x[1], sizeof y));
    assert_floats(y, 1, 2, 3, 4);
    for (int i = 0; i < 2; i++)
        gt_device_release(device, &x[i]);
}

TEST(a_check_is_not_recorded) {
    char path[sizeof folder + 16];
    gputune_recording *recording;
    int count;
    snprintf(path, sizeof path, "%s/record.csv", folder);
    assert_ok(setenv("GPUTUNE_RECORD", path, 1));
    assert_ok(gputune_record_start(gpu));
    planned(NULL);
    assert_ok(unsetenv("GPUTUNE_RECORD"));
    assert_true(launches > 0);
    assert_ok(gputune_recording_read(&recording, gpu, &count));
    assert_int_equal(count, 0);
    gputune_recording_destroy(recording);
    reopen();
    assert_int_equal(access(path, F_OK), -1);
}

TEST(a_failing_device_gives_no_verdict) {
    static const gt_status failures[] = {GT_DEVICE_FAILED, GT_NO_MEMORY};
    gputune_plan *plan;
    for (int i = 0; i < GT_COUNT(failures); i++) {
        launch_failure = failures[i];
        assert_fails(gputune_plan_create(&plan, gpu, problem, NULL), failures[i], "out of order");
    }
    assert_int_equal(remove_verdicts(), 0);
    launch_failure = GT_OK;
    assert_string_equal(planned(NULL), "sound");
}

static uint64_t kernels_of(const gt_config *config, const gt_problem *of, const gt_caps *caps) {
    gt_recipe recipe;
    assert_null(gt_config_build(config, of, caps, &recipe));
    return gt_kernels_hash(&recipe, NULL);
}

TEST(the_real_ops_are_checked_on_small_problems_with_the_same_kernels) {
    static const char *const keys[] = {
        "matmul m=2 n=2 k=2",
        "matmul m=8192 n=8192 k=8192",
        "matmul m=1 n=50257 k=4096 trans_b=1 dtype=f16",
        "matmul m=64 n=64 k=1000001 dtype=c64",
        "matmul m=8 n=8 k=8 batch=1000000",
        "matmul m=4000 n=4000 k=0",
        "conv2d height=8000 width=8000 filter_height=5 filter_width=5",
        "conv2d height=56 width=56 batch=64 in_channels=512 out_channels=512",
        "conv2d height=112 width=112 batch=64 in_channels=96 out_channels=96 groups=96 layout=nhwc",
        "haar height=8192 width=8192 levels=5 inverse=1",
        "haar height=4097 width=3001 levels=1 batch=3",
    };
    gt_caps kinds[] = {gpu->device.info.caps,
                       {.has_f64 = true,
                        .compute_units = 64,
                        .group_items = 256,
                        .vector_bytes = 16,
                        .shared_bytes = 48 << 10,
                        .cache_bytes = 4 << 20,
                        .memory_bytes = INT64_C(16) << 30,
                        .largest_buffer = INT64_C(4) << 30}};
    for (int i = 0; i < GT_COUNT(keys) * GT_COUNT(kinds); i++) {
        const gt_caps *caps = &kinds[i % GT_COUNT(kinds)];
        gt_problem real;
        gt_config config;
        char key[GT_KEY_SIZE];
        assert_ok(gt_problem_from_key(&real, keys[i / GT_COUNT(kinds)]));
        assert_ok(gt_problem_resolve(&real));
        assert_int_equal(gt_config_suggest(&real, caps, NULL, &config, 1), 1);
        gt_problem small = gt_small_problem(&real, &config, caps);
        gt_problem_key(&small, key);
        require_that(gt_relative_size(&small) < 8, "%s is not small", key);
        assert_int_equal(kernels_of(&config, &small, caps), kernels_of(&config, &real, caps));
    }
}

#define WITH_EMPTY_CACHE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_EMPTY_CACHE(each_kind_of_wrong_kernel_gives_way_to_the_next_choice),
        WITH_EMPTY_CACHE(a_verdict_is_reached_once_for_each_driver),
        WITH_EMPTY_CACHE(a_wrong_kernel_is_refused_when_asked_for),
        WITH_EMPTY_CACHE(binaries_without_verdicts_are_checked_without_compiling),
        WITH_EMPTY_CACHE(the_kernels_for_unaligned_operands_are_checked),
        WITH_EMPTY_CACHE(a_check_is_not_recorded),
        WITH_EMPTY_CACHE(a_failing_device_gives_no_verdict),
        WITH_EMPTY_CACHE(the_real_ops_are_checked_on_small_problems_with_the_same_kernels),
    };
    gt_device_info info;
    if (gt_device_find("opencl:0", &info) != GT_OK)
        return SKIPPED;
    return gt_op_register(&axpby) || cmocka_run_group_tests(tests, NULL, NULL);
}
