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
    picture->white = gt_element_white(element);
    return GT_OK;
}

bool gt_has_picture_shape(const gt_array *array) {
    return (array->rank == 2 || (array->rank == 3 && array->shape[2] <= 4)) &&
           gt_array_count(array) > 0;
}

int gt_picture_channels(const gt_array *picture) {
    return picture->rank == 3 ? (int)picture->shape[2] : 1;
}

bool gt_picture_has_alpha(const gt_array *picture) {
    return gt_picture_channels(picture) % 2 == 0;
}

uint8_t *gt_picture_row(const gt_array *picture, int64_t y) {
    return (uint8_t *)picture->data + y * (gt_array_bytes(picture) / picture->shape[0]);
}

/* NaN fails the first comparison and gives 0. */
static double round_within(double value, double most) {
    return value > 0 ? rint(value < most ? value : most) : 0;
}

void gt_picture_set(gt_array *picture, int64_t index, double value) {
    if (picture->element == GT_ELEMENT_U8)
        ((uint8_t *)picture->data)[index] = (uint8_t)round_within(value, UINT8_MAX);
    else if (picture->element == GT_ELEMENT_U16)
        ((uint16_t *)picture->data)[index] = (uint16_t)round_within(value, UINT16_MAX);
    else
        gt_store((gt_dtype)picture->element, picture->data, index, value);
}

double gt_element_white(gt_element element) {
    if (element == GT_ELEMENT_U8 || element == GT_ELEMENT_U16)
        return element == GT_ELEMENT_U8 ? UINT8_MAX : UINT16_MAX;
    return element == GT_ELEMENT_BOOL;
}

/* Noise, sharpening and highlights overshoot white, so each range has headroom. */
double gt_picture_guess_white(const gt_array *picture) {
    double peak = 0;
    for (int64_t i = 0, count = gt_array_count(picture); i < count; i++) {
        double value = gt_array_get(picture, i);
        peak = value > peak && isfinite(value) ? value : peak;
    }
    char kind = gt_sample_kind(picture->element);
    int bits = 8 * gt_sample_bytes(picture->element) - (kind == 'i');
    double most = kind == 'f' ? INFINITY : ldexp(1, bits) - 1;
    if (peak <= (kind == 'f' ? 4 : 1))
        return 1;
    if (peak > 2 * UINT16_MAX)
        return peak;
    return fmin(peak <= 2 * UINT8_MAX ? UINT8_MAX : UINT16_MAX, most);
}

GT_WIDEST_VECTORS static void set_divided(gt_array samples, const gt_array *picture,
                                          double divisor) {
    double values[GT_RUN_LENGTH];
    for (int64_t first = 0, count; (count = gt_array_get_run(picture, first, values));
         first += count)
        for (int i = 0; i < count; i++)
            gt_picture_set(&samples, first + i, values[i] / divisor);
}

gt_status gt_picture_quantize(gt_array *picture, int depth) {
    gt_element element;
    gt_array samples;
    gt_find_element(depth <= 16 ? 'u' : 'f', depth / 8, &element);
    GT_TRY(gt_picture_allocate(&samples, element, picture->shape[0], picture->shape[1],
                               gt_picture_channels(picture)));
    set_divided(samples, picture, picture->white ? picture->white / fmax(samples.white, 1) : 1);
    gt_array_free(picture);
    *picture = samples;
    return GT_OK;
}

gt_status gt_picture_cmyk_to_rgb(gt_array *picture, bool is_inverted) {
    int64_t height = picture->shape[0], width = picture->shape[1];
    double none = is_inverted ? 0 : picture->white; /* of the light */
    for (int64_t first = 0; first < 4 * height * width; first += 4) {
        double light = fabs(gt_array_get(picture, first + 3) - none) / picture->white;
        for (int64_t i = first; i < first + 3; i++)
            gt_picture_set(picture, i, fabs(gt_array_get(picture, i) - none) * light);
    }
    return gt_array_gather(picture, &(gt_view){3, {height, width, 3}, {4 * width, 4, 1}, 0});
}
