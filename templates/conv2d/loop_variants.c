/* Conv2d's variants on matmul's main loops. */
#include "lowering.h"

#include "loops.h"
#include "sources.h"

#define WINDOW_SOURCES gt_source_conv2d_borders, gt_source_conv2d_windows

static const char *const tiled_sources[] =
    GT_TILED_SOURCES(WINDOW_SOURCES, gt_source_conv2d_gather_tiles, );
static const char *const mma_sources[] =
    GT_MMA_SOURCES(WINDOW_SOURCES, gt_source_conv2d_gather_lines, );
static const char *const hopper_sources[] =
    GT_HOPPER_SOURCES(WINDOW_SOURCES, gt_source_conv2d_gather_lines, );

/* Where nothing is gathered, the kernel is matmul's own. */
#define LOOP_VARIANT(name, loop, param_count, by_images)                                           \
    static bool suggest_##name(const gt_problem *problem, const gt_caps *caps, int number,         \
                               int *values) {                                                      \
        gt_product product;                                                                        \
        return !gt_conv2d_lower(problem, by_images, &product) &&                                   \
               gt_##loop##_suggest(&product, caps, number, values);                                \
    }                                                                                              \
    static const char *build_##name(const gt_problem *problem, const gt_caps *caps,                \
                                    const int *values, gt_recipe *recipe) {                        \
        gt_product product;                                                                        \
        const char *refusal = gt_conv2d_lower(problem, by_images, &product);                       \
        if (refusal)                                                                               \
            return refusal;                                                                        \
        return gt_##loop##_build(&product, caps, values,                                           \
                                 product.add_gather ? loop##_sources : gt_##loop##_sources,        \
                                 recipe);                                                          \
    }                                                                                              \
    const gt_variant gt_conv2d_##name = {                                                          \
        #name,       GT_FOR_GPUS,    loop##_sources, gt_##loop##_params,                           \
        param_count, suggest_##name, build_##name}

LOOP_VARIANT(implicit, tiled, GT_TILED_PARAM_COUNT, false);
LOOP_VARIANT(mma, mma, GT_MMA_PARAM_COUNT, false);
LOOP_VARIANT(hopper, hopper, GT_HOPPER_PARAM_COUNT, true);
