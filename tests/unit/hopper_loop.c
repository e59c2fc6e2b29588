/* The ways in which `hopper`'s blocks work together, which random cases seldom reach. This needs
 * sm_90, real or fake: GPUTUNE_DEVICE, or else device 0. */
#include "context.h"
#include "fixture.h"

#include "keys.h"
#include "testing.h"

#include <stdio.h>

static gputune_context *gpu;

static void check(const char *fields, const char *params, int launches) {
    char key[GT_KEY_SIZE];
    snprintf(key, sizeof key, "matmul %s", fields);
    gt_problem problem = from_key(key);
    gt_config config;
    gputune_plan *plan;
    assert_ok(gt_config_parse(problem.op, "hopper", params, &config));
    gt_plan_options options = {.config = &config, .bare = true};
    assert_ok(gt_plan_create(&plan, gpu, &problem, &options));
    const gt_recipe *recipe = &plan->main.recipe;
    for (int i = recipe->main_launch; i < recipe->launch_count; i++)
        launches -= recipe->launches[i].condition != GT_IF_NO_ALPHA;
    assert_int_equal(launches, 0);
    if (strstr(fields, "b_dtype")) /* nothing is unpacked first */
        assert_int_equal(recipe->main_launch, 0);
    gt_plan_release(plan);
    for (int beta = 0; beta <= 1; beta++) {
        gt_case of = gt_plain_case(&problem);
        gt_fixture *fixture;
        of.scalars[1] = beta;
        assert_ok(gt_fixture_create(&fixture, gpu, &of));
        assert_ok(gt_plan_create(&plan, gpu, &problem, &(gt_plan_options){.config = &config}));
        assert_ok(gt_fixture_verify(fixture, plan));
        gt_plan_release(plan);
        gt_fixture_free(fixture);
    }
}

/* One row of `jobs` blocks, with ragged edges and a k long enough to be worth sharing. */
static void check_jobs(int jobs, const char *options) {
    char fields[GT_KEY_SIZE];
    snprintf(fields, sizeof fields, "m=61 n=%d k=5398 %s", 32 * jobs - 2, options);
    check(fields, "block_m=64 block_n=32 share_tail=1 band=8", 2);
}

static void check_every_meeting(const char *options) {
    int units = gpu->device.info.caps.compute_units;
    check_jobs(1, options);                     /* no whole round */
    check_jobs(units + 1, options);             /* many helpers for one job */
    check_jobs(units + units / 2 + 1, options); /* a helper's run crosses into the next job */
    check_jobs(3 * units / 4, options);         /* and through several */
}

TEST(stream_k_in_f64) {
    check_every_meeting("dtype=f64 bias=1 activation=relu");
}

TEST(stream_k_in_c128) {
    check_every_meeting("dtype=c128 trans_a=1 conj_a=1 trans_b=1");
}

TEST(thin_blocks_go_round_their_stages) {
    check("m=5 n=200 k=1160 trans_b=1 dtype=bf16 bias=1", "block_m=16 block_n=48", 1);
    check("m=27 n=72 k=200 dtype=f16 residual=1", "block_m=32 block_n=32", 1);
}

TEST(clusters_multicast_any_width) {
    check("m=150 n=344 k=584 trans_b=1 dtype=bf16", "block_m=64 block_n=112 cluster=2", 1);
    check("m=72 n=88 k=136 trans_a=1 dtype=f16 bias=1", "block_m=64 block_n=16 cluster=2", 1);
}

TEST(clusters_share_a) {
    check("m=150 n=232 k=584 trans_b=1 dtype=bf16 bias=1",
          "block_m=128 block_n=80 cluster=2 share_a=1", 1);
    check("m=100 n=136 k=136 trans_b=1 dtype=f16 gated=1",
          "block_m=64 block_n=128 cluster=2 share_a=1", 1);
}

/* Each block has several jobs, with ragged edges. */
static void check_deferred(int block_m, const char *options, const char *params) {
    char fields[GT_KEY_SIZE];
    snprintf(fields, sizeof fields, "m=%d trans_b=1 %s",
             block_m * (gpu->device.info.caps.compute_units + 2) - 20, options);
    check(fields, params, 1);
}

TEST(results_are_deferred_into_the_next_job) {
    check_deferred(128, "n=392 k=520 dtype=bf16 bias=1 activation=gelu",
                   "block_m=128 block_n=256 cluster=2 slots=2 overlap=1");
    check_deferred(64, "n=312 k=72 dtype=f16 bias=1 residual=1",
                   "block_m=64 block_n=208 overlap=1");
    check_deferred(192, "n=200 k=136 dtype=bf16", "block_m=192 block_n=112 overlap=1");
    check_deferred(128, "n=600 k=648 dtype=f16",
                   "block_m=128 block_n=240 cluster=2 share_a=1 overlap=1");
    check_deferred(64, "n=200 k=264 dtype=bf16 bias=1 gated=1 activation=silu",
                   "block_m=64 block_n=256 overlap=1");
    check_deferred(64, "n=104 k=272 a_dtype=i8 b_dtype=i8 scale_a=row scale_b=column",
                   "block_m=64 block_n=64 overlap=1");
}

TEST(deep_pipelines_go_round_their_stages) {
    check("m=70 n=88 k=1800 trans_b=1 dtype=bf16", "block_m=64 block_n=48 most_stages=12", 1);
}

TEST(clusters_share_out_k) {
    check("m=100 n=88 k=712 trans_b=1 dtype=bf16 bias=1 residual=1 activation=gelu",
          "block_m=128 block_n=80 cluster_k=4", 1);
    check("m=9 n=136 k=328 trans_b=1 dtype=f16 gated=1 activation=silu",
          "block_m=16 block_n=128 cluster_k=2 resident=2", 1);
    check("m=40 n=40 k=900 dtype=i32", "block_m=64 block_n=48 cluster_k=3 split_k=2", 2);
}

TEST(parts_of_b_are_read_in_place) {
    check("m=9 n=203 k=328 n2=32 n3=43 trans_b=1 dtype=bf16 bias=1", "block_m=16 block_n=48", 1);
    check("m=150 n=328 k=136 n2=136 trans_b=1 dtype=f16 residual=1",
          "block_m=64 block_n=128 cluster=2", 1);
    check("m=20 n=72 k=328 n2=72 trans_b=1 dtype=bf16 gated=1 activation=silu",
          "block_m=32 block_n=96 cluster_k=2", 1);
    check("m=20 n=72 k=328 n2=72 trans_b=1 dtype=bf16 gated=1", "block_m=32 block_n=96 split_k=2",
          2);
}

TEST(a_transposed_tf32_operand_goes_through_registers) {
    check("m=204 n=72 k=300 trans_a=1 trans_b=1 math=tf32", "block_m=192 block_n=48", 1);
    check("m=70 n=140 k=200 math=tf32 bias=1 residual=1", "block_m=64 block_n=80 cluster=2 swap=1",
          1);
    check("m=9 n=100 k=520 batch=2 math=tf32 bias=1", "block_m=128 block_n=16 swap=1 split_k=2", 2);
}

TEST(bytes_go_to_the_tensor_cores_as_they_are) {
    check("m=150 n=168 k=656 trans_b=1 dtype=bf16 a_dtype=e4m3 b_dtype=e4m3 scale_a=row "
          "scale_b=column bias=1 residual=1",
          "block_m=64 block_n=144 cluster=2", 1);
    check("m=9 n=72 k=528 trans_b=1 dtype=f16 a_dtype=i8 b_dtype=i8 scale_a=tensor scale_b=column "
          "gated=1 activation=silu",
          "block_m=16 block_n=160 cluster_k=2", 1);
    check("m=70 n=41 k=400 trans_b=1 dtype=i32 a_dtype=i8 b_dtype=i8", "block_m=128 block_n=48", 1);
    check("m=70 n=40 k=528 batch=2 trans_b=1 a_dtype=e5m2 b_dtype=e4m3 scale_b=tensor",
          "block_m=64 block_n=48 split_k=2", 2);
}

TEST(the_widest_blocks_make_short_sums_of_each_half) {
    check("m=150 n=296 k=400 trans_b=1 dtype=bf16 a_dtype=e4m3 b_dtype=e4m3 scale_a=row "
          "scale_b=column",
          "block_m=128 block_n=256", 1);
    check("m=70 n=232 k=200 math=split", "block_m=64 block_n=224 cluster=2", 2);
}

TEST(warps_exchange_their_squares_of_a_result_by_columns) {
    int units = gpu->device.info.caps.compute_units;
    char fields[GT_KEY_SIZE];
    snprintf(fields, sizeof fields,
             "m=171 n=%d k=384 trans_b=1 dtype=bf16 b_dtype=i4 bias=1 residual=1 activation=relu",
             128 * units + 24);
    check(fields, "block_m=128 block_n=96 slots=2 swap=1", 1);
    check("m=9 n=200 k=2432 trans_b=1 dtype=f16 b_dtype=i4 zero_points=1",
          "block_m=128 block_n=16 resident=2 swap=1", 1);
    snprintf(fields, sizeof fields, "m=8 n=%d k=256 trans_b=1 dtype=bf16 b_dtype=i4 bias=1",
             256 * units + 72);
    check(fields, "block_m=256 block_n=16 swap=1", 1);
    check("m=27 n=600 k=1408 trans_b=1 dtype=bf16 b_dtype=i4 zero_points=1 residual=1",
          "block_m=256 block_n=32 cluster=2 swap=1", 1);
}

/* k ends within a run of steps, and slices start within the groups that a warp holds at once. */
TEST(packed_weights_are_widened_in_registers) {
    int units = gpu->device.info.caps.compute_units;
    char fields[GT_KEY_SIZE];
    snprintf(fields, sizeof fields,
             "m=5 n=%d k=352 trans_b=1 dtype=f16 b_dtype=i4 group_size=32 zero_points=1 bias=1",
             64 * (units + 2) - 3);
    check(fields, "block_m=64 block_n=16 swap=1", 1);
    check("m=70 n=200 k=1408 trans_b=1 dtype=bf16 b_dtype=i4 residual=1",
          "block_m=128 block_n=48 cluster_k=3 swap=1", 1);
    check("m=20 n=100 k=704 trans_b=1 dtype=bf16 b_dtype=i4 group_size=64 zero_points=1 gated=1",
          "block_m=64 block_n=32 cluster=2 split_k=2 swap=1", 2);
    check("m=33 n=200 k=304 batch=2 trans_b=1 dtype=bf16 b_dtype=i8 scale_b=column bias=1",
          "block_m=192 block_n=48 swap=1", 1);
    check("m=6 n=300 k=1200 trans_b=1 dtype=bf16 b_dtype=e4m3 scale_b=column out_dtype=f32",
          "block_m=256 block_n=16 swap=1", 1);
    check("m=72 n=70 k=176 layout=col trans_a=1 dtype=f16 b_dtype=e4m3 scale_b=column",
          "block_m=64 block_n=80", 1);
}

/* In the second, some consumers are left with no run at all. */
TEST(consumers_share_out_k) {
    check("m=9 n=200 k=5504 trans_b=1 dtype=bf16 b_dtype=i4 zero_points=1 bias=1 residual=1",
          "block_m=64 block_n=16 consumer_k=2 swap=1", 1);
    check("m=20 n=100 k=1344 trans_b=1 dtype=f16 b_dtype=i4 group_size=64 zero_points=1",
          "block_m=64 block_n=32 cluster_k=2 consumer_k=4 swap=1", 1);
    check("m=7 n=300 k=1792 trans_b=1 dtype=bf16 b_dtype=i4",
          "block_m=256 block_n=16 cluster_k=3 swap=1", 1);
    check("m=3 n=136 k=1200 trans_b=1 dtype=bf16 b_dtype=i8 scale_b=column",
          "block_m=128 block_n=16 consumer_k=2 swap=1", 1);
}

/* Some consumers have a tile fewer than others, some have no run, and the last block is ragged. */
TEST(warps_share_out_k) {
    check("m=13 n=300 k=2432 trans_b=1 dtype=bf16 b_dtype=i4 zero_points=1 bias=1 residual=1",
          "block_m=144 block_n=16 warp_k=4 swap=1", 1);
    check("m=5 n=250 k=1312 trans_b=1 dtype=f16 b_dtype=i4 group_size=32 zero_points=1",
          "block_m=224 block_n=16 warp_k=4 cluster_k=2 swap=1", 1);
    check("m=16 n=101 k=2880 trans_b=1 dtype=bf16 b_dtype=i4 group_size=64 out_dtype=f32",
          "block_m=80 block_n=16 warp_k=4 consumer_k=2 swap=1", 1);
    check("m=8 n=72 k=1536 trans_b=1 dtype=f16 b_dtype=i4 gated=1 activation=silu",
          "block_m=48 block_n=16 warp_k=4 consumer_k=4 cluster_k=3 swap=1", 1);
}

/* Neither half of the weight ends with a block, nor starts with a tile. */
TEST(packed_weights_are_gated_in_the_loop) {
    int units = gpu->device.info.caps.compute_units;
    char fields[GT_KEY_SIZE];
    snprintf(fields, sizeof fields,
             "m=70 n=%d k=384 trans_b=1 dtype=bf16 b_dtype=i4 zero_points=1 gated=1 bias=1 "
             "activation=silu",
             64 * units + 21);
    check(fields, "block_m=128 block_n=48 cluster=2 swap=1", 1);
    check("m=13 n=171 k=1408 trans_b=1 dtype=bf16 b_dtype=i4 zero_points=1 gated=1 bias=1",
          "block_m=112 block_n=16 warp_k=4 consumer_k=2 cluster_k=2 swap=1", 1);
    check("m=9 n=200 k=528 trans_b=1 dtype=f16 b_dtype=i8 scale_b=column gated=1 bias=1 "
          "activation=gelu",
          "block_m=256 block_n=16 cluster_k=2 swap=1", 1);
    check("m=20 n=43 k=400 batch=2 trans_b=1 dtype=bf16 b_dtype=e4m3 scale_b=tensor gated=1 "
          "out_dtype=f32",
          "block_m=64 block_n=32 consumer_k=2 swap=1", 1);
}

/* Small blocks have several producer warps, whose turns go on from job to job. */
TEST(producer_warps_take_turns) {
    int units = gpu->device.info.caps.compute_units;
    char fields[GT_KEY_SIZE];
    snprintf(fields, sizeof fields, "m=%d n=56 k=392 trans_b=1 dtype=bf16 bias=1 residual=1",
             64 * (2 * units + 2) - 3);
    check(fields, "block_m=64 block_n=64 cluster=2", 1);
}

int main(void) {
    if (gputune_open(&gpu, NULL, (const char *[]){"db=", "site_db=", NULL}) != GPUTUNE_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stream_k_in_f64),
        cmocka_unit_test(stream_k_in_c128),
        cmocka_unit_test(thin_blocks_go_round_their_stages),
        cmocka_unit_test(clusters_multicast_any_width),
        cmocka_unit_test(clusters_share_a),
        cmocka_unit_test(results_are_deferred_into_the_next_job),
        cmocka_unit_test(deep_pipelines_go_round_their_stages),
        cmocka_unit_test(clusters_share_out_k),
        cmocka_unit_test(parts_of_b_are_read_in_place),
        cmocka_unit_test(a_transposed_tf32_operand_goes_through_registers),
        cmocka_unit_test(bytes_go_to_the_tensor_cores_as_they_are),
        cmocka_unit_test(the_widest_blocks_make_short_sums_of_each_half),
        cmocka_unit_test(warps_exchange_their_squares_of_a_result_by_columns),
        cmocka_unit_test(packed_weights_are_widened_in_registers),
        cmocka_unit_test(consumers_share_out_k),
        cmocka_unit_test(warps_share_out_k),
        cmocka_unit_test(packed_weights_are_gated_in_the_loop),
        cmocka_unit_test(producer_warps_take_turns),
    };
    int result = SKIPPED;
    if (gpu->device.info.caps.arch == 90)
        result = cmocka_run_group_tests(tests, NULL, NULL);
    else
        puts("skipped: it needs a CUDA GPU with sm_90");
    gputune_close(gpu);
    return result;
}
