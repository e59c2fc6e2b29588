#include "picture.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

/* These need stdio.h before them, and this order. */
#include <jpeglib.h>

#include <jerror.h>

/* Encoders write about ten scans; each one may cost a pass over the whole picture. */
enum { QUALITY = 95, MAX_SCANS = 200 };

typedef struct {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    volatile gt_status status;
    const gt_buffer *input;
    struct jpeg_progress_mgr progress;
} error_trap;

static _Noreturn void escape(j_common_ptr codec, gt_status status) {
    error_trap *trap = (error_trap *)codec->err;
    trap->status = status;
    longjmp(trap->escape, 1);
}

static void on_error(j_common_ptr codec) {
    if (codec->err->msg_code == JERR_OUT_OF_MEMORY)
        escape(codec, gt_out_of_memory());
    char text[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, text);
    escape(codec, gt_fail(GT_INVALID, "damaged, truncated or unsupported JPEG: %s", text));
}

/* Cameras pad a scan with zeros. Anything else left over means that the decoder lost its place. */
static bool skipped_only_padding(j_decompress_ptr jpeg) {
    if (jpeg->input_scan_number == 0)
        return true;
    const gt_buffer *file = ((error_trap *)jpeg->err)->input;
    size_t marker_at = file->size - jpeg->src->bytes_in_buffer;
    size_t skipped = jpeg->err->msg_parm.i[0];
    for (size_t back = 1; back <= skipped; back++)
        if (back > marker_at || file->bytes[marker_at - back] != 0)
            return false;
    return true;
}

/* libjpeg only warns of lost data and paints it grey, so most warnings must be errors. */
static void on_message(j_common_ptr codec, int level) {
    int code = codec->err->msg_code;
    if (level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
        code == JWRN_NOT_SEQUENTIAL)
        return;
    if (code != JWRN_EXTRANEOUS_DATA || !skipped_only_padding((j_decompress_ptr)codec))
        on_error(codec);
}

static struct jpeg_error_mgr *set_trap(error_trap *trap) {
    jpeg_std_error(&trap->manager);
    trap->manager.error_exit = on_error;
    trap->manager.emit_message = on_message;
    return &trap->manager;
}

static void limit_scans(j_common_ptr codec) {
    if (((j_decompress_ptr)codec)->input_scan_number > MAX_SCANS)
        escape(codec, gt_fail(GT_INVALID, "the JPEG is beyond the limit of %d scans", MAX_SCANS));
}

static int find_orientation(j_decompress_ptr jpeg) {
    static const char label[6] = "Exif\0";
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next)
        if (marker->data_length > sizeof label && memcmp(marker->data, label, sizeof label) == 0)
            return gt_exif_orientation(marker->data + sizeof label,
                                       marker->data_length - sizeof label);
    return 1;
}

static gt_status read_picture(j_decompress_ptr jpeg, error_trap *trap, gt_array *picture) {
    if (setjmp(trap->escape))
        return trap->status;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &trap->progress;
    jpeg_mem_src(jpeg, trap->input->bytes, trap->input->size);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return gt_fail(GT_INVALID, "a JPEG of %d channels is neither grey, RGB nor CMYK",
                       jpeg->num_components);
    int orientation = find_orientation(jpeg);
    GT_TRY(gt_picture_allocate(picture, GT_ELEMENT_U8, jpeg->image_height, jpeg->image_width,
                               jpeg->num_components));
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = gt_picture_row(picture, jpeg->output_scanline);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_decompress(jpeg);
    if (jpeg->out_color_space == JCS_CMYK)
        GT_TRY(gt_picture_cmyk_to_rgb(picture, jpeg->saw_Adobe_marker));
    return gt_picture_orient(picture, orientation);
}

/* Stereo pairs (MPO) and Motion JPEG go on with a picture of the same size. The previews that
 * cameras append are smaller, and the gain map of an HDR photograph names itself. */
static bool has_second_frame(j_decompress_ptr jpeg, error_trap *trap) {
    struct jpeg_source_mgr *rest = jpeg->src;
    const JDIMENSION width = jpeg->image_width, height = jpeg->image_height;
    for (; rest->bytes_in_buffer > 0 && *rest->next_input_byte == 0; rest->next_input_byte++)
        rest->bytes_in_buffer--;
    if (memmem(rest->next_input_byte, rest->bytes_in_buffer, "hdrgm:", 6) ||
        memmem(rest->next_input_byte, rest->bytes_in_buffer, "iso:ts:21496", 12))
        return false;
    if (setjmp(trap->escape))
        return false;
    jpeg_read_header(jpeg, TRUE);
    return jpeg->image_width == width && jpeg->image_height == height;
}

gt_status gt_jpeg_decode(gt_buffer *file, gt_array *picture) {
    error_trap trap = {.input = file, .progress = {.progress_monitor = limit_scans}};
    struct jpeg_decompress_struct jpeg = {.err = set_trap(&trap)};
    gt_status status = read_picture(&jpeg, &trap, picture);
    if (status == GT_OK && jpeg.src && has_second_frame(&jpeg, &trap))
        status = gt_fail(GT_INVALID, "the JPEG has several frames; save one by itself");
    jpeg_destroy_decompress(&jpeg);
    return status;
}

static bool write_picture(j_compress_ptr jpeg, const gt_array *samples, FILE *file) {
    if (setjmp(((error_trap *)jpeg->err)->escape))
        return false;
    jpeg_create_compress(jpeg);
    jpeg_stdio_dest(jpeg, file);
    jpeg->image_height = samples->shape[0];
    jpeg->image_width = samples->shape[1];
    jpeg->input_components = gt_picture_channels(samples);
    jpeg->in_color_space = jpeg->input_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, QUALITY, TRUE);
    /* Colour keeps its full resolution. */
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(jpeg, TRUE);
    while (jpeg->next_scanline < jpeg->image_height) {
        JSAMPROW row = gt_picture_row(samples, jpeg->next_scanline);
        jpeg_write_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_compress(jpeg);
    return true;
}

bool gt_jpeg_encode(const gt_array *samples, FILE *file) {
    error_trap trap = {0};
    struct jpeg_compress_struct jpeg = {.err = set_trap(&trap)};
    bool is_written = write_picture(&jpeg, samples, file);
    jpeg_destroy_compress(&jpeg);
    return is_written;
}
