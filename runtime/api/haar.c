/* The Haar transform in one call, and where its results lie. */
#include "api.h"

#include "haar.h"

#include <string.h>

_Static_assert((int)GPUTUNE_ALL_LEVELS == (int)HAAR_ALL_LEVELS, "the field takes the public value");

static gt_status describe(gt_problem *problem, gputune_dtype dtype, gputune_direction direction,
                          int64_t height, int64_t width, int levels) {
    const gt_setting settings[] = {
        {"dtype", dtype},   {"inverse", direction}, {"dims", height == 1 ? 1 : 2},
        {"height", height}, {"width", width},       {"levels", levels},
    };
    return gt_problem_from_settings(problem, "haar", settings, GT_COUNT(settings));
}

gputune_status gputune_haar(gputune_context *context, gputune_dtype dtype,
                            gputune_direction direction, int64_t height, int64_t width, int levels,
                            gputune_buffer input, gputune_buffer output, void *stream) {
    API_REQUIRE(context);
    gputune_buffer operands[] = {input, output};
    gt_problem problem;
    API_TRY(describe(&problem, dtype, direction, height, width, levels));
    return gt_api_status(
        gt_api_compute(context, &problem, operands, (gt_number[])GT_PLAIN_SCALARS, stream));
}

gputune_status gputune_haar_host(gputune_context *context, gputune_dtype dtype,
                                 gputune_direction direction, int64_t height, int64_t width,
                                 int levels, const void *input, void *output) {
    API_REQUIRE(context);
    gt_host_data data = {.operand = {(void *)input, output}, .scalar = GT_PLAIN_SCALARS};
    gt_problem problem;
    API_TRY(describe(&problem, dtype, direction, height, width, levels));
    return gt_api_status(gt_api_compute_host(context, &problem, &data, NULL));
}

gputune_status gputune_haar_shape(int64_t height, int64_t width, int levels,
                                  int64_t *coefficient_height, int64_t *coefficient_width) {
    API_REQUIRE(coefficient_height);
    API_REQUIRE(coefficient_width);
    gt_problem problem;
    API_TRY(describe(&problem, GPUTUNE_F32, GPUTUNE_FORWARD, height, width, levels));
    *coefficient_height = problem.field[HAAR_COEFFICIENT_HEIGHT];
    *coefficient_width = problem.field[HAAR_COEFFICIENT_WIDTH];
    return GPUTUNE_OK;
}

gputune_status gputune_haar_band(const gputune_problem *problem, int level, const char *name,
                                 gputune_band *band) {
    API_REQUIRE(problem);
    API_REQUIRE(name);
    API_REQUIRE(band);
    gt_problem resolved;
    API_TRY(gt_api_resolve(problem, &resolved));
    if (resolved.op != &gt_haar)
        return API_FAIL(GT_INVALID, "only haar has bands, and this is %s", resolved.op->name);
    size_t dims = (size_t)resolved.field[HAAR_DIMS];
    int levels = (int)resolved.field[HAAR_LEVELS];
    if (strlen(name) != dims || strspn(name, "ad") != dims)
        return API_FAIL(GT_INVALID, "the band is '%s', but must be one of %s", name,
                        dims == 1 ? "a, d" : "aa, ad, da, dd");
    int least = strchr(name, 'd') ? 1 : levels;
    if (level < least || level > levels)
        return API_FAIL(GT_INVALID, "level is %d, but band '%s' has levels %d to %d", level, name,
                        least, levels);
    gt_haar_bands bands = gt_haar_bands_at(&resolved, level);
    *band = (gputune_band){.row = dims == 2 && name[0] == 'd' ? bands.down : 0,
                           .column = name[dims - 1] == 'd' ? bands.across : 0,
                           .height = bands.height,
                           .width = bands.width,
                           .step = bands.step};
    return GPUTUNE_OK;
}
