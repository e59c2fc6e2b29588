/* The steps of wavelet denoising around the two Haar transforms, as recipes. docs/haar.md has the
 * formulas. Sums are taken in a fixed order and atomics only count, so results repeat exactly. */
#ifndef GT_DENOISE_H
#define GT_DENOISE_H

#include "op.h"

/* The operands of both recipes, all dense. DENOISE_SIGMAS receives each channel's noise. */
enum { DENOISE_NOISY, DENOISE_COEFFICIENTS, DENOISE_CLEAN, DENOISE_SIGMAS, DENOISE_OPERAND_COUNT };

/* The first recipe's scalars: the noise if it is known, and VisuShrink's threshold over the noise.
 */
enum { DENOISE_SIGMA, DENOISE_VISU_FACTOR };

/* The second one's: the job's `stretch_white`. */
enum { DENOISE_STRETCH_WHITE };

/* Samples are counted in 32 bits. */
#define DENOISE_MOST_SAMPLES INT32_MAX

typedef struct {
    gt_problem haar; /* the forward transform, resolved, with a batch of channels */
    bool estimate_noise;
    bool visu;        /* or else BayesShrink */
    bool hard;        /* or else soft thresholds */
    int white;        /* the white of an input of whole numbers, which bounds the output; or 0 */
    double saturated; /* the fraction that the contrast step clips at each end; negative for none */
    double stretch_white; /* it stretches from 0 to this; with 0, to the result's own range */
} gt_denoising;

/* After the forward transform: finds the noise and shrinks the details in place. */
void gt_denoise_shrink_recipe(const gt_denoising *job, const gt_caps *caps, gt_recipe *recipe);

/* After the inverse: restores channels without noise, clips, and stretches the contrast. */
void gt_denoise_finish_recipe(const gt_denoising *job, const gt_caps *caps, gt_recipe *recipe);

#endif
