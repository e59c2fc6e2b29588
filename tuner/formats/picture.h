/* The picture formats, and what they share. Messages leave out the file's name. */
#ifndef GT_PICTURE_H
#define GT_PICTURE_H

#include "array.h"
#include "buffer.h"

/* After a failure `picture` may still have to be freed. */
typedef gt_status gt_picture_decoder(const gt_buffer *file, gt_array *picture);

/* Takes u8, u16 or f32 samples, as the format allows, and appends to `file`. */
typedef gt_status gt_picture_encoder(const gt_array *samples, gt_buffer *file);

gt_picture_decoder gt_png_decode, gt_jpeg_decode, gt_tiff_decode, gt_pnm_decode;
gt_picture_encoder gt_png_encode, gt_jpeg_encode, gt_tiff_encode, gt_pgm_encode, gt_ppm_encode;

enum { GT_MAX_PIXELS = 500000000, GT_MAX_PICTURE_SIDE = 1 << 24 };

gt_status gt_picture_check_size(int64_t height, int64_t width);

/* Allocates zeros if the size is within the limits. One channel gives HxW. */
gt_status gt_picture_allocate(gt_array *picture, gt_element element, int64_t height, int64_t width,
                              int channels);

int64_t gt_picture_row_bytes(const gt_array *picture);
uint8_t *gt_picture_row(const gt_array *picture, int64_t y);

/* Sets a sample of u8 or u16, rounded and clamped, or one of f32 or f64. */
void gt_picture_set(gt_array *picture, int64_t index, double value);

/* Copies `picture` as u8, u16 or f32 samples, for a depth of 8, 16 or 32. */
gt_status gt_picture_quantize(const gt_array *picture, int depth, gt_array *samples);

/* Replaces four channels of u8 or u16 ink by RGB. In an inverted picture 0 is full ink. */
gt_status gt_picture_cmyk_to_rgb(gt_array *picture, bool is_inverted);

#endif
