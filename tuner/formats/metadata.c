#include "metadata.h"

#include "exif.h"
#include "picture.h"

#include <string.h>

enum { ICC_COLOUR_SPACE_AT = 16, ICC_SIGNATURE_AT = 36, ICC_LEAST_BYTES = 132 };

void gt_metadata_free(gt_metadata *metadata) {
    gt_buffer_free(&metadata->profile);
    exif_data_unref(metadata->exif);
    *metadata = (gt_metadata){0};
}

void gt_metadata_set_resolution(gt_metadata *metadata, double x, double y, int unit) {
    bool is_valid = x > 0 && x <= INT32_MAX && y > 0 && y <= INT32_MAX && unit >= GT_NO_UNIT &&
                    unit <= GT_PER_CENTIMETRE;
    if (is_valid && (unit != GT_NO_UNIT || x != 1 || y != 1))
        metadata->resolution = (gt_resolution){x, y, (gt_resolution_unit)unit};
}

static bool profile_fits(const gt_buffer *profile, const gt_array *samples) {
    const char *space = gt_picture_channels(samples) < 3 ? "GRAY" : "RGB ";
    return profile->size >= ICC_LEAST_BYTES &&
           !memcmp(profile->bytes + ICC_SIGNATURE_AT, "acsp", 4) &&
           !memcmp(profile->bytes + ICC_COLOUR_SPACE_AT, space, 4);
}

void gt_metadata_fit(gt_metadata *metadata, const gt_array *samples) {
    if (!profile_fits(&metadata->profile, samples))
        gt_buffer_free(&metadata->profile);
    if (metadata->exif)
        gt_exif_fit(metadata->exif, samples->shape[0], samples->shape[1]);
}
