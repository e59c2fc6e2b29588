/* `hopper` with share_tail=1, for each way in which jobs and blocks can meet. This needs sm_90,
 * real or fake: GPUTUNE_DEVICE, or else device 0. */
#include "context.h"
#include "fixture.h"

#include "keys.h"
#include "testing.h"

#include <stdio.h>

static gputune_context *gpu;

/* One row of `jobs` blocks, with ragged edges and a k long enough to be worth sharing. */
static void check_jobs(int jobs, const char *options) {
    char key[GT_KEY_SIZE];
    snprintf(key, sizeof key, "matmul m=61 n=%d k=5398 %s", 32 * jobs - 2, options);
    gt_problem problem = from_key(key);
    gt_config config;
    gt_fixture *fixture;
    gputune_plan *plan;
    assert_ok(gt_config_parse(
        problem.op, "hopper",
        "block_m=64 block_n=32 cluster=1 slots=1 resident=1 share_tail=1 band=8 split_k=1",
        &config));
    gt_case of = gt_plain_case(&problem);
    of.scalars[1] = 0.5;
    assert_ok(gt_fixture_create(&fixture, gpu, &of));
    assert_ok(gt_plan_create(&plan, gpu, &problem, &(gt_plan_options){.config = &config}));
    const gt_recipe *recipe = &plan->main.recipe;
    assert_string_equal(recipe->launches[recipe->main_launch + 1].entry, "matmul_hopper_fixup");
    assert_ok(gt_fixture_verify(fixture, plan));
    gt_plan_release(plan);
    gt_fixture_free(fixture);
}

static void check_every_meeting(const char *options) {
    int units = gpu->device.info.caps.compute_units;
    check_jobs(1, options);                     /* no whole round */
    check_jobs(units + 1, options);             /* many helpers for one job */
    check_jobs(units + units / 2 + 1, options); /* a helper's run crosses into the next job */
    check_jobs(3 * units / 4, options);         /* and through several */
}

TEST(in_f64) {
    check_every_meeting("dtype=f64 bias=1 activation=relu");
}

TEST(in_c128) {
    check_every_meeting("dtype=c128 trans_a=1 conj_a=1 trans_b=1");
}

int main(void) {
    if (gputune_open(&gpu, NULL, (const char *[]){"db=", "site_db=", NULL}) != GPUTUNE_OK)
        return 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(in_f64), cmocka_unit_test(in_c128)};
    int result = SKIPPED;
    if (gpu->device.info.caps.arch == 90)
        result = cmocka_run_group_tests(tests, NULL, NULL);
    else
        puts("skipped: it needs a CUDA GPU with sm_90");
    gputune_close(gpu);
    return result;
}
