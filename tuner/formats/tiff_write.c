#include "picture.h"
#include "tiff_metadata.h"

static bool write_tags(TIFF *tiff, const gt_array *samples) {
    int channels = gt_picture_channels(samples), depth = 8 * gt_sample_bytes(samples->element);
    uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
    return TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)samples->shape[0]) &&
           TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)samples->shape[1]) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, channels) &&
           TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, depth) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                        depth > 16 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT) &&
           TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                        channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB) &&
           TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
           TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff, 0)) &&
           (!gt_picture_has_alpha(samples) || TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha));
}

bool gt_tiff_encode(const gt_array *samples, const gt_metadata *metadata, FILE *file) {
    /* Offsets in a classic TIFF end at 4 GiB, and the tables need some room. */
    bool needs_bigtiff = gt_array_bytes(samples) > 4000000000;
    TIFF *tiff = gt_tiff_create(file, needs_bigtiff, metadata);
    if (!tiff)
        return false;
    bool is_written = write_tags(tiff, samples);
    for (uint32_t y = 0; is_written && y < samples->shape[0]; y++)
        is_written = TIFFWriteScanline(tiff, gt_picture_row(samples, y), y, 0) >= 0;
    is_written = is_written && TIFFFlush(tiff);
    TIFFCleanup(tiff);
    return is_written;
}
