#include "activation.h"

#include "util.h"

#define SPELLINGS(constant, spellings, ...) spellings,
const char *const gt_activation_names[] = {GT_ACTIVATIONS(SPELLINGS) NULL};

#define TRAITS(constant, spellings, value, takes_i32, error_growth) {takes_i32, error_growth},
static const struct {
    bool takes_i32;
    double error_growth;
} traits[] = {GT_ACTIVATIONS(TRAITS)};

bool gt_activation_takes(gt_activation activation, gt_dtype dtype) {
    return gt_dtype_is_complex(dtype) ? activation == GT_NO_ACTIVATION
                                      : dtype != GT_I32 || traits[activation].takes_i32;
}

gt_status gt_activation_check(gt_activation activation, gt_dtype dtype) {
    char name[32];
    if (gt_activation_takes(activation, dtype))
        return GT_OK;
    return gt_fail(GT_INVALID, "activation %s is only for real%s types",
                   gt_main_spelling(gt_activation_names[activation], name),
                   traits[activation].takes_i32 ? "" : " floating-point");
}

double gt_activation_tolerance(gt_activation activation, double before) {
    return traits[activation].error_growth * before;
}

gt_activation gt_pick_activation(gt_dtype dtype, uint64_t pick) {
    gt_activation activation = GT_RELU + pick % (GT_ACTIVATION_COUNT - GT_RELU);
    return gt_activation_takes(activation, dtype) ? activation : GT_RELU;
}
