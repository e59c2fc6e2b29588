/* Matmul's variants on the shared main loops. */
#include "loops.h"
#include "matmul.h"

#include "sources.h"

#define LOOP_VARIANT(loop, kind, param_count, unpacks_itself)                                      \
    static bool suggest_##loop(const gt_problem *problem, const gt_caps *caps, int number,         \
                               int *values) {                                                      \
        gt_product product = gt_matmul_product(problem);                                           \
        if (!(unpacks_itself))                                                                     \
            product = gt_product_unpacked(&product);                                               \
        return gt_##loop##_suggest(&product, caps, number, values);                                \
    }                                                                                              \
    static const char *build_##loop(const gt_problem *problem, const gt_caps *caps,                \
                                    const int *values, gt_recipe *recipe) {                        \
        gt_product product = gt_matmul_product(problem);                                           \
        if (!(unpacks_itself))                                                                     \
            product = gt_product_unpack(recipe, &product, caps);                                   \
        return gt_##loop##_build(&product, caps, values, gt_source_gemm_##loop##_kernel, recipe);  \
    }                                                                                              \
    const gt_variant gt_matmul_##loop = {#loop,                                                    \
                                         kind,                                                     \
                                         gt_source_gemm_##loop##_kernel,                           \
                                         gt_##loop##_params,                                       \
                                         param_count,                                              \
                                         suggest_##loop,                                           \
                                         build_##loop}

LOOP_VARIANT(tiled, GT_FOR_GPUS, GT_TILED_PARAM_COUNT, false);
LOOP_VARIANT(mma, GT_FOR_GPUS, GT_MMA_PARAM_COUNT, false);
LOOP_VARIANT(hopper, GT_FOR_GPUS, GT_HOPPER_PARAM_COUNT, true);
LOOP_VARIANT(cpu, GT_FOR_CPUS, GT_CPU_PARAM_COUNT, false);
