#include "picture.h"

#include "util.h"

#include <math.h>

gt_status gt_picture_check_size(int64_t height, int64_t width) {
    if (height < 1 || width < 1)
        return gt_fail(GT_INVALID, "the picture has no pixels");
    if (gt_mul(height, width) > GT_MAX_PIXELS || gt_max(height, width) > GT_MAX_PICTURE_SIDE)
        return gt_fail(GT_INVALID,
                       "a picture %" PRId64 " wide and %" PRId64
                       " high is beyond the limit of %d million pixels, %d a side",
                       width, height, GT_MAX_PIXELS / 1000000, GT_MAX_PICTURE_SIDE);
    return GT_OK;
}

gt_status gt_picture_allocate(gt_array *picture, gt_element element, int64_t height, int64_t width,
                              int channels) {
    GT_TRY(gt_picture_check_size(height, width));
    int64_t shape[] = {height, width, channels};
    GT_TRY(gt_array_allocate(picture, element, channels == 1 ? 2 : 3, shape));
    picture->is_picture = true;
    return GT_OK;
}

int64_t gt_picture_row_bytes(const gt_array *picture) {
    return picture->shape[1] * gt_picture_channels(picture) * gt_sample_bytes(picture->element);
}

uint8_t *gt_picture_row(const gt_array *picture, int64_t y) {
    return (uint8_t *)picture->data + y * gt_picture_row_bytes(picture);
}

/* NaN fails the first comparison and gives 0. */
static double round_within(double value, double most) {
    if (!(value > 0))
        return 0;
    return value < most ? rint(value) : most;
}

void gt_picture_set(gt_array *picture, int64_t index, double value) {
    if (picture->element == GT_ELEMENT_U8)
        ((uint8_t *)picture->data)[index] = (uint8_t)round_within(value, UINT8_MAX);
    else if (picture->element == GT_ELEMENT_U16)
        ((uint16_t *)picture->data)[index] = (uint16_t)round_within(value, UINT16_MAX);
    else
        gt_store(gt_array_natural_dtype(picture), picture->data, index, value);
}

gt_status gt_picture_quantize(const gt_array *picture, int depth, gt_array *samples) {
    gt_element integer = depth == 8 ? GT_ELEMENT_U8 : GT_ELEMENT_U16;
    GT_TRY(gt_picture_allocate(samples, depth == 32 ? GT_ELEMENT_F32 : integer, picture->shape[0],
                               picture->shape[1], gt_picture_channels(picture)));
    int64_t count = gt_array_count(picture);
    for (int64_t i = 0; i < count; i++)
        gt_picture_set(samples, i, gt_array_get(picture, i));
    return GT_OK;
}

gt_status gt_picture_cmyk_to_rgb(gt_array *picture, bool is_inverted) {
    gt_array rgb;
    GT_TRY(gt_picture_allocate(&rgb, picture->element, picture->shape[0], picture->shape[1], 3));
    double full = picture->element == GT_ELEMENT_U8 ? UINT8_MAX : UINT16_MAX;
    for (int64_t pixel = 0; pixel < picture->shape[0] * picture->shape[1]; pixel++) {
        double light[4];
        for (int c = 0; c < 4; c++) {
            double value = gt_array_get(picture, 4 * pixel + c);
            light[c] = is_inverted ? value : full - value;
        }
        for (int c = 0; c < 3; c++)
            gt_picture_set(&rgb, 3 * pixel + c, light[c] * light[3] / full);
    }
    gt_array_free(picture);
    *picture = rgb;
    return GT_OK;
}
