/* EXIF and TIFF orientations. */
#include "exif.h"
#include "picture.h"

gt_status gt_picture_orient(gt_array *picture, gt_metadata *metadata, int orientation) {
    if (orientation < 2 || orientation > 8)
        return GT_OK;
    gt_resolution stored = metadata->resolution;
    if (orientation >= 5)
        metadata->resolution = (gt_resolution){stored.y, stored.x, stored.unit};
    if (metadata->exif)
        gt_exif_turn_upright(metadata->exif, orientation);
    /* The stored picture is mirrored first, then transposed. */
    bool mirrors_x = orientation == 2 || orientation == 3 || orientation >= 7;
    bool mirrors_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    int64_t height = picture->shape[0], width = picture->shape[1];
    int64_t channels = gt_picture_channels(picture), row = width * channels;
    int y = orientation >= 5, x = !y; /* where the stored axes go */
    gt_view upright = {.rank = picture->rank, .shape[2] = channels, .step[2] = 1};
    upright.shape[y] = height;
    upright.shape[x] = width;
    upright.step[y] = mirrors_y ? -row : row;
    upright.step[x] = mirrors_x ? -channels : channels;
    upright.first = mirrors_y * (height - 1) * row + mirrors_x * (row - channels);
    return gt_array_gather(picture, &upright);
}
