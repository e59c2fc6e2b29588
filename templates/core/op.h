/* An op describes one computation completely, so that no other code switches on it. */
#ifndef GT_OP_H
#define GT_OP_H

#include "variant.h"

/* A name that sets several fields at once, or one field in words. */
typedef struct {
    const char *name;
    gt_status (*set)(gt_problem *problem, const char *text);
    const char *help;
} gt_shorthand;

/* The size that changes from call to call on the same weights, and the few values of it, the rungs,
 * that untuned choices are made for. Each rung serves the sizes above the one before. */
typedef struct {
    int field;        /* or -1 for none */
    int64_t step;     /* a power of two: sizes that round up to one multiple of it tile alike */
    int64_t ample;    /* larger sizes seldom need other kernels */
    int sizes_needed; /* so many different sizes on one set of weights foretell more */
} gt_ladder;

/* Alpha and beta where the caller gives none. */
#define GT_PLAIN_SCALARS                                                                           \
    { 1, 0 }

/* Host memory for each operand, and the run's scalars. */
typedef struct {
    void *operand[GT_MAX_OPERANDS];
    gt_number scalar[GT_MAX_SCALARS];
} gt_host_data;

/* Computes a resolved problem on a device, from and to host memory. */
typedef gt_status gt_device_call(void *closure, const gt_problem *problem,
                                 const gt_host_data *data);

/* Some of the reasons why a variant's `build` refuses, in a form that rules out many combinations
 * at once. They lead the search through a space that is too large to list, and mostly refused. */
typedef struct {
    int count;
    const uint32_t *reads; /* for each condition, bit i is set if it depends on parameter i */

    /* Only the parameters whose bits are in `known` have values. False if the condition fails
     * whatever the others are; when in doubt, true. */
    bool (*may_hold)(const gt_problem *problem, const gt_caps *caps, int condition,
                     const int *params, uint32_t known);
} gt_conditions;

struct gt_op {
    const char *name;
    const gt_field *fields;
    int field_count;
    const gt_scalar *scalars;
    int scalar_count;

    /* Untuned, earlier variants are preferred. The last is the baseline: it accepts every problem
     * that leaves the order of its sums free, and speed-ups are measured from it. */
    const gt_variant *const *variants;
    int variant_count;

    /* Checks the fields against each other, fills unset strides and results, and describes the
     * operands and the flops. It must give the same when called again. */
    gt_status (*resolve)(gt_problem *problem);

    /* Gives the expected output: computes share `part` of `parts` of every written operand, in host
     * memory and quickly. Shares run at once. */
    gt_status (*compute_on_host)(const gt_problem *problem, const gt_host_data *data, int part,
                                 int parts);

    /* How far two sound results may differ, for inputs as the operands fill them and scalars from
     * -2 to 2. Rounding to a half type comes on top. */
    double (*tolerance)(const gt_problem *problem);

    /* ---- All that follows may be NULL ---- */

    const gt_shorthand *shorthands; /* an empty one at the end */

    /* For each field that has no fixed default, the value that it takes when unset. Unlike a
     * default, that is written in the key. */
    const int64_t *usual_fields;

    /* A user's own kernel, from runtime/t1. No host code gives its expected output. */
    const struct gt_kernel *kernel;

    /* Whether a variant is a poor guess for this problem. Tuning still tries it. */
    bool (*is_poor_guess)(const gt_problem *problem, const gt_caps *caps,
                          const gt_variant *variant);

    /* Whether the guess, of variant `guessed`, is better than what other sizes suggest for `other`.
     */
    bool (*trusts_guess)(const gt_problem *problem, const gt_variant *guessed,
                         const gt_variant *other);

    /* Whether this variant makes no use of an option of the problem. If so, `plain` receives the
     * problem without it, whose tunings serve as well. */
    bool (*ignores_option)(const gt_problem *problem, const gt_variant *variant, gt_problem *plain);

    gt_conditions (*conditions)(const gt_problem *problem, const gt_variant *variant);

    /* Sizes on one ladder must differ in no operand's alignment. */
    gt_ladder (*ladder)(const gt_problem *problem);

    /* Adds launches that every variant needs. With no flops, only this is called. */
    void (*finish_recipe)(const gt_problem *problem, const gt_caps *caps, gt_recipe *recipe);

    /* The little that depends on all the shares of `compute_on_host`, once they have ended. */
    gt_status (*finish_on_host)(const gt_problem *problem, const gt_host_data *data);

    /* Takes every call on host arrays that goes to a device, and passes it on to `compute`: whole,
     * or in tiles if the device has too little memory. */
    gt_status (*compute_in_tiles)(const gt_problem *problem, const gt_host_data *data,
                                  const gt_caps *caps, gt_device_call *compute, void *closure);

    /* One element of the first output, straight from the definition and in higher precision. The
     * expected output is checked against it. */
    gt_number (*reference)(const gt_problem *problem, const gt_host_data *data,
                           const int64_t at[4]);

    /* The rest change the fields of a dense problem, which the caller then resolves. */

    /* Sets the small (0), medium (1) or large (2) size that suits a device. */
    void (*default_size)(gt_problem *problem, const gt_caps *caps, int step);

    /* Cuts the work by about `factor`, keeping the device as busy; false if it cannot. */
    bool (*shrink)(gt_problem *problem, int factor);

    /* Picks small sizes and strides that fit no tile, keeping the options, and as far as possible
     * the kernel that a configuration compiles to. */
    void (*make_ragged)(gt_problem *problem, uint64_t *random);

    /* Picks everything but the type at random: a small valid problem. */
    void (*randomize)(gt_problem *problem, uint64_t *random);
};

/* Adds an op to the registry, or takes the place of the one with its name. The op must last as long
 * as the process, since problems point to it. Safe while other threads look ops up. */
gt_status gt_op_register(const gt_op *op);

/* The registered ops in order, the built-in ones first; NULL past the last. */
const gt_op *gt_op_at(int index);

gt_status gt_op_find(const char *name, const gt_op **op);

static inline const gt_shorthand *gt_op_shorthands(const gt_op *op) {
    static const gt_shorthand none[] = {{0}};
    return op->shorthands ? op->shorthands : none;
}

static inline const gt_variant *gt_op_baseline(const gt_op *op) {
    return op->variants[op->variant_count - 1];
}

/* A number from `least` to `most`, both included. */
static inline int64_t gt_random_between(uint64_t *random, int64_t least, int64_t most) {
    return least + (int64_t)(gt_random(random) % (uint64_t)(most - least + 1));
}

#endif
