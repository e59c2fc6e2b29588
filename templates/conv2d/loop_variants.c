/* Conv2d's variants on the shared main loops. */
#include "lowering.h"

#include "loops.h"
#include "sources.h"

/* Where nothing is gathered, the kernel is matmul's own. */
#define LOOP_VARIANT(name, loop, kind, param_count, by_images)                                     \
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
                                 product.add_gather ? gt_source_conv2d_##name                      \
                                                    : gt_source_gemm_##loop##_kernel,              \
                                 recipe);                                                          \
    }                                                                                              \
    const gt_variant gt_conv2d_##name = {                                                          \
        #name,          kind,        gt_source_conv2d_##name, gt_##loop##_params, param_count,     \
        suggest_##name, build_##name}

LOOP_VARIANT(implicit, tiled, GT_FOR_GPUS, GT_TILED_PARAM_COUNT, false);
LOOP_VARIANT(mma, mma, GT_FOR_GPUS, GT_MMA_PARAM_COUNT, false);
LOOP_VARIANT(hopper, hopper, GT_FOR_GPUS, GT_HOPPER_PARAM_COUNT, true);
LOOP_VARIANT(panels, cpu, GT_FOR_CPUS, GT_CPU_PARAM_COUNT, false);
