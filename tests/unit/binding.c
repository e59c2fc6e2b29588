/* What a binding needs of the public library, on a real device: GPUTUNE_DEVICE, or else device 0.
 */
#include "gputune.h"

#include "context.h"
#include "db.h"
#include "folders.h"
#include "select.h"
#include "testing.h"

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define KEY "matmul m=64 n=64 k=64"
#define SPLIT "block_m=32 block_n=32 block_k=8 tile_m=4 tile_n=4 lanes_n=8 order=0 split_k=2"
#define WHOLE "block_m=32 block_n=32 block_k=8 tile_m=4 tile_n=4 lanes_n=8 order=0 split_k=1"

enum { SIDE = 64, AREA = SIDE * SIDE, BYTES = AREA * sizeof(float), SPLIT_BYTES = 2 * BYTES };

static char folder[64], database[96];
static gputune_context *gpu;
static gputune_problem *problem;
static gputune_buffer operands[3];

static int set_up(void **state) {
    (void)state;
    static float ones[AREA];
    char option[128];
    snprintf(folder, sizeof folder, "/tmp/gputune-test-XXXXXX");
    assert_non_null(mkdtemp(folder));
    snprintf(database, sizeof database, "%s/tuning.db", folder);
    snprintf(option, sizeof option, "db=%s", database);
    assert_ok(gputune_open(&gpu, NULL, OPTIONS(option, "site_db=", "shipped=no")));
    assert_ok(gputune_problem_from_key(&problem, KEY));
    for (int i = 0; i < AREA; i++)
        ones[i] = 1;
    for (int i = 0; i < 3; i++) {
        assert_ok(gputune_buffer_allocate(gpu, BYTES, &operands[i]));
        assert_ok(gputune_buffer_write(gpu, operands[i], ones, BYTES, NULL));
    }
    return 0;
}

/* The operands go with the context. */
static int tear_down(void **state) {
    (void)state;
    gputune_problem_destroy(problem);
    gputune_close(gpu);
    return remove_tree(folder);
}

static void assert_c_is(float expected) {
    static float c[AREA];
    assert_ok(gputune_buffer_read(gpu, c, operands[2], BYTES, NULL));
    for (int i = 0; i < AREA; i++)
        require_that(c[i] == expected, "element %d is %g, not %g", i, c[i], expected);
}

static void store(gt_table table, const char *params, double time_us) {
    gt_record record = gt_subject(&gpu->device, gt_op_at(0), KEY);
    record.text[GT_VARIANT] = "tiled";
    record.text[GT_PARAMS] = params;
    record.text[GT_SOURCE] = record.text[GT_DRIVER] = record.text[GT_COMPILER] = "any";
    record.text[GT_OUTCOME] = GT_OUTCOME_OK;
    record.text[GT_NOTE] = "";
    record.time_us = time_us;
    gt_db db;
    require_that(gt_db_open_to_write(&db, database, 1000) && gt_db_put(&db, table, &record), "%s",
                 db.error);
    gt_db_close(&db);
}

TEST(each_listed_device_opens_by_its_id) {
    gputune_devices *devices;
    int count;
    const char *listed, *opened;
    int64_t value;
    assert_ok(gputune_devices_list(&devices, &count));
    assert_true(count > 0);
    for (int i = 0; i < count; i++) {
        gputune_context *context;
        assert_ok(gputune_device_text(devices, i, "id", &listed));
        assert_ok(gputune_open(&context, listed, NULL));
        for (const char *const *name = OPTIONS("name", "type", "driver", "compiler", "backend");
             *name; name++) {
            assert_ok(gputune_device_text(devices, i, *name, &listed));
            assert_ok(gputune_context_text(context, *name, &opened));
            assert_string_equal(listed, opened);
        }
        assert_ok(gputune_device_get(devices, i, "units", &value));
        assert_int_equal(value, context->device.info.caps.compute_units);
        assert_ok(gputune_devices_absent(devices, context->device.backend->name, &listed));
        assert_string_equal(listed, "");
        gputune_close(context);
    }
    assert_ok(gputune_device_text(devices, 0, "backend", &opened));
    assert_ok(gputune_devices_absent(devices, "cuda", &listed));
    assert_int_equal(*listed != '\0', strcmp(opened, "cuda") != 0);
    assert_fails(gputune_device_get(devices, count, "units", &value), GPUTUNE_INVALID, "no device");
    assert_fails(gputune_device_get(devices, 0, "colour", &value), GPUTUNE_INVALID, "'colour'");
    assert_fails(gputune_devices_absent(devices, "metal", &listed), GPUTUNE_INVALID, "'metal'");
    gputune_devices_destroy(devices);
}

/* Sets a height, every required field, and every choice by the name of its default. */
static gputune_problem *least_problem(const char *op) {
    gputune_problem *made;
    int64_t fields, required, value;
    const char *name, *kind;
    char choice[GPUTUNE_TEXT_SIZE];
    assert_ok(gputune_problem_create(&made, op));
    assert_ok(gputune_op_get(op, "fields", &fields));
    for (int i = 0; i < fields; i++) {
        assert_ok(gputune_field_text(op, i, "name", &name));
        assert_ok(gputune_field_text(op, i, "kind", &kind));
        assert_ok(gputune_field_get(op, i, "required", &required));
        assert_ok(gputune_field_get(op, i, "default", &value));
        if (required || !strcmp(name, "height"))
            assert_ok(gputune_problem_set(made, name, 8));
        if (strcmp(kind, "choice") != 0)
            continue;
        assert_ok(gputune_field_choice(op, i, value, choice, sizeof choice));
        assert_ok(gputune_problem_set_text(made, name, choice));
    }
    return made;
}

TEST(every_op_describes_itself_well_enough_to_make_a_problem) {
    int count;
    const char *op;
    assert_ok(gputune_op_count(&count));
    assert_true(count >= 3);
    for (int i = 0; i < count; i++) {
        char key[GPUTUNE_TEXT_SIZE], again[GPUTUNE_TEXT_SIZE];
        gputune_problem *copy;
        assert_ok(gputune_op_name(i, &op));
        gputune_problem *made = least_problem(op);
        assert_ok(gputune_problem_key(made, key, sizeof key));
        assert_ok(gputune_problem_from_key(&copy, key));
        assert_ok(gputune_problem_key(copy, again, sizeof again));
        assert_string_equal(key, again);
        gputune_problem_destroy(made);
        gputune_problem_destroy(copy);
    }
    char text[8];
    int64_t variants;
    assert_ok(gputune_op_get("matmul", "variants", &variants));
    assert_ok(gputune_variant_name("matmul", (int)variants - 1, &op));
    assert_string_equal(op, "per-element");
    assert_ok(gputune_field_choice("matmul", 0, GPUTUNE_BF16, text, sizeof text));
    assert_string_equal(text, "bf16");
    assert_fails(gputune_field_choice("haar", 0, 99, text, 8), GPUTUNE_INVALID, "no choice 99");
    assert_fails(gputune_field_text("haar", 99, "name", &op), GPUTUNE_INVALID, "no field 99");
    assert_fails(gputune_op_name(count, &op), GPUTUNE_INVALID, "no op");
}

static int64_t operand_value(const gputune_problem *of, int operand, const char *name) {
    int64_t value;
    assert_ok(gputune_operand_get(of, operand, name, &value));
    return value;
}

TEST(a_problem_has_a_key_and_describes_its_operands) {
    gputune_problem *layer;
    char key[GPUTUNE_TEXT_SIZE];
    int count;
    const char *name;
    gputune_dtype dtype;
    assert_ok(gputune_problem_from_key(&layer, "matmul dtype=f16 bias=1 k=16 n=24 m=8"));
    assert_ok(gputune_problem_set(layer, "lda", 32));
    assert_ok(gputune_problem_key(layer, key, sizeof key));
    assert_string_equal(key, "matmul m=8 n=24 k=16 bias=1 dtype=f16");
    assert_fails(gputune_problem_key(layer, key, 8), GPUTUNE_INVALID, "needs 38 bytes");

    assert_ok(gputune_problem_operand_count(layer, &count));
    assert_int_equal(count, 4);
    assert_ok(gputune_operand_name(layer, 3, &name));
    assert_string_equal(name, "bias");
    assert_int_equal(operand_value(layer, 0, "dtype"), GPUTUNE_F16);
    assert_int_equal(operand_value(layer, 0, "extent_2"), 8);
    assert_int_equal(operand_value(layer, 0, "extent_3"), 16);
    assert_int_equal(operand_value(layer, 0, "stride_2"), 32);
    for (int i = 0; i < count; i++)
        assert_int_equal(operand_value(layer, i, "written"), i == 2);
    assert_ok(gputune_problem_scalar(layer, 1, &name, &dtype));
    assert_string_equal(name, "beta");
    assert_int_equal(dtype, GPUTUNE_F32);
    assert_fails(gputune_operand_name(layer, 4, &name), GPUTUNE_INVALID, "no operand 4");
    gputune_problem_destroy(layer);

    assert_fails(gputune_problem_from_key(&layer, "matmul q=1"), GPUTUNE_INVALID, "'q'");
    assert_null(layer);
}

TEST(device_memory_needs_no_vendor_header) {
    assert_ok(gputune_compute(gpu, problem, operands, 3, NULL, NULL));
    assert_ok(gputune_wait(gpu, NULL));
    assert_c_is(SIDE);

    float pair[2];
    gputune_buffer last = operands[2];
    last.offset_bytes = BYTES - sizeof(float);
    assert_ok(gputune_buffer_write(gpu, last, &(float){7}, sizeof(float), NULL));
    assert_fails(gputune_buffer_read(gpu, pair, last, sizeof pair, NULL), GPUTUNE_INVALID,
                 "needs 8 bytes from offset");
    last.offset_bytes -= sizeof(float);
    assert_ok(gputune_buffer_read(gpu, pair, last, sizeof pair, NULL));
    assert_floats(pair, SIDE, 7);
    assert_fails(gputune_buffer_read(gpu, NULL, last, 4, NULL), GPUTUNE_INVALID, "NULL");
    assert_fails(gputune_buffer_read(gpu, pair, last, -4, NULL), GPUTUNE_INVALID, "bytes is -4");

    assert_ok(gputune_buffer_free(gpu, operands[0]));
    assert_fails(gputune_buffer_free(gpu, operands[0]), GPUTUNE_INVALID, "not one that");
    assert_ok(gputune_buffer_free(gpu, (gputune_buffer){0}));
    assert_fails(gputune_buffer_allocate(gpu, INT64_MAX, &last), GPUTUNE_NO_MEMORY, "not enough");
    assert_null(last.handle);
}

static double stored_time(const char *const *options) {
    gputune_config *config;
    double microseconds;
    assert_ok(gputune_lookup(&config, gpu, problem, options));
    assert_ok(gputune_stored_time(gpu, config, &microseconds));
    gputune_config_destroy(config);
    return microseconds;
}

TEST(a_configuration_has_the_time_that_was_stored_for_it) {
    assert_true(stored_time(NULL) == 0);
    store(GT_TRIALS, SPLIT, 13);
    store(GT_TRIALS, WHOLE, 20);
    store(GT_WINNERS, SPLIT, 12.5);
    assert_true(stored_time(NULL) == 12.5);
    assert_true(stored_time(OPTIONS("variant=tiled", "params=" WHOLE)) == 20);
    assert_true(stored_time(OPTIONS("variant=per-element")) == 0);
}

static int64_t workspace_bytes(void) {
    int64_t bytes;
    assert_ok(gputune_compute_workspace_bytes(gpu, problem, &bytes));
    return bytes;
}

TEST(a_refresh_takes_up_a_new_winner) {
    store(GT_WINNERS, WHOLE, 20);
    assert_ok(gputune_compute(gpu, problem, operands, 3, NULL, NULL));
    assert_int_equal(workspace_bytes(), 0);
    store(GT_WINNERS, SPLIT, 10);
    assert_int_equal(workspace_bytes(), 0);

    assert_ok(gputune_refresh(gpu));
    assert_int_equal(workspace_bytes(), SPLIT_BYTES);
    assert_int_equal(gpu->workspace.buffer.size_bytes, 0);
    assert_ok(gputune_compute(gpu, problem, operands, 3, (float[]){1, 1}, NULL));
    assert_int_equal(gpu->workspace.buffer.size_bytes, SPLIT_BYTES);
    assert_c_is(2 * SIDE);
}

TEST(one_call_stays_within_the_callers_workspace) {
    static const float zeros[2 * AREA];
    static float after[2 * AREA];
    gputune_buffer workspace;
    store(GT_WINNERS, SPLIT, 10);
    assert_ok(gputune_buffer_allocate(gpu, SPLIT_BYTES, &workspace));
    assert_ok(gputune_buffer_write(gpu, workspace, zeros, SPLIT_BYTES, NULL));
    for (int is_enough = 0; is_enough < 2; is_enough++) {
        gputune_buffer part = {workspace.handle, 0, is_enough ? SPLIT_BYTES : 16};
        assert_ok(gputune_compute_with(gpu, problem, operands, 3, (float[]){1, 1}, NULL, &part));
        assert_ok(gputune_buffer_read(gpu, after, workspace, SPLIT_BYTES, NULL));
        assert_int_equal(after[2 * AREA - 1] != 0, is_enough);
    }
    assert_ok(gputune_compute_with(gpu, problem, operands, 3, (float[]){1, 1}, NULL,
                                   &(gputune_buffer){0}));
    assert_c_is(1 + 3 * SIDE);
    assert_int_equal(gpu->workspace.buffer.size_bytes, 0);
}

/* As "key*runs;" for each problem. */
static const char *recorded(void) {
    static char text[256];
    gputune_recording *recording;
    int count;
    const char *key;
    int64_t runs;
    *text = '\0';
    assert_ok(gputune_recording_read(&recording, gpu, &count));
    for (int i = 0; i < count; i++) {
        assert_ok(gputune_recording_problem(recording, i, &key, &runs));
        gt_append(text, sizeof text, "%s*%d;", key, (int)runs);
    }
    assert_fails(gputune_recording_problem(recording, count, &key, &runs), GPUTUNE_INVALID,
                 "no problem");
    gputune_recording_destroy(recording);
    return text;
}

TEST(a_recording_counts_the_runs_between_its_start_and_its_stop) {
    gputune_plan *older;
    assert_ok(gputune_plan_create(&older, gpu, problem, NULL));
    assert_ok(gputune_plan_run(older, operands, 3, NULL, NULL));
    assert_string_equal(recorded(), "");

    assert_ok(gputune_record_start(gpu));
    assert_ok(gputune_plan_run(older, operands, 3, NULL, NULL));
    assert_ok(gputune_compute(gpu, problem, operands, 3, NULL, NULL));
    assert_ok(gputune_refresh(gpu));
    assert_ok(gputune_compute(gpu, problem, operands, 3, NULL, NULL));
    assert_ok(gputune_problem_set(problem, "m", 32));
    assert_ok(gputune_compute(gpu, problem, operands, 3, NULL, NULL));
    assert_ok(gputune_record_stop(gpu));
    assert_ok(gputune_plan_run(older, operands, 3, NULL, NULL));
    assert_string_equal(recorded(), KEY "*3;matmul m=32 n=64 k=64*1;");

    assert_ok(gputune_record_start(gpu));
    assert_ok(gputune_plan_run(older, operands, 3, NULL, NULL));
    assert_string_equal(recorded(), KEY "*1;");
    gputune_plan_destroy(older);
}

#define ON_A_DEVICE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_listed_device_opens_by_its_id),
        cmocka_unit_test(every_op_describes_itself_well_enough_to_make_a_problem),
        cmocka_unit_test(a_problem_has_a_key_and_describes_its_operands),
        ON_A_DEVICE(device_memory_needs_no_vendor_header),
        ON_A_DEVICE(a_configuration_has_the_time_that_was_stored_for_it),
        ON_A_DEVICE(a_refresh_takes_up_a_new_winner),
        ON_A_DEVICE(one_call_stays_within_the_callers_workspace),
        ON_A_DEVICE(a_recording_counts_the_runs_between_its_start_and_its_stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
