#include "byte_order.h"
#include "exif.h"
#include "picture.h"

#include <math.h>
#include <png.h>

/* Higher levels cost much time and gain little on noisy pictures. */
enum { COMPRESSION_LEVEL = 3 };

static void on_error(png_structp png, png_const_charp text) {
    gt_set_message("%s", text);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp text) {
    (void)png;
    (void)text;
}

/* acTL marks an animation, and starts with its number of frames. */
static bool has_several_frames(png_structp png, png_infop info) {
    png_unknown_chunkp control;
    return png_get_unknown_chunks(png, info, &control) > 0 && control->size >= 4 &&
           png_get_uint_32(control->data) > 1;
}

static gt_status read_metadata(png_structp png, png_infop info, gt_metadata *metadata) {
    png_uint_32 x, y, size;
    png_charp name;
    png_bytep bytes;
    int unit, compression;
    bool has_resolution = png_get_pHYs(png, info, &x, &y, &unit);
    if (has_resolution && unit == PNG_RESOLUTION_METER)
        gt_metadata_set_resolution(metadata, x / 100.0, y / 100.0, GT_PER_CENTIMETRE);
    else if (has_resolution)
        gt_metadata_set_resolution(metadata, x, y, GT_NO_UNIT);
    if (png_get_iCCP(png, info, &name, &compression, &bytes, &size))
        GT_TRY(gt_buffer_append(&metadata->profile, bytes, size));
    return png_get_eXIf_1(png, info, &size, &bytes) ? gt_exif_read(metadata, bytes, size) : GT_OK;
}

static gt_status read_picture(png_structp png, png_infop info, FILE *file, gt_array *picture,
                              gt_metadata *metadata) {
    if (setjmp(png_jmpbuf(png)))
        return gt_fail(GT_INVALID, "damaged PNG: %s",
                       feof(file) ? "the file is truncated" : gt_message());
    png_init_io(png, file);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* Of the optional chunks only tRNS and these matter, and others can inflate to any size. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT,
                                (png_const_bytep) "eXIf\0iCCP\0pHYs", 3);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, (png_const_bytep) "acTL", 1);
    png_read_info(png, info);
    int64_t height = png_get_image_height(png, info), width = png_get_image_width(png, info);
    GT_TRY(gt_picture_check_size(height, width));
    png_set_expand(png);
    if (GT_HOST_IS_LITTLE_ENDIAN)
        png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    gt_element element = png_get_bit_depth(png, info) == 16 ? GT_ELEMENT_U16 : GT_ELEMENT_U8;
    GT_TRY(gt_picture_allocate(picture, element, height, width, png_get_channels(png, info)));
    for (int pass = 0; pass < passes; pass++)
        for (int64_t y = 0; y < height; y++)
            png_read_row(png, gt_picture_row(picture, y), NULL);
    png_read_end(png, info);
    png_byte next[8];
    if (has_several_frames(png, info) || (fread(next, 8, 1, file) && !png_sig_cmp(next, 0, 8)))
        return gt_fail(GT_INVALID, "the PNG has several frames; save one by itself");
    GT_TRY(read_metadata(png, info, metadata));
    return gt_picture_orient(picture, metadata, gt_exif_orientation(metadata->exif));
}

gt_status gt_png_decode(gt_buffer *file, gt_array *picture, gt_metadata *metadata) {
    FILE *stream = fmemopen(file->bytes, file->size, "r");
    if (!stream)
        return gt_out_of_memory();
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    gt_status status =
        info ? read_picture(png, info, stream, picture, metadata) : gt_out_of_memory();
    png_destroy_read_struct(&png, &info, NULL);
    fclose(stream);
    return status;
}

static void set_resolution(png_structp png, png_infop info, gt_resolution given) {
    double scale = given.unit == GT_PER_INCH ? 100 / 2.54 : given.unit == GT_NO_UNIT ? 1 : 100;
    double x = rint(scale * given.x), y = rint(scale * given.y);
    if (fmin(x, y) >= 1 && fmax(x, y) <= PNG_UINT_31_MAX)
        png_set_pHYs(png, info, (png_uint_32)x, (png_uint_32)y,
                     given.unit == GT_NO_UNIT ? PNG_RESOLUTION_UNKNOWN : PNG_RESOLUTION_METER);
}

static void set_metadata(png_structp png, png_infop info, const gt_metadata *metadata,
                         const gt_buffer *exif) {
    /* So that a profile which libpng finds faulty is only left out. */
    png_set_benign_errors(png, 1);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    if (metadata->profile.size > 0)
        png_set_iCCP(png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE, metadata->profile.bytes,
                     metadata->profile.size);
    if (exif->size > 0)
        png_set_eXIf_1(png, info, exif->size - GT_EXIF_LABEL_SIZE,
                       exif->bytes + GT_EXIF_LABEL_SIZE);
    set_resolution(png, info, metadata->resolution);
}

static bool write_picture(png_structp png, png_infop info, const gt_array *samples,
                          const gt_metadata *metadata, const gt_buffer *exif, FILE *file) {
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, file);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_compression_level(png, COMPRESSION_LEVEL);
    png_set_IHDR(png, info, samples->shape[1], samples->shape[0],
                 8 * gt_sample_bytes(samples->element),
                 colour_types[gt_picture_channels(samples) - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    set_metadata(png, info, metadata, exif);
    png_write_info(png, info);
    if (GT_HOST_IS_LITTLE_ENDIAN)
        png_set_swap(png);
    for (int64_t y = 0; y < samples->shape[0]; y++)
        png_write_row(png, gt_picture_row(samples, y));
    png_write_end(png, NULL);
    return true;
}

bool gt_png_encode(const gt_array *samples, const gt_metadata *metadata, FILE *file) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    gt_buffer exif = {0};
    bool is_written = info && gt_exif_write(metadata->exif, &exif) &&
                      write_picture(png, info, samples, metadata, &exif, file);
    gt_buffer_free(&exif);
    png_destroy_write_struct(&png, &info);
    return is_written;
}
