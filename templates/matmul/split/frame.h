/* What `modular` and `halves` share: the passes over A and B, the guard, and the blocks of C. See
 * state.cu. The products in between are the Hopper loop's. */
#ifndef GT_MATMUL_SPLIT_FRAME_H
#define GT_MATMUL_SPLIT_FRAME_H

#include "../matmul.h"

#include "hopper/hopper.h"

/* As the kernels have them. */
enum { SPLIT_ITEMS = 256, SPLIT_RUN = 16 };

/* Both variants have these of the Hopper loop's parameters. */
enum { SPLIT_BLOCK_N, SPLIT_CLUSTER, SPLIT_BAND, SPLIT_PARAM_COUNT };

/* How many planes each operand has, and the result, and the bytes of each place in them. A place
 * stands for so many `reals`: one, or a whole complex element. */
typedef struct {
    int count, bytes, result_count, result_bytes, reals;
} gt_planes;

/* One recipe in the making. Sizes count real numbers, as the kernels do. */
typedef struct {
    gt_product product;
    const gt_caps *caps;
    const int *values;
    gt_recipe *recipe;
    int program;
    int64_t sides[2], real_k;
    int64_t padded[2]; /* the sides, with whole runs of columns */
    int64_t block[2];
    gt_argument decision, facts[2];
    int64_t planes; /* their offset in the workspace */
} gt_split;

typedef struct {
    const char *const *sources;
    int real_bytes;
    gt_planes of_block, of_guard; /* the latter are magnitudes, of the whole product */

    /* Adds the launches from the magnitudes, which are its operands, to the decision. */
    const char *(*add_guard)(const gt_split *at, gt_product magnitudes);

    /* Adds one block's products, given those of its planes. The first is the main launch. */
    const char *(*add_products)(const gt_split *at, gt_product planes);

    /* Adds what `strict` would run untuned. */
    const char *(*add_plain)(const gt_split *at, const gt_product *plain);
} gt_split_method;

const char *gt_split_build(const gt_split_method *method, const gt_problem *problem,
                           const gt_caps *caps, const int *values, gt_recipe *recipe);

/* The caller gives it a type. */
const char *gt_split_add_product(const gt_split *at, const gt_product *product);

gt_launch *gt_split_add_launch(const gt_split *at, const char *entry, int64_t groups);

/* With the arguments for survey.cu's SURVEY_PARAMETERS, and the decision. */
void gt_split_add_decision(const gt_split *at, const char *entry);

#endif
