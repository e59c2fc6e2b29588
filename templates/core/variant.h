/* A variant is one way to compute an op. With a value for each parameter it is a configuration. */
#ifndef GT_VARIANT_H
#define GT_VARIANT_H

#include "caps.h"
#include "recipe.h"

enum { GT_MAX_PARAMS = 32, GT_MAX_VALUES = 64, GT_PARAMS_SIZE = 1024, GT_VALUE_SIZE = 16 };

/* A value that is no `int`, as text has it and as a kernel sees it. */
typedef struct {
    const char *word, *macro;
} gt_spelling;

/* A stored configuration that lacks a parameter has its default. So when a variant gains one, the
 * default must be the value that does what the variant did before. */
typedef struct {
    const char *name;
    int default_value;
    int count;
    int values[GT_MAX_VALUES];    /* rising: the search takes neighbours in the list to be alike */
    const gt_spelling *spellings; /* or NULL. If there are any, the values are their indices */
} gt_param;

#define GT_PARAM_WITH_DEFAULT(name, default_value, ...)                                            \
    { name, default_value, GT_COUNT(((const int[]){__VA_ARGS__})), {__VA_ARGS__}, NULL }

/* A parameter whose default is its first value. */
#define GT_PARAM(name, ...) GT_PARAM_WITH_DEFAULT(name, GT_FIRST_(__VA_ARGS__, 0), __VA_ARGS__)
#define GT_FIRST_(first, ...) first

typedef enum {
    GT_NAIVE,    /* the untuned choice only where nothing else will do */
    GT_FOR_GPUS, /* a candidate for the untuned choice on GPUs; tuned everywhere */
    GT_FOR_CPUS
} gt_variant_kind;

typedef struct {
    const char *name;
    gt_variant_kind kind;
    const char *const *sources; /* NULL at the end */
    const gt_param *params;
    int param_count;

    /* Writes good parameters without measuring: number 0 is the best guess, and later ones are
     * fallbacks and starting points for the search. False when there are no more. */
    bool (*suggest)(const gt_problem *problem, const gt_caps *caps, int number, int *params);

    /* Adds programs and launches to the recipe and returns NULL, or returns why it refuses. It is
     * pure and quick, and need not check the device's limits on groups and shared memory. */
    const char *(*build)(const gt_problem *problem, const gt_caps *caps, const int *params,
                         gt_recipe *recipe);
} gt_variant;

typedef struct {
    const gt_variant *variant;
    int params[GT_MAX_PARAMS];
} gt_config;

/* For `suggest`: copies row `number` of a table of parameters, if it has one. */
#define GT_SUGGEST_FROM(table, number, params)                                                     \
    gt_copy_row(table, GT_COUNT(table), sizeof((table)[0]), number, params)
bool gt_copy_row(const void *table, int rows, size_t row_bytes, int number, int *params);

/* For `suggest`: which of `count` times has `rank` others before it. Ties keep their order. */
int gt_place_of_rank(const double *times, int count, int rank);

/* Defines the first `count` parameters in the program added last: block_m becomes BLOCK_M. */
void gt_define_params(gt_recipe *recipe, const gt_param *params, int count, const int *values);

gt_status gt_variant_find(const gt_op *op, const char *name, const gt_variant **variant);

/* Whether it is made for this kind of device. Any other may be very slow there. */
bool gt_variant_suits(const gt_variant *variant, const gt_caps *caps);

/* The recipe of a configuration, or the reason (a constant) why the variant or device refuses. */
const char *gt_config_build(const gt_config *config, const gt_problem *problem, const gt_caps *caps,
                            gt_recipe *recipe);

/* Sets the parameters to guess `number` of the configuration's variant; false past the last. */
bool gt_config_guess(const gt_problem *problem, const gt_caps *caps, int number, gt_config *config);

/* Lists the configurations to use untuned, best first, of one variant or (NULL) of those that suit
 * the device. All are accepted by gt_config_build. Returns how many. */
int gt_config_suggest(const gt_problem *problem, const gt_caps *caps, const gt_variant *only,
                      gt_config *configs, int most);

/* One value as text, which may be in `text`. */
const char *gt_param_text(const gt_param *param, int value, char text[static GT_VALUE_SIZE]);

/* Parameters as text: "name=value name=value". */
void gt_config_text(const gt_config *config, char text[static GT_PARAMS_SIZE]);

/* Accepts a known variant with listed values for any of its parameters, in any order. The others
 * have their defaults. */
gt_status gt_config_parse(const gt_op *op, const char *variant, const char *params,
                          gt_config *config);

bool gt_config_equal(const gt_config *a, const gt_config *b);

/* The place of `value` in the parameter's list, or -1. */
int gt_param_position(const gt_param *param, int64_t value);

/* How many combinations of values there are, accepted or not (at most INT64_MAX), and combination
 * number `index`. */
int64_t gt_variant_size(const gt_variant *variant);
gt_config gt_variant_config(const gt_variant *variant, int64_t index);

#endif
