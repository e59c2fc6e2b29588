#include "orientation.h"
#include "picture.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

/* These need stdio.h before them, and this order. */
#include <jpeglib.h>

#include <jerror.h>

/* Encoders write about ten scans; each one may cost a pass over the whole picture. */
enum { QUALITY = 95, MAX_SCANS = 200, CHUNK_SIZE = 1 << 16 };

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
    if (!codec->is_decompressor)
        escape(codec, gt_fail(GT_IO_FAILED, "cannot be written as JPEG: %s", text));
    if (codec->err->msg_code == JWRN_JPEG_EOF)
        escape(codec, gt_fail(GT_INVALID, "damaged JPEG: the file is truncated"));
    escape(codec, gt_fail(GT_INVALID, "damaged or unsupported JPEG: %s", text));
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

static gt_status try_reading(j_decompress_ptr jpeg, error_trap *trap, gt_array *picture) {
    if (setjmp(trap->escape))
        return trap->status;
    return read_picture(jpeg, trap, picture);
}

gt_status gt_jpeg_decode(const gt_buffer *file, gt_array *picture) {
    error_trap trap = {.input = file, .progress = {.progress_monitor = limit_scans}};
    struct jpeg_decompress_struct jpeg = {.err = set_trap(&trap)};
    gt_status status = try_reading(&jpeg, &trap, picture);
    jpeg_destroy_decompress(&jpeg);
    return status;
}

/* Unlike jpeg_mem_dest's, this buffer has a known owner after an error. */
typedef struct {
    struct jpeg_destination_mgr manager;
    gt_buffer *file;
} destination;

static void offer_room(j_compress_ptr jpeg) {
    gt_buffer *file = ((destination *)jpeg->dest)->file;
    if (gt_buffer_reserve(file, file->size + CHUNK_SIZE) != GT_OK)
        escape((j_common_ptr)jpeg, GT_NO_MEMORY);
    jpeg->dest->next_output_byte = file->bytes + file->size;
    jpeg->dest->free_in_buffer = CHUNK_SIZE;
    file->size += CHUNK_SIZE;
}

static boolean offer_more_room(j_compress_ptr jpeg) {
    offer_room(jpeg);
    return TRUE;
}

static void take_back_room(j_compress_ptr jpeg) {
    ((destination *)jpeg->dest)->file->size -= jpeg->dest->free_in_buffer;
}

static void write_picture(j_compress_ptr jpeg, destination *to, const gt_array *samples) {
    jpeg_create_compress(jpeg);
    jpeg->dest = &to->manager;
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
}

static gt_status try_writing(j_compress_ptr jpeg, error_trap *trap, destination *to,
                             const gt_array *samples) {
    if (setjmp(trap->escape))
        return trap->status;
    write_picture(jpeg, to, samples);
    return GT_OK;
}

gt_status gt_jpeg_encode(const gt_array *samples, gt_buffer *file) {
    error_trap trap = {0};
    struct jpeg_compress_struct jpeg = {.err = set_trap(&trap)};
    destination to = {.manager = {.init_destination = offer_room,
                                  .empty_output_buffer = offer_more_room,
                                  .term_destination = take_back_room},
                      .file = file};
    gt_status status = try_writing(&jpeg, &trap, &to, samples);
    jpeg_destroy_compress(&jpeg);
    return status;
}
