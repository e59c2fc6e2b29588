/* Wavelet denoising of a picture, and what its host code and its kernels share. docs/denoise.md
 * defines it. Sums are taken in a fixed order and atomics only count, so results repeat exactly. */
#ifndef GT_DENOISE_H
#define GT_DENOISE_H

#include "op.h"

enum {
    DENOISE_HEIGHT = GT_FIRST_OP_FIELD,
    DENOISE_WIDTH,
    DENOISE_CHANNELS,
    DENOISE_LEVELS,
    DENOISE_SHIFTS,
    DENOISE_COLOUR,
    DENOISE_METHOD,
    DENOISE_KNOWN_SIGMA,
    DENOISE_STRETCH,
    DENOISE_INPUT_PITCH,
    DENOISE_OUTPUT_PITCH,
    DENOISE_FIELD_COUNT
};
enum { DENOISE_OPPONENT, DENOISE_RGB };
enum { DENOISE_LOCAL, DENOISE_BAYES, DENOISE_VISU }; /* as in levels.cl */
enum { DENOISE_INPUT, DENOISE_OUTPUT, DENOISE_SIGMA, DENOISE_OPERAND_COUNT };
enum { DENOISE_WHITE, DENOISE_SLOPE, DENOISE_CONTRAST, DENOISE_STRETCH_WHITE };
enum { DENOISE_ALL_LEVELS = -1, DENOISE_USUAL_LEVELS, DENOISE_MOST_LEVELS = 30 };
enum { DENOISE_MOST_COLOURS = 3, DENOISE_DETAILS = 3 };

/* Samples are counted in 32 bits. */
#define DENOISE_MOST_SAMPLES INT32_MAX

extern const gt_op gt_denoise;

/* The channels but for alpha. */
static inline int gt_denoise_colours(const gt_problem *problem) {
    return problem->field[DENOISE_CHANNELS] < 3 ? 1 : 3;
}

static inline bool gt_denoise_is_opponent(const gt_problem *problem) {
    return gt_denoise_colours(problem) == 3 && problem->field[DENOISE_COLOUR] == DENOISE_OPPONENT;
}

/* 1 for a single row or column, or else 2. */
static inline int gt_denoise_dims(const gt_problem *problem) {
    return problem->field[DENOISE_HEIGHT] == 1 || problem->field[DENOISE_WIDTH] == 1 ? 1 : 2;
}

/* How one level splits an axis of `size` samples into `phases` of `half` averages: see levels.cl.
 */
typedef struct {
    int64_t size, half;
    int phases;
} gt_denoise_axis;

/* A level works on `images` pictures, one for each choice of phases at the finer levels. */
typedef struct {
    gt_denoise_axis rows, columns;
    int64_t images;
} gt_denoise_level;

/* Level 1 is the finest. */
gt_denoise_level gt_denoise_level_at(const gt_problem *problem, int level);

/* ---- On the host, in f64 whatever the type ---- */

/* Writes each colour's noise to `sigma`, in the problem's type. */
gt_status gt_denoise_estimate_on_host(const gt_problem *problem, const gt_host_data *data,
                                      void *sigma);

/* Denoises the whole problem with the noise in its operand, and does not stretch. */
gt_status gt_denoise_whole_on_host(void *unused, const gt_problem *problem,
                                   const gt_host_data *data);

gt_status gt_denoise_on_host(const gt_problem *problem, const gt_host_data *data, int part,
                             int parts);
gt_status gt_denoise_stretch_on_host(const gt_problem *problem, const gt_host_data *data);
gt_status gt_denoise_in_tiles(const gt_problem *problem, const gt_host_data *data,
                              const gt_caps *caps, gt_device_call *compute, void *closure);

/* ---- On a device ---- */

/* The workspace, but for less than a MiB of tables. */
int64_t gt_denoise_workspace_bytes(const gt_problem *problem);

/* For a kernel whose SHARED_ARRAY has so many bytes: see group.cl. */
static inline void gt_denoise_share(gt_launch *launch, int64_t bytes) {
    launch->shared_bytes = launch->group[0] > 1 ? bytes : 0;
}

/* Adds a program that includes pixels.cl. */
int gt_denoise_add_program(gt_recipe *recipe, const gt_problem *problem,
                           const char *const *sources);

/* Adds the launches before and after the levels. They overwrite `scratch`, which has room for the
 * picture's colours. */
typedef struct {
    gt_recipe *recipe;
    const gt_problem *problem;
    gt_argument scratch;
    int program, items;
    int parts; /* groups that share one list of values */
} gt_denoise_statistics;

gt_denoise_statistics gt_denoise_begin_statistics(gt_recipe *recipe, const gt_problem *problem,
                                                  const gt_caps *caps, gt_argument scratch);
void gt_denoise_add_noise(const gt_denoise_statistics *statistics);
void gt_denoise_add_stretch(const gt_denoise_statistics *statistics);

#endif
