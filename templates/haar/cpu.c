#include "haar.h"

#include "sources.h"

/* Only the lanes are compiled in. */
enum { LANES, TILE_LEVELS, TILE_WIDTH, GROUPS_PER_CORE, PARAM_COUNT };

static const gt_param params[] = {
    [LANES] = GT_PARAM("lanes", 4, 8, 16),
    [TILE_LEVELS] = GT_PARAM("tile_levels", 2, 3, 4, 5, 6, 10),
    [TILE_WIDTH] = GT_PARAM("tile_width", 256, 1024, 2048, 4096, 16384),
    [GROUPS_PER_CORE] = GT_PARAM("groups_per_core", 1, 4, 16),
};

enum { LARGEST_TILE = 1 << 17 };

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int tables[2][3][PARAM_COUNT] = {
        {{0, 10, 4096, 4}, {0, 10, 16384, 4}, {0, 6, 1024, 4}},
        {{0, 5, 2048, 4}, {0, 3, 4096, 4}, {0, 5, 1024, 4}},
    };
    if (!GT_SUGGEST_FROM(tables[problem->field[HAAR_DIMS] - 1], number, values))
        return false;
    values[LANES] = caps->vector_bytes / gt_element_bytes(problem) >= 8 ? 8 : 4;
    return true;
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    int dims = (int)problem->field[HAAR_DIMS];
    int rows = dims == 2 ? 1 << values[TILE_LEVELS] : 1;
    if (values[TILE_WIDTH] >> values[TILE_LEVELS] == 0)
        return "the tile is too narrow for its levels";
    if (rows * values[TILE_WIDTH] > LARGEST_TILE)
        return "the tile would not stay in a core's cache";

    int program = gt_haar_add_program(recipe, problem, gt_source_haar_cpu);
    gt_define_params(recipe, params, TILE_LEVELS, values);
    gt_haar_add_passes(recipe, problem,
                       &(gt_haar_tiling){.program = program,
                                         .entry = "haar_cpu",
                                         .items = 1,
                                         .tile_height = rows,
                                         .tile_width = values[TILE_WIDTH],
                                         .least_levels = 1,
                                         .most_levels = values[TILE_LEVELS]},
                       NULL);

    /* Here a group takes many tiles, so that the groups' scratch memory stays small. */
    int half_size = rows * values[TILE_WIDTH] >> dims;
    int64_t groups = 0;
    for (int i = 0; i < recipe->launch_count; i++)
        groups = gt_max(groups, recipe->launches[i].grid[0]);
    if (groups > INT32_MAX)
        return "there are too many tiles";
    groups = gt_min(groups, caps->compute_units * values[GROUPS_PER_CORE]);
    int64_t scratch = gt_add_workspace(recipe, groups * 2 * half_size * gt_element_bytes(problem));
    for (int i = 0; i < recipe->launch_count; i++) {
        gt_launch *launch = &recipe->launches[i];
        GT_ARGUMENTS(launch, gt_int(launch->grid[0]), gt_int(rows), gt_int(values[TILE_WIDTH]),
                     gt_workspace_arg(scratch), gt_int(half_size));
        launch->grid[0] = gt_min(launch->grid[0], groups);
    }
    return NULL;
}

const gt_variant gt_haar_cpu = {"cpu",   GT_FOR_CPUS, gt_source_haar_cpu, params, PARAM_COUNT,
                                suggest, build};
