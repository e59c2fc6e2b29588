/* The launches of a whole denoising: the noise, the levels down, the thresholds, the levels up, and
 * the contrast. */
#include "denoise.h"

#include "sources.h"

#include <math.h>

enum { ITEMS, TILE_HEIGHT, TILE_WIDTH, ITEM_ROWS, HALVE_HEIGHT, PARAM_COUNT };

/* In a tile, which then takes up to 300 KB. */
enum { MOST_BLOCKS = 2048 };

/* The groups of a launch that adds up squares. */
enum { GPU_PARTS = 1024, CPU_PARTS = 32 };

static const gt_param params[] = {
    [ITEMS] = GT_PARAM("items", 1, 64, 128, 256, 512),
    [TILE_HEIGHT] = GT_PARAM("tile_height", 2, 8, 12, 16, 24, 32),
    [TILE_WIDTH] = GT_PARAM("tile_width", 16, 32, 64, 128, 256),
    [ITEM_ROWS] = GT_PARAM("item_rows", 1, 2, 3, 4, 6, 8),
    [HALVE_HEIGHT] = GT_PARAM("halve_height", 1, 4, 8, 16, 32),
};

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    static const int tables[2][2][4][PARAM_COUNT] = {
        {{{256, 16, 32, 2, 16}, {128, 16, 32, 4, 16}, {64, 8, 16, 2, 8}, {1, 8, 16, 1, 4}},
         {{256, 2, 256, 2, 1}, {128, 2, 128, 2, 1}, {64, 2, 64, 2, 1}, {1, 2, 16, 1, 1}}},
        {{{1, 16, 64, 1, 8}, {1, 16, 32, 2, 8}, {1, 8, 32, 1, 8}, {1, 8, 16, 1, 4}},
         {{1, 2, 256, 1, 1}, {1, 2, 128, 1, 1}, {1, 2, 64, 1, 1}, {1, 2, 16, 1, 1}}}};
    return GT_SUGGEST_FROM(tables[caps->is_cpu][problem->field[DENOISE_HEIGHT] == 1], number,
                           values);
}

static const char *check(const gt_caps *caps, const int *values) {
    int items = values[ITEMS],
        columns = values[TILE_HEIGHT] / values[ITEM_ROWS] * values[TILE_WIDTH];
    if (values[TILE_HEIGHT] % values[ITEM_ROWS] != 0)
        return "the items' rows do not divide the tile";
    if (values[TILE_HEIGHT] * values[TILE_WIDTH] > MOST_BLOCKS)
        return "the tile is too large";
    if (items == 1)
        return caps->is_cpu || caps->group_items < 64 ? NULL : "a lone item would waste a GPU";
    if (caps->is_cpu && items > 64)
        return "a CPU gains nothing from a large group";
    if (columns % items != 0 || values[HALVE_HEIGHT] * values[TILE_WIDTH] % items != 0)
        return "the tile does not divide among the items";
    if (gt_max(values[TILE_HEIGHT], values[HALVE_HEIGHT]) * values[TILE_WIDTH] > 8 * items)
        return "an item would unroll too many blocks";
    return NULL;
}

/* Of the images that a level reads. Those of the level after the last are its averages. */
static int64_t image_bytes(const gt_problem *problem, int level) {
    gt_denoise_level at = gt_denoise_level_at(problem, level);
    return at.images * at.rows.size * at.columns.size * gt_denoise_colours(problem) *
           gt_element_bytes(problem);
}

/* Slot l holds the noisy images of level l, from 2 on. Once they have served, it takes the clean
 * ones of level l - 2, so one more slot follows the last averages. */
static int64_t slot_start(const gt_problem *problem, int slot) {
    int64_t start = 0;
    for (int l = 2; l < slot; l++)
        start += gt_round_up(
            gt_max(l <= problem->field[DENOISE_LEVELS] + 1 ? image_bytes(problem, l) : 0,
                   l >= 4 ? image_bytes(problem, l - 2) : 0),
            256);
    return start;
}

int64_t gt_denoise_workspace_bytes(const gt_problem *problem) {
    return gt_max(slot_start(problem, (int)problem->field[DENOISE_LEVELS] + 3),
                  image_bytes(problem, 1));
}

typedef struct {
    gt_recipe *recipe;
    const gt_problem *problem;
    const int *values;
    int program;
    int parts;                          /* 0 if no squares are added up */
    int64_t band_bytes;                 /* of a value for each band of a level */
    int64_t slots, squares, thresholds; /* in the workspace */
} builder;

static gt_argument slot(const builder *b, int number) {
    return gt_workspace_arg(b->slots + slot_start(b->problem, number));
}

static gt_argument noisy(const builder *b, int level) {
    return level == 1 ? gt_operand_arg(DENOISE_INPUT) : slot(b, level);
}

static gt_argument clean(const builder *b, int level) {
    if (level > b->problem->field[DENOISE_LEVELS])
        return noisy(b, level);
    return level == 1 ? gt_operand_arg(DENOISE_OUTPUT) : slot(b, level + 2);
}

/* With a group for each tile, and the arguments for LEVEL_PARAMETERS. */
static gt_launch *add_level(const builder *b, const char *entry, const gt_denoise_level *at,
                            int64_t tiles_down, int64_t tiles_across) {
    gt_launch *launch = gt_add_launch(b->recipe, b->program, entry,
                                      at->images * tiles_down * tiles_across, b->values[ITEMS]);
    GT_ARGUMENTS(launch, gt_int(at->rows.size), gt_int(at->rows.half), gt_int(at->rows.phases),
                 gt_int(at->columns.size), gt_int(at->columns.half), gt_int(at->columns.phases),
                 gt_long(b->problem->field[DENOISE_INPUT_PITCH]), gt_int(tiles_down),
                 gt_int(tiles_across));
    return launch;
}

static void add_halve(const builder *b, int level) {
    gt_denoise_level at = gt_denoise_level_at(b->problem, level);
    gt_launch *launch =
        add_level(b, level == 1 ? "halve_picture" : "halve_images", &at,
                  gt_ceil_div(at.rows.phases * at.rows.half, b->values[HALVE_HEIGHT]),
                  gt_ceil_div(at.columns.phases * at.columns.half, b->values[TILE_WIDTH]));
    GT_ARGUMENTS(launch, gt_int(launch->grid[0]), noisy(b, level), noisy(b, level + 1),
                 gt_operand_arg(DENOISE_SIGMA),
                 gt_workspace_arg(b->squares + (level - 1) * b->parts * b->band_bytes));
    launch->grid[0] = b->parts ? b->parts : launch->grid[0];
    gt_denoise_share(launch,
                     b->parts ? b->values[ITEMS] * b->band_bytes : gt_element_bytes(b->problem));
}

static void add_thresholds(const builder *b) {
    const int64_t *field = b->problem->field;
    double visu_factor = sqrt(2 * log((double)(field[DENOISE_HEIGHT] * field[DENOISE_WIDTH])));
    int64_t bands = field[DENOISE_LEVELS] * gt_denoise_colours(b->problem) * DENOISE_DETAILS;
    GT_ARGUMENTS(gt_add_launch(b->recipe, b->program, "find_thresholds", bands, b->values[ITEMS]),
                 gt_int(field[DENOISE_HEIGHT]), gt_int(field[DENOISE_WIDTH]),
                 gt_int(field[DENOISE_SHIFTS]), gt_long((int64_t)ldexp(visu_factor, 56)),
                 gt_operand_arg(DENOISE_SIGMA), gt_workspace_arg(b->squares), gt_int(b->parts),
                 gt_workspace_arg(b->thresholds));
}

static void add_rebuild(const builder *b, int level) {
    gt_denoise_level at = gt_denoise_level_at(b->problem, level);
    int height = b->values[TILE_HEIGHT], width = b->values[TILE_WIDTH];
    gt_launch *launch =
        add_level(b, level == 1 ? "rebuild_picture" : "rebuild_images", &at,
                  gt_ceil_div(at.rows.size, height - 1), gt_ceil_div(at.columns.size, width - 1));
    GT_ARGUMENTS(launch, noisy(b, level), clean(b, level + 1),
                 gt_workspace_arg(b->thresholds + (level - 1) * b->band_bytes),
                 gt_operand_arg(DENOISE_SIGMA), gt_scalar_arg(DENOISE_SLOPE),
                 gt_scalar_arg(DENOISE_WHITE), clean(b, level),
                 gt_long(b->problem->field[DENOISE_OUTPUT_PITCH]));
    gt_denoise_share(
        launch, ((height + 3) * (width + 3) + (height + 2) * (width + 2) + 4 * height * width) *
                    b->band_bytes / DENOISE_DETAILS);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    const int64_t *field = problem->field;
    int levels = (int)field[DENOISE_LEVELS];
    const char *refusal = check(caps, values);
    if (refusal)
        return refusal;
    builder b = {.recipe = recipe,
                 .problem = problem,
                 .values = values,
                 .program = gt_denoise_add_program(recipe, problem, gt_source_denoise_tiled),
                 .band_bytes =
                     gt_denoise_colours(problem) * DENOISE_DETAILS * gt_element_bytes(problem)};
    gt_define(recipe, "METHOD", field[DENOISE_METHOD]);
    gt_define_params(recipe, params, PARAM_COUNT, values);
    if (field[DENOISE_METHOD] == DENOISE_BAYES)
        b.parts = caps->compute_units < 40 || caps->is_cpu ? CPU_PARTS : GPU_PARTS;
    b.squares = gt_add_workspace(recipe, levels * b.parts * b.band_bytes);
    b.thresholds = gt_add_workspace(recipe, levels * b.band_bytes);
    b.slots = gt_add_workspace(recipe, gt_denoise_workspace_bytes(problem));
    gt_denoise_statistics statistics =
        gt_denoise_begin_statistics(recipe, problem, caps, gt_workspace_arg(b.slots));

    if (!field[DENOISE_KNOWN_SIGMA])
        gt_denoise_add_noise(&statistics);
    for (int level = 1; level <= levels; level++)
        add_halve(&b, level);
    add_thresholds(&b);
    for (int level = levels; level >= 1; level--)
        add_rebuild(&b, level);
    recipe->main_launch = recipe->launch_count - 1;
    if (field[DENOISE_STRETCH])
        gt_denoise_add_stretch(&statistics);
    return NULL;
}

/* It serves every device, and is its own baseline. */
const gt_variant gt_denoise_tiled = {
    "tiled", GT_NAIVE, gt_source_denoise_tiled, params, PARAM_COUNT, suggest, build};
