/* The search's model, on a made-up space. */
#include "model.h"

#include "testing.h"

#include <math.h>

enum { AXES = 4, LEVELS = 7, COUNT = LEVELS * LEVELS * LEVELS * LEVELS };

static uint8_t positions[COUNT][AXES];

/* A bowl whose bottom takes 1, with a corner where everything fails. */
static double time_of(int point) {
    static const int bottom[AXES] = {1, 5, 3, 4};
    double time = 1;
    for (int axis = 0; axis < AXES; axis++)
        time += 0.1 * pow(positions[point][axis] - bottom[axis], 2);
    return positions[point][0] + positions[point][1] > 9 ? INFINITY : time;
}

static int fill_positions(void **state) {
    (void)state;
    for (int point = 0; point < COUNT; point++)
        for (int axis = 0, rest = point; axis < AXES; axis++, rest /= LEVELS)
            positions[point][axis] = rest % LEVELS;
    return 0;
}

TEST(it_finds_the_best_of_2401_points_in_60_trials) {
    for (int seed = 0; seed < 10; seed++) {
        gt_model *model = gt_model_create(positions[0], COUNT, AXES, GT_BY_MODEL, seed);
        double best = INFINITY;
        for (int trial = 0; trial < 60; trial++) {
            int point = gt_model_next(model);
            gt_model_take(model, point);
            gt_model_tell(model, point, time_of(point));
            best = fmin(best, time_of(point));
        }
        assert_true(best == 1);
        gt_model_free(model);
    }
}

TEST(a_good_seed_is_improved_on_at_once) {
    enum { NEAR_BOTTOM = 2 + 5 * LEVELS + 3 * LEVELS * LEVELS + 4 * LEVELS * LEVELS * LEVELS };
    gt_model *model = gt_model_create(positions[0], COUNT, AXES, GT_BY_MODEL, 0);
    double best = INFINITY;
    for (int trial = 0, point = NEAR_BOTTOM; trial < 25; trial++, point = gt_model_next(model)) {
        gt_model_take(model, point);
        gt_model_tell(model, point, time_of(point));
        best = fmin(best, time_of(point));
    }
    assert_true(best == 1);
    gt_model_free(model);
}

/* From the seed, a ridge of slightly slower points leads to the best, one axis at a time. */
TEST(a_ridge_is_followed_out_of_a_local_optimum) {
    static const int ridge[] = {1600, 1596, 1568, 1421, 49};
    gt_model *model = gt_model_create(positions[0], COUNT, AXES, GT_BY_MODEL, 0);
    int point = ridge[0];
    for (int trial = 0; trial < 250 && point != ridge[AXES]; trial++) {
        double time = 3 + 0.1 * (point * 37 % 11);
        for (int step = 0; step < AXES; step++)
            time = point == ridge[step] ? 2 + 0.1 * step : time;
        gt_model_take(model, point);
        gt_model_tell(model, point, time);
        point = gt_model_next(model);
    }
    assert_int_equal(point, ridge[AXES]);
    gt_model_free(model);
}

TEST(it_offers_each_point_once_with_results_outstanding) {
    enum { FEW = 500, OUTSTANDING = 8 };
    gt_model *model = gt_model_create(positions[0], FEW, AXES, GT_BY_MODEL, 0);
    int order[FEW];
    for (int i = 0; i < FEW; i++) {
        order[i] = gt_model_next(model);
        assert_in_range(order[i], 0, FEW - 1);
        assert_false(gt_model_is_taken(model, order[i]));
        gt_model_take(model, order[i]);
        if (i >= OUTSTANDING)
            gt_model_tell(model, order[i - OUTSTANDING], time_of(order[i - OUTSTANDING]));
    }
    assert_int_equal(gt_model_next(model), -1);
    gt_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_the_best_of_2401_points_in_60_trials),
        cmocka_unit_test(a_good_seed_is_improved_on_at_once),
        cmocka_unit_test(a_ridge_is_followed_out_of_a_local_optimum),
        cmocka_unit_test(it_offers_each_point_once_with_results_outstanding),
    };
    return cmocka_run_group_tests(tests, fill_positions, NULL);
}
