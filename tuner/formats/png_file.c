#include "byte_order.h"
#include "orientation.h"
#include "picture.h"

#include <png.h>
#include <string.h>

/* Higher levels cost much time and gain little on noisy pictures. */
enum { COMPRESSION_LEVEL = 3 };

typedef struct {
    const uint8_t *next;
    size_t left;
} source;

static void on_error(png_structp png, png_const_charp text) {
    gt_set_message("%s", text);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp text) {
    (void)png;
    (void)text;
}

static void read_bytes(png_structp png, png_bytep bytes, size_t size) {
    source *from = png_get_io_ptr(png);
    if (size > from->left)
        png_error(png, "the file is truncated");
    memcpy(bytes, from->next, size);
    from->next += size;
    from->left -= size;
}

/* Of the optional chunks only tRNS and eXIf matter, and others can inflate to any size. */
static void skip_metadata(png_structp png) {
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
}

static gt_status read_picture(png_structp png, png_infop info, gt_array *picture) {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    skip_metadata(png);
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
    png_bytep exif;
    png_uint_32 exif_size;
    if (!png_get_eXIf_1(png, info, &exif_size, &exif))
        return GT_OK;
    return gt_picture_orient(picture, gt_exif_orientation(exif, exif_size));
}

static gt_status try_reading(png_structp png, png_infop info, gt_array *picture) {
    if (setjmp(png_jmpbuf(png)))
        return gt_fail(GT_INVALID, "damaged PNG: %s", gt_message());
    return read_picture(png, info, picture);
}

gt_status gt_png_decode(const gt_buffer *file, gt_array *picture) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    source from = {file->bytes, file->size};
    png_set_read_fn(png, &from, read_bytes);
    gt_status status = info ? try_reading(png, info, picture) : gt_out_of_memory();
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

static void write_bytes(png_structp png, png_bytep bytes, size_t size) {
    if (gt_buffer_append(png_get_io_ptr(png), bytes, size) != GT_OK)
        png_error(png, "out of host memory");
}

static void flush_nothing(png_structp png) {
    (void)png;
}

static void write_picture(png_structp png, png_infop info, const gt_array *samples) {
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_compression_level(png, COMPRESSION_LEVEL);
    png_set_IHDR(png, info, samples->shape[1], samples->shape[0], gt_picture_depth(samples),
                 colour_types[gt_picture_channels(samples) - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    if (GT_HOST_IS_LITTLE_ENDIAN)
        png_set_swap(png);
    for (int64_t y = 0; y < samples->shape[0]; y++)
        png_write_row(png, gt_picture_row(samples, y));
    png_write_end(png, NULL);
}

/* The shape has been checked and the target is memory, so nothing else can fail. */
static gt_status try_writing(png_structp png, png_infop info, const gt_array *samples) {
    if (setjmp(png_jmpbuf(png)))
        return GT_NO_MEMORY;
    write_picture(png, info, samples);
    return GT_OK;
}

gt_status gt_png_encode(const gt_array *samples, gt_buffer *file) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, file, write_bytes, flush_nothing);
    gt_status status = info ? try_writing(png, info, samples) : gt_out_of_memory();
    png_destroy_write_struct(&png, &info);
    return status;
}
