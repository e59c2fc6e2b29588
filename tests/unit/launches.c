/* The CUDA output of `gputune source`, as far as it can be checked without a GPU. */
#include "launches.h"
#include "nvrtc.h"
#include "reading.h"

#include "made_up_devices.h"
#include "testing.h"

/* An f16 product on Hopper, which takes tensor maps. */
static int describe(void **state) {
    gt_device_info device = {.name = "made up", .caps = made_up_gpu(90)};
    const gt_setting settings[] = {{"m", 2048}, {"n", 4096}, {"k", 1024}, {"dtype", GT_F16}};
    gt_problem problem;
    const gt_variant *variant;
    gt_choice choice = {.origin = GT_HEURISTIC};
    assert_ok(gt_problem_from_settings(&problem, "matmul", settings, GT_COUNT(settings)));
    assert_ok(gt_variant_find(problem.op, "hopper", &variant));
    assert_int_equal(gt_config_suggest(&problem, &device.caps, variant, &choice.config, 1), 1);
    *state = gt_launches_create(&device, NULL);
    return gt_launches_add(*state, &choice, &problem, &device.caps);
}

static int release(void **state) {
    cJSON_Delete(*state);
    return 0;
}

static void assert_printed(const cJSON *object, const char *name, const char *expected) {
    char *text = cJSON_PrintUnformatted(gt_member(object, name));
    assert_string_equal(text, expected);
    cJSON_free(text);
}

static void tensor_maps_are_spelled_out(void **state) {
    const cJSON *plan = gt_first(gt_member(*state, "plans"));
    const cJSON *map = gt_first(gt_member(plan, "tensor_maps"));
    assert_printed(*state, "options", "[\"-arch=sm_90a\",\"-std=c++17\"]");
    assert_printed(map, "buffer", "\"A\"");
    assert_printed(map, "tensorDataType", "\"CU_TENSOR_MAP_DATA_TYPE_UINT16\"");
    assert_printed(map, "globalDim", "[1024,2048,1]");
    unsigned used = 0;
    GT_FOR_EACH (argument, gt_member(gt_first(gt_member(plan, "launches")), "arguments")) {
        if (gt_member_is(argument, "kind", "tensor_map"))
            used |= 1U << (int)gt_member_number(argument, "index");
        assert_false(gt_member_is(argument, "kind", "handle"));
    }
    assert_int_equal(used, (1U << cJSON_GetArraySize(gt_member(plan, "tensor_maps"))) - 1);
}

static void programs_compile_and_hold_their_entries(void **state) {
    const gt_cuda_target hopper = {.arch = 90};
    if (!*gt_nvrtc_name(hopper))
        skip();
    const cJSON *launches = gt_member(gt_first(gt_member(*state, "plans")), "launches");
    assert_non_null(gt_first(launches));
    GT_FOR_EACH (launch, launches) {
        const cJSON *program = cJSON_GetArrayItem(gt_member(*state, "programs"),
                                                  (int)gt_member_number(launch, "program"));
        const char *entry = gt_member_text(launch, "entry");
        gt_binary cubin;
        assert_ok(gt_nvrtc_compile(gt_member_text(program, "text"), hopper, &cubin));
        assert_non_null(memmem(cubin.bytes, cubin.size, entry, strlen(entry) + 1));
        free(cubin.bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tensor_maps_are_spelled_out),
        cmocka_unit_test(programs_compile_and_hold_their_entries),
    };
    return cmocka_run_group_tests(tests, describe, release);
}
