#include "picture.h"
#include "tiff_stream.h"

static bool write_tags(TIFF *tiff, const gt_array *samples) {
    int channels = gt_picture_channels(samples), depth = gt_picture_depth(samples);
    uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
    return TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)samples->shape[0]) &&
           TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)samples->shape[1]) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, channels) &&
           TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, depth) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                        depth == 32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT) &&
           TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                        channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB) &&
           TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
           TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff, 0)) &&
           (!gt_picture_has_alpha(samples) || TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha));
}

static bool write_picture(TIFF *tiff, const gt_array *samples) {
    if (!write_tags(tiff, samples))
        return false;
    for (uint32_t y = 0; y < samples->shape[0]; y++)
        if (TIFFWriteScanline(tiff, gt_picture_row(samples, y), y, 0) < 0)
            return false;
    return TIFFFlush(tiff);
}

gt_status gt_tiff_encode(const gt_array *samples, gt_buffer *file) {
    /* Offsets in a classic TIFF end at 4 GiB, and the tables need some room. */
    bool needs_bigtiff = gt_array_bytes(samples) > 4000000000;
    gt_tiff_stream stream = {.file = *file};
    TIFF *tiff = gt_tiff_open(&stream, needs_bigtiff ? "w8" : "w");
    bool is_written = tiff && write_picture(tiff, samples);
    if (tiff)
        TIFFClose(tiff);
    *file = stream.file;
    /* The shape has been checked and the target is memory, so nothing else can fail. */
    return is_written ? GT_OK : gt_out_of_memory();
}
