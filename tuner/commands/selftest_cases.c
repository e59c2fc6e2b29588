#include "selftest_cases.h"

#include "space.h"

enum { PROBLEM_DRAWS = 200, CONFIG_EFFORT = 30000 };

static bool draw_config(const gt_caps *caps, const gt_variant *variant, uint64_t *random,
                        gt_job *job) {
    gt_space space = {&job->of.problem, caps, variant, gt_random(random), CONFIG_EFFORT};
    return gt_space_draw_evenly(&space, &job->config);
}

/* Never 0, and of a size that the ops' tolerances cover. */
static gt_number draw_scalar(gt_dtype dtype, uint64_t *random) {
    int steps = dtype == GT_I32 ? 2 : 32;
    gt_number scalar = 2.0 * (double)gt_random_between(random, 1, steps) / steps;
    if (gt_dtype_is_complex(dtype))
        __imag__ scalar = (double)gt_random_between(random, -8, 8) / 16;
    return gt_random(random) % 2 ? scalar : -scalar;
}

static void draw_offset_and_scalars(gt_case *of, uint64_t *random) {
    const gt_problem *problem = &of->problem;
    int least_bytes = gt_element_bytes(problem);
    for (int i = 0; i < problem->operand_count; i++)
        least_bytes = (int)gt_min(least_bytes, gt_dtype_bytes(problem->operand[i].dtype));
    of->shift = problem->field[GT_FIELD_UNALIGNED]
                    ? (int)gt_random_between(random, 1, 7)
                    : GT_VECTOR_BYTES / least_bytes * (int)gt_random_between(random, 0, 3);
    for (int i = 0; i < problem->op->scalar_count; i++)
        of->scalars[i] = draw_scalar(gt_problem_dtype(problem), random);
}

bool gt_draw_case(const gt_case_source *source, const gt_problem *fields, const gt_variant *variant,
                  int64_t number, gt_job *job) {
    uint64_t random =
        gt_hash_text(source->seed * GT_DTYPE_COUNT + gt_problem_dtype(fields), variant->name) +
        number;
    for (int draw = 0; draw < PROBLEM_DRAWS; draw++) {
        gt_problem problem = *fields;
        problem.op->randomize(&problem, &random);
        problem.field[GT_FIELD_UNALIGNED] = gt_random(&random) % 5 == 0;
        if (gt_problem_resolve(&problem) != GT_OK || problem.flops > source->most_flops)
            continue;
        *job = (gt_job){.of = gt_plain_case(&problem)};
        if (number == 0 ? gt_config_suggest(&problem, source->caps, variant, &job->config, 1)
                        : draw_config(source->caps, variant, &random, job)) {
            draw_offset_and_scalars(&job->of, &random);
            return true;
        }
    }
    return false;
}
