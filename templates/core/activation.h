/* The activations that an epilogue can end with. A new one is a row here and a branch in
 * activation.cl. */
#ifndef GT_ACTIVATION_H
#define GT_ACTIVATION_H

#include "dtype.h"
#include "status.h"

#include <math.h>

/* x times a share from 0 to 1, where -infinity has none. */
static inline double gt_share_of(double x, double share) {
    return (share == 0 ? -0.0 : x) * share;
}

static inline double gt_sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

/* (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2, in a form that does not cancel. */
static inline double gt_tanh_share(double x) {
    return gt_sigmoid(1.5957691216057307 * (x + 0.044715 * x * x * x));
}

/* A row has a constant, the spellings, the exact value at the double `x`, whether i32 may have it,
 * and a bound on how many times larger it makes an error, its own rounding included. A row's number
 * is public, so new ones go at the end. */
// clang-format off
#define GT_ACTIVATIONS(ROW) \
    ROW(GT_NO_ACTIVATION, "none",                x,                                        true,  1) \
    ROW(GT_RELU,          "relu|ReLU",           x < 0 ? 0 : x,                            true,  1) \
    ROW(GT_RELU6,         "relu6|ReLU6",         x < 0 ? 0 : x > 6 ? 6 : x,                true,  1) \
    ROW(GT_GELU,          "gelu|GELU",           gt_share_of(x, erfc(-x * sqrt(0.5)) / 2), false, 2) \
    ROW(GT_GELU_TANH,     "gelu_tanh|gelu-tanh", gt_share_of(x, gt_tanh_share(x)),         false, 2) \
    ROW(GT_SILU,          "silu|SiLU|swish",     gt_share_of(x, gt_sigmoid(x)),            false, 2)
// clang-format on

#define GT_ACTIVATION_CONSTANT(constant, ...) constant,
typedef enum { GT_ACTIVATIONS(GT_ACTIVATION_CONSTANT) GT_ACTIVATION_COUNT } gt_activation;

extern const char *const gt_activation_names[];

#define GT_ACTIVATION_FIELD                                                                        \
    {                                                                                              \
        "activation", GT_EPILOGUE, 0, 0, GT_ACTIVATION_COUNT - 1, gt_activation_names,             \
            "applied last"                                                                         \
    }

#define GT_ACTIVATION_CASE(constant, spellings, value, ...)                                        \
    case constant:                                                                                 \
        return value;

/* Inline, so that loops on the host can be vectorised. */
static inline double gt_activate(gt_activation activation, double x) {
    switch (activation) {
        GT_ACTIVATIONS(GT_ACTIVATION_CASE)
    default:
        return NAN;
    }
}

/* The same for any type. A complex number has no activation. */
static inline gt_number gt_activate_number(gt_activation activation, gt_number x) {
    return activation == GT_NO_ACTIVATION ? x : gt_activate(activation, (double)x);
}

bool gt_activation_takes(gt_activation activation, gt_dtype dtype);

/* The smooth ones, which i32 cannot have, take about ten instructions for each result. */
static inline bool gt_activation_is_smooth(gt_activation activation) {
    return !gt_activation_takes(activation, GT_I32);
}

/* Fails if the activation is not for this type. */
gt_status gt_activation_check(gt_activation activation, gt_dtype dtype);

/* The tolerance of a result, from that of the value before its activation. */
double gt_activation_tolerance(gt_activation activation, double before);

/* For tests: one of the activations that a real type can have, other than none. */
gt_activation gt_pick_activation(gt_dtype dtype, uint64_t pick);

#endif
