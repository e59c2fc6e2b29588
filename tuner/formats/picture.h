/* The picture formats, and what they share. Messages leave out the file's name. */
#ifndef GT_PICTURE_H
#define GT_PICTURE_H

#include "array.h"
#include "buffer.h"
#include "metadata.h"

#include <stdio.h>

/* May empty `file`. After a failure `picture` and `metadata` may still have to be freed. */
typedef gt_status gt_picture_decoder(gt_buffer *file, gt_array *picture, gt_metadata *metadata);

/* Takes samples of a type that the format holds. `file` is in memory, which alone can run out. */
typedef bool gt_picture_encoder(const gt_array *samples, const gt_metadata *metadata, FILE *file);

gt_picture_decoder gt_png_decode, gt_jpeg_decode, gt_tiff_decode, gt_pnm_decode;
gt_picture_encoder gt_png_encode, gt_jpeg_encode, gt_tiff_encode, gt_pgm_encode, gt_ppm_encode;

enum { GT_MAX_PIXELS = 500000000, GT_MAX_PICTURE_SIDE = 1 << 24 };

gt_status gt_picture_check_size(int64_t height, int64_t width);

/* Allocates zeros if the size is within the limits. One channel gives HxW. */
gt_status gt_picture_allocate(gt_array *picture, gt_element element, int64_t height, int64_t width,
                              int channels);

/* Whether the shape is HxW, or HxWxC with 1 to 4 channels, and not empty. */
bool gt_has_picture_shape(const gt_array *array);

/* 1 for HxW; alpha counts. */
int gt_picture_channels(const gt_array *picture);
bool gt_picture_has_alpha(const gt_array *picture);
uint8_t *gt_picture_row(const gt_array *picture, int64_t y);

/* Sets a sample of u8 or u16, rounded and clamped, or one of a float type. */
void gt_picture_set(gt_array *picture, int64_t index, double value);

/* The white of booleans, u8 and u16; 0 for the types that have no agreed range. */
double gt_element_white(gt_element element);

/* The white that the values suggest: 1, 255 or 65535, or else the largest of them. */
double gt_picture_guess_white(const gt_array *picture);

/* Converts to u8, u16, f32 or f64 samples, for a depth of 8, 16, 32 or 64, and scales the picture's
 * white to theirs, which for floats is 1. Without a white it is not scaled. */
gt_status gt_picture_quantize(gt_array *picture, int depth);

/* Replaces four channels of u8 or u16 ink by RGB. In an inverted picture 0 is full ink. */
gt_status gt_picture_cmyk_to_rgb(gt_array *picture, bool is_inverted);

#endif
