/* The winners in the release's database stay chosen as the variants change. No device is needed. */
#include "db.h"
#include "select.h"

#include "keys.h"
#include "made_up_devices.h"
#include "testing.h"

#include <stdio.h>

/* `added` is what the chosen parameters must have beyond the stored ones. */
static void assert_winners_are_chosen(const char *added) {
    gt_paths paths = {.db = FIXTURES "/version-1.db"};
    gt_device device = {.backend = &gt_cuda,
                        .info = {.name = "NVIDIA H200", .caps = made_up_gpu(90)}};
    gt_record filter = {.text = {device.info.name, device.backend->name}};
    gt_records winners = {0};
    gt_db db;
    assert_true(gt_db_open_to_read(&db, paths.db, 0));
    assert_true(gt_db_find(&db, GT_WINNERS, &filter, &winners));
    gt_db_close(&db);
    assert_int_equal(winners.count, 3);
    for (const gt_record *winner = winners.at; winner < winners.at + winners.count; winner++) {
        gt_problem problem = from_key(winner->text[GT_PROBLEM]);
        gt_choice choices[GT_MAX_CHOICES];
        char chosen[GT_PARAMS_SIZE];
        assert_true(gt_select(&device, &paths, &problem, NULL, choices) > 0);
        assert_int_equal(choices[0].origin, GT_TUNED);
        assert_string_equal(choices[0].config.variant->name, winner->text[GT_VARIANT]);
        gt_config_text(&choices[0].config, chosen);
        assert_ptr_equal(strstr(chosen, winner->text[GT_PARAMS]), chosen);
        assert_non_null(strstr(chosen, added));
    }
    gt_records_free(&winners);
}

TEST(they_are_chosen_today) {
    assert_winners_are_chosen("");
}

TEST(they_are_chosen_after_their_variant_gains_parameters) {
    static gt_op matmul;
    static const gt_variant *variants[16];
    static gt_variant tiled;
    static gt_param params[GT_MAX_PARAMS];
    matmul = *from_key("matmul size=8").op;
    for (int i = 0; i < matmul.variant_count; i++) {
        variants[i] = matmul.variants[i];
        if (!strcmp(variants[i]->name, "tiled")) {
            tiled = *variants[i];
            variants[i] = &tiled;
        }
    }
    memcpy(params, tiled.params, tiled.param_count * sizeof *params);
    params[tiled.param_count++] = (gt_param)GT_PARAM("prefetch", 0, 1);
    params[tiled.param_count++] = (gt_param)GT_PARAM_WITH_DEFAULT("buffers", 2, 1, 2, 3);
    tiled.params = params;
    matmul.variants = variants;
    assert_ok(gt_op_register(&matmul));
    assert_winners_are_chosen(" prefetch=0 buffers=2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_are_chosen_today),
        cmocka_unit_test(they_are_chosen_after_their_variant_gains_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
