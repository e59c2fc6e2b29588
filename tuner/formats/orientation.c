/* EXIF and TIFF orientations. */
#include "byte_order.h"
#include "picture.h"

#include <string.h>

/* A directory entry is a tag (2 bytes), a type (2), a count (4) and a value (4). */
enum { HEADER_SIZE = 8, ENTRY_SIZE = 12, ORIENTATION_TAG = 0x112, LONG_TYPE = 4 };

int gt_exif_orientation(const uint8_t *exif, size_t size) {
    if (size < HEADER_SIZE || (memcmp(exif, "II", 2) != 0 && memcmp(exif, "MM", 2) != 0))
        return 1;
    gt_byte_order order = exif[0] == 'I' ? GT_LITTLE_ENDIAN : GT_BIG_ENDIAN;
    uint64_t at = gt_unpack(exif + 4, 4, order);
    if (at + 2 > size)
        return 1;
    uint32_t entries = gt_unpack(exif + at, 2, order);
    for (at += 2; entries > 0 && at + ENTRY_SIZE <= size; entries--, at += ENTRY_SIZE)
        if (gt_unpack(exif + at, 2, order) == ORIENTATION_TAG) {
            int value_size = gt_unpack(exif + at + 2, 2, order) == LONG_TYPE ? 4 : 2;
            return (int)gt_unpack(exif + at + 8, value_size, order);
        }
    return 1;
}

gt_status gt_picture_orient(gt_array *picture, int orientation) {
    if (orientation < 2 || orientation > 8)
        return GT_OK;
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
