/* Haar transforms of the largest and the smallest values, in each variant on GPUTUNE_DEVICE or else
 * device 0, and on the host. The reference works in long double. */
#include "context.h"
#include "haar.h"
#include "plan.h"

#include "keys.h"
#include "testing.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static gputune_context *gpu;

static void run_on_device(const gt_problem *problem, const gt_config *config,
                          const gt_host_data *data) {
    gt_device *device = &gpu->device;
    gputune_buffer buffers[2];
    gputune_plan *plan;
    for (int i = 0; i < 2; i++)
        assert_ok(gt_device_allocate(device, gt_operand_bytes(problem, i), &buffers[i]));
    assert_ok(device->backend->upload(device, buffers[HAAR_INPUT], data->operand[HAAR_INPUT],
                                      gt_operand_bytes(problem, HAAR_INPUT)));
    assert_ok(gt_plan_create(&plan, gpu, problem, &(gt_plan_options){.config = config}));
    assert_ok(gputune_plan_run(plan, buffers, 2, NULL, NULL));
    assert_ok(device->backend->download(device, data->operand[HAAR_OUTPUT], buffers[HAAR_OUTPUT],
                                        gt_operand_bytes(problem, HAAR_OUTPUT)));
    gt_plan_release(plan);
    for (int i = 0; i < 2; i++)
        gt_device_release(device, &buffers[i]);
}

/* A result that does not fit must be infinite. Returns how many fit. */
static int64_t compare(const gt_problem *problem, const gt_host_data *data, double tolerance,
                       const char *who) {
    gt_dtype dtype = gt_problem_dtype(problem);
    double largest = dtype == GT_F32 ? FLT_MAX : DBL_MAX;
    const gt_operand *output = &problem->operand[HAAR_OUTPUT];
    int64_t fitting = 0;
    for (int64_t i = 0; i < gt_operand_elements(output); i++) {
        const int64_t at[4] = {0, 0, i / output->extent[3], i % output->extent[3]};
        double expected = (double)gt_haar_reference(problem, data, at);
        double got = gt_load(dtype, data->operand[HAAR_OUTPUT], i);
        bool fits = fabs(expected) <= largest;
        require_that(fits ? fabs(got - expected) <= tolerance : isinf(got),
                     "%s: element %" PRId64 " is %g, not %g", who, i, got, expected);
        fitting += fits;
    }
    return fitting;
}

/* Inputs are random multiples of `unit`, up to `most` of them. */
static void check(const char *key, double unit, int most, double tolerance) {
    gt_problem problem = from_key(key);
    gt_host_data data = {0};
    uint64_t random = 1;
    for (int i = 0; i < 2; i++)
        require_that(data.operand[i] = malloc(gt_operand_bytes(&problem, i)), "out of memory");
    for (int64_t i = 0; i < gt_operand_elements(&problem.operand[HAAR_INPUT]); i++)
        gt_store(gt_problem_dtype(&problem), data.operand[HAAR_INPUT], i,
                 unit * (double)gt_random_between(&random, -most, most));

    print_message("%s\n", key);
    assert_ok(gt_haar_on_host(&problem, &data, 0, 1));
    assert_ok(gt_haar_finish_on_host(&problem, &data));
    assert_true(compare(&problem, &data, tolerance, "the host") >
                gt_operand_elements(&problem.operand[HAAR_OUTPUT]) / 2);
    for (int v = 0; v < gt_haar.variant_count; v++) {
        gt_config config;
        if (!gt_config_suggest(&problem, &gpu->device.info.caps, gt_haar.variants[v], &config, 1))
            continue;
        run_on_device(&problem, &config, &data);
        compare(&problem, &data, tolerance, config.variant->name);
    }
    for (int i = 0; i < 2; i++)
        free(data.operand[i]);
}

/* Deep enough for several passes in every variant, with whole tiles and cut ones. */
static const char *const sizes[] = {"height=131 width=260 levels=7", "dims=1 width=4500 levels=12"};

TEST(no_sum_and_no_inner_average_overflows) {
    static const char *const kinds[] = {"", "inverse=1", "norm=average"};
    char key[GT_KEY_SIZE];
    for (int i = 0; i < GT_COUNT(sizes) * GT_COUNT(kinds); i++) {
        snprintf(key, sizeof key, "haar %s %s", sizes[i % 2], kinds[i / 2]);
        check(key, 3.4e35, 1000, 1e-5 * FLT_MAX);
    }
    check("haar height=64 width=256 inverse=1 norm=average", 2.3e35, 1000, 1e-5 * FLT_MAX);
    if (gpu->device.info.caps.has_f64) {
        check("haar height=131 width=260 levels=7 dtype=f64", 1.7e305, 1000, 1e-14 * DBL_MAX);
        check("haar dims=1 width=4500 levels=12 dtype=f64 inverse=1", 1.7e305, 1000,
              1e-14 * DBL_MAX);
    }
}

/* Scaling before adding would lose these. OpenCL lets a device flush subnormal numbers. */
TEST(the_smallest_values_keep_their_precision) {
    double least = gpu->device.info.caps.is_cuda ? 0x1p-149 : 0x1p-126;
    check("haar height=131 width=260 levels=7 norm=average", 0x1p14 * least, 1, least / 4);
    check("haar height=131 width=260 levels=7", 0x1p7 * least, 1, least / 4);
}

int main(void) {
    if (gputune_open(&gpu, NULL, (const char *[]){"db=", "site_db=", NULL}) != GPUTUNE_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_sum_and_no_inner_average_overflows),
        cmocka_unit_test(the_smallest_values_keep_their_precision),
    };
    int result = cmocka_run_group_tests(tests, NULL, NULL);
    gputune_close(gpu);
    return result;
}
