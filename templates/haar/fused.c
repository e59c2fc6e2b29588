#include "haar.h"

#include "sources.h"

enum { ITEMS, ITEM_SAMPLES, TILE_LEVELS, REGISTER_LEVELS, STAGED, PARAM_COUNT };

static const gt_param params[] = {
    [ITEMS] = GT_PARAM("items", 32, 64, 128, 256, 512),
    [ITEM_SAMPLES] = GT_PARAM("item_samples", 8, 16, 32),
    [TILE_LEVELS] = GT_PARAM("tile_levels", 3, 4, 5, 6, 7, 8, 9, 10, 11, 12),
    [REGISTER_LEVELS] = GT_PARAM("register_levels", 1, 2),
    [STAGED] = GT_PARAM("staged", 0, 1),
};

/* The most averages that a tile leaves of its deepest level; no more than the fewest items. */
enum { MOST_ROOTS = 32 };

static int count_at(const gt_problem *problem, const int *values, int level) {
    return values[ITEMS] * values[ITEM_SAMPLES] >> problem->field[HAAR_DIMS] * level;
}

static int tile_height(const gt_problem *problem, const int *values) {
    return problem->field[HAAR_DIMS] == 2 ? 1 << values[TILE_LEVELS] : 1;
}

/* For 1-D, forward and inverse. The inverse does best with flat tiles, since any depth takes one
 * launch; forward, deep tiles save launches. The second guess has the wider tile. */
static const int guesses[3][5][PARAM_COUNT] = {
    {{128, 16, 9, 2}, {256, 16, 9, 2}, {64, 16, 9, 2}, {128, 16, 10, 2}, {32, 16, 9, 2}},
    {{256, 16, 5, 2}, {256, 32, 5, 2}, {128, 32, 5, 2}, {128, 16, 3, 2}, {32, 32, 5, 2}},
    {{128, 16, 4, 2}, {128, 16, 3, 2}, {256, 16, 4, 2}, {64, 32, 4, 2}, {32, 16, 3, 2}},
};

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    const int64_t *field = problem->field;
    bool aligned = gt_operand_is_aligned(problem, HAAR_OUTPUT);
    bool is_deep = field[HAAR_DIMS] == 2 && !field[HAAR_INVERSE] && field[HAAR_LEVELS] > 5;
    (void)caps;
    /* Wider tiles cut unaligned rows in fewer places, and keep a taller tile's rows long. */
    if ((!aligned || is_deep) && number < 2)
        number = 1 - number;
    if (!GT_SUGGEST_FROM(guesses[field[HAAR_DIMS] == 1 ? 0 : 1 + field[HAAR_INVERSE]], number,
                         values))
        return false;
    values[STAGED] = !aligned;
    if (field[HAAR_LEVELS] == 1)
        values[REGISTER_LEVELS] = 1;
    if (is_deep && count_at(problem, values, 6) > 0)
        values[TILE_LEVELS] = 6;
    /* Small signals would leave most of a tile empty. */
    while (values[ITEMS] > 32 && count_at(problem, values, values[TILE_LEVELS]) > 1 &&
           count_at(problem, values, 0) / tile_height(problem, values) >= 2 * field[HAAR_WIDTH])
        values[ITEMS] /= 2;
    return true;
}

/* The kernel's SHARED_ARRAY: the tree, the deep terms or the averages and a flag, and the stage. */
static int shared_elements(const gt_problem *problem, const int *values) {
    int tree = count_at(problem, values, values[REGISTER_LEVELS]);
    int stage = values[STAGED] ? count_at(problem, values, 0) : 0;
    int deep_levels = HAAR_MOST_LEVELS - values[TILE_LEVELS];
    int dims = (int)problem->field[HAAR_DIMS];
    if (problem->field[HAAR_INVERSE])
        return tree + count_at(problem, values, values[TILE_LEVELS]) * deep_levels + stage;
    return tree + tree + (tree >> dims) + stage - (stage >> dims) + 1;
}

/* With room for a tile that hangs over the edge, and for the workspace's padded rows. */
static bool fits_32_bits(const gt_problem *problem) {
    const int64_t *field = problem->field;
    int64_t bytes =
        gt_max(gt_operand_bytes(problem, HAAR_INPUT), gt_operand_bytes(problem, HAAR_OUTPUT));
    int64_t pitch =
        field[HAAR_DIMS] == 1 ? 0 : gt_max(field[HAAR_SIGNAL_PITCH], field[HAAR_COEFFICIENT_PITCH]);
    return bytes / gt_element_bytes(problem) <= 1 << 29 && pitch <= 1 << 22;
}

static gt_haar_tiling add_tiling(gt_recipe *recipe, const gt_problem *problem, const int *values) {
    int program = gt_haar_add_program(recipe, problem, gt_source_haar_fused);
    int registers = 32 + values[ITEM_SAMPLES] * gt_element_bytes(problem) / 4;
    gt_define_params(recipe, params, PARAM_COUNT, values);
    gt_define(recipe, "NARROW", fits_32_bits(problem));
    gt_define(recipe, "DEEP_LEVELS", HAAR_MOST_LEVELS - values[TILE_LEVELS]);
    gt_define(recipe, "RESIDENT", gt_min(16, gt_max(1, 65536 / registers / values[ITEMS])));
    int rows = tile_height(problem, values);
    return (gt_haar_tiling){
        .program = program,
        .entry = "haar_fused",
        .is_dependent = true,
        .narrow = fits_32_bits(problem),
        .items = values[ITEMS],
        .tile_height = rows,
        .tile_width = count_at(problem, values, 0) / rows,
        .least_levels = values[REGISTER_LEVELS],
        .most_levels = problem->field[HAAR_INVERSE] ? HAAR_MOST_LEVELS : values[TILE_LEVELS],
        .shared_bytes = shared_elements(problem, values) * gt_element_bytes(problem),
    };
}

/* Six levels of a whole image leave one average, so the last six of a deep transform have a square
 * tile of their own. A wider one would be half empty, and take the slow path for edges. */
static const int finisher_values[PARAM_COUNT] = {256, 16, 6, 2, 0};

static bool has_finisher(const gt_problem *problem, const gt_caps *caps, const int *values) {
    const int64_t *field = problem->field;
    int last_levels = finisher_values[TILE_LEVELS];
    return field[HAAR_DIMS] == 2 && !field[HAAR_INVERSE] && values[TILE_LEVELS] <= last_levels &&
           field[HAAR_LEVELS] >= values[TILE_LEVELS] + last_levels &&
           caps->group_items >= finisher_values[ITEMS];
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    const int64_t *field = problem->field;
    int patches = count_at(problem, values, values[REGISTER_LEVELS]);
    int roots = count_at(problem, values, values[TILE_LEVELS]);
    if (values[REGISTER_LEVELS] > field[HAAR_LEVELS])
        return "the problem has fewer levels than a patch";
    if (patches < values[ITEMS])
        return "an item has less than one patch";
    if (roots == 0)
        return "the tile is too small for its levels";
    if (roots > MOST_ROOTS)
        return "the tile is too wide for so few levels";

    gt_haar_tiling tiling = add_tiling(recipe, problem, values);
    if (!has_finisher(problem, caps, values)) {
        gt_haar_add_passes(recipe, problem, &tiling, NULL);
        return NULL;
    }
    gt_haar_tiling finisher = add_tiling(recipe, problem, finisher_values);
    gt_haar_add_passes(recipe, problem, &tiling, &finisher);
    return NULL;
}

const gt_variant gt_haar_fused = {"fused", GT_FOR_GPUS, gt_source_haar_fused, params, PARAM_COUNT,
                                  suggest, build};
