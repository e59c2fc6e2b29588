/* An op that is registered at run time, with operands of three types, two outputs, scalars of two
 * types and a grid of two dimensions. No other code knows it, yet it is planned, run and verified.
 *
 *   y = scale x + shift        in f64, from an f32 image x
 *   tally = tally + 1          in i32, for each row */
#include "fixture.h"
#include "op.h"

#include "keys.h"
#include "testing.h"

enum { ROWS = GT_FIRST_OP_FIELD, COLUMNS, FIELD_COUNT };
enum { X, Y, TALLY };
enum { SHIFT, SCALE };

static const gt_field fields[] = {
    GT_COMMON_FIELDS_UP_TO(GT_F32),
    [ROWS] = {"rows", GT_SIZE, GT_UNSET, 1, 1000, NULL, "of x"},
    [COLUMNS] = {"columns", GT_SIZE, GT_UNSET, 1, 1000, NULL, "of x"},
};

static const gt_scalar scalars[] = {
    [SHIFT] = {.name = "shift", .has_dtype = true, .dtype = GT_I32},
    [SCALE] = {.name = "scale", .initial = 1, .has_dtype = true, .dtype = GT_F64},
};

static gt_status resolve(gt_problem *problem) {
    int64_t rows = problem->field[ROWS];
    int64_t count = rows * problem->field[COLUMNS];
    problem->operand[X] =
        (gt_operand){.name = "x", .dtype = GT_F32, .access = GT_READ, .extent = {1, 1, 1, count}};
    problem->operand[Y] =
        (gt_operand){.name = "y", .dtype = GT_F64, .access = GT_WRITE, .extent = {1, 1, 1, count}};
    problem->operand[TALLY] = (gt_operand){.name = "tally",
                                           .dtype = GT_I32,
                                           .access = GT_READ_WRITE,
                                           .extent = {1, 1, 1, rows},
                                           .fill = {.has_range = true, .least = 7, .most = 7}};
    problem->operand_count = 3;
    problem->flops = 2.0 * (double)count;
    return GT_OK;
}

static gt_status on_host(const gt_problem *problem, const gt_host_data *data, int part, int parts) {
    int64_t columns = problem->field[COLUMNS];
    for (int64_t row = part; row < problem->field[ROWS]; row += parts) {
        for (int64_t i = row * columns; i < (row + 1) * columns; i++)
            ((double *)data->operand[Y])[i] =
                (double)(data->scalar[SCALE] * ((float *)data->operand[X])[i] +
                         data->scalar[SHIFT]);
        ((int32_t *)data->operand[TALLY])[row]++;
    }
    return GT_OK;
}

static double tolerance(const gt_problem *problem) {
    (void)problem;
    return 1e-14;
}

/* A `step` of 2 is wrong, and only in the second output. */
static const gt_param params[] = {GT_PARAM("step", 1, 2)};

static const char *const opencl_source[] = {
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "kernel void affine(global const float *x, long x_at, global double *y, long y_at,\n"
    "                   global int *tally, long tally_at, int shift, double scale) {\n"
    "    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);\n"
    "    y[y_at / 8 + i] = scale * x[x_at / 4 + i] + shift;\n"
    "    if (get_global_id(0) == 0) tally[tally_at / 4 + get_global_id(1)] += step_size;\n"
    "}\n",
    NULL};

static const char *const cuda_source[] = {
    "extern \"C\" __global__ void affine(const float *x, double *y, int *tally, int shift,\n"
    "                                  double scale) {\n"
    "    int i = blockIdx.y * gridDim.x + blockIdx.x;\n"
    "    y[i] = scale * x[i] + shift;\n"
    "    if (blockIdx.x == 0) tally[blockIdx.y] += step_size;\n"
    "}\n",
    NULL};

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    (void)problem, (void)caps;
    values[0] = 1;
    return number == 0;
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    int program = gt_add_plain_program(recipe, caps->is_cuda ? cuda_source : opencl_source);
    gt_define(recipe, "step_size", values[0]);
    gt_launch *launch = gt_add_launch(recipe, program, "affine", problem->field[COLUMNS], 1);
    launch->grid[1] = problem->field[ROWS];
    GT_ARGUMENTS(launch, gt_operand_arg(X), gt_operand_arg(Y), gt_operand_arg(TALLY),
                 gt_scalar_arg(SHIFT), gt_scalar_arg(SCALE));
    return NULL;
}

static const gt_variant plain = {"plain", GT_NAIVE, opencl_source, params, 1, suggest, build};
static const gt_variant *const variants[] = {&plain};

static const gt_op affine = {.name = "affine",
                             .fields = fields,
                             .field_count = FIELD_COUNT,
                             .scalars = scalars,
                             .scalar_count = GT_COUNT(scalars),
                             .variants = variants,
                             .variant_count = 1,
                             .resolve = resolve,
                             .compute_on_host = on_host,
                             .tolerance = tolerance};

/* ---- The tests ---- */

static gputune_context *gpu;

TEST(host_arrays_travel_as_their_operands_say) {
    struct {
        int32_t shift;
        double scale;
    } given = {10, 0.1};
    float x[] = {1, 2, 3, 4, 5, 6};
    double y[6];
    int32_t tally[] = {4, 8};
    gputune_problem *problem;
    assert_ok(gputune_problem_from_key(&problem, "affine rows=2 columns=3"));
    assert_ok(gputune_compute_host(gpu, problem, (void *[]){x, y, tally}, 3, &given, NULL));
    for (int i = 0; i < 6; i++)
        assert_true(y[i] > 10.1 + 0.1 * i - 1e-13 && y[i] < 10.1 + 0.1 * i + 1e-13);
    assert_true(tally[0] == 5 && tally[1] == 9);
    assert_fails(gputune_compute_host(gpu, problem, (void *[]){x, y, x}, 3, NULL, NULL), GT_INVALID,
                 "in place");
    gputune_problem_destroy(problem);
}

TEST(every_output_is_verified) {
    gt_problem problem = from_key("affine rows=5 columns=7 unaligned=1");
    gt_case of = gt_plain_case(&problem);
    gt_fixture *fixture;
    of.scalars[SHIFT] = -2;
    assert_ok(gt_fixture_create(&fixture, gpu, &of));
    for (int step = 2; step > 0; step--) {
        gt_config config = {&plain, {step}};
        gputune_plan *plan;
        assert_ok(gt_plan_create(&plan, gpu, &problem,
                                 &(gt_plan_options){.config = &config, .bare = true}));
        if (step == 2)
            assert_fails(gt_fixture_verify(fixture, plan), GT_WRONG_RESULT, "of tally is 9, not 8");
        else
            assert_ok(gt_fixture_verify(fixture, plan));
        gt_plan_release(plan);
    }
    gt_fixture_free(fixture);
}

TEST(an_incomplete_op_is_refused) {
    gt_op partial = affine;
    partial.compute_on_host = NULL;
    assert_fails(gt_op_register(&partial), GT_INVALID, "lacks");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_arrays_travel_as_their_operands_say),
        cmocka_unit_test(every_output_is_verified),
        cmocka_unit_test(an_incomplete_op_is_refused),
    };
    if (gt_op_register(&affine) != GT_OK || gputune_open(&gpu, NULL, NULL) != GPUTUNE_OK)
        return 1;
    int failed =
        gpu->device.info.caps.has_f64 ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED;
    gputune_close(gpu);
    return failed;
}
