#include "exif.h"
#include "picture.h"

#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

/* These need stdio.h before them, and this order. */
#include <jpeglib.h>

#include <jerror.h>

/* Encoders write about ten scans; each one may cost a pass over the whole picture. */
enum { QUALITY = 95, MAX_SCANS = 200 };

/* A profile is spread over up to 255 markers, each with a label of 14 bytes. */
enum {
    EXIF_MARKER = JPEG_APP0 + 1,
    PROFILE_MARKER = JPEG_APP0 + 2,
    MOST_MARKER_BYTES = 65533,
    MOST_PROFILE_BYTES = 255 * (MOST_MARKER_BYTES - 14)
};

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
        code == JWRN_NOT_SEQUENTIAL || code == JWRN_BOGUS_ICC)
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

/* JFIF counts its units from 0. */
static gt_status read_metadata(j_decompress_ptr jpeg, gt_metadata *metadata) {
    gt_buffer *profile = &metadata->profile;
    unsigned size;
    if (jpeg->out_color_space != JCS_CMYK && jpeg_read_icc_profile(jpeg, &profile->bytes, &size))
        profile->size = profile->capacity = size;
    gt_metadata_set_resolution(metadata, jpeg->X_density, jpeg->Y_density,
                               GT_NO_UNIT + jpeg->density_unit);
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next)
        if (marker->marker == EXIF_MARKER && marker->data_length > GT_EXIF_LABEL_SIZE &&
            memcmp(marker->data, GT_EXIF_LABEL, GT_EXIF_LABEL_SIZE) == 0)
            return gt_exif_read(metadata, marker->data + GT_EXIF_LABEL_SIZE,
                                marker->data_length - GT_EXIF_LABEL_SIZE);
    return GT_OK;
}

static gt_status read_picture(j_decompress_ptr jpeg, error_trap *trap, gt_array *picture,
                              gt_metadata *metadata) {
    if (setjmp(trap->escape))
        return trap->status;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &trap->progress;
    jpeg_mem_src(jpeg, trap->input->bytes, trap->input->size);
    jpeg_save_markers(jpeg, EXIF_MARKER, 0xFFFF);
    jpeg_save_markers(jpeg, PROFILE_MARKER, 0xFFFF);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return gt_fail(GT_INVALID, "a JPEG of %d channels is neither grey, RGB nor CMYK",
                       jpeg->num_components);
    GT_TRY(read_metadata(jpeg, metadata));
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
    return gt_picture_orient(picture, metadata, gt_exif_orientation(metadata->exif));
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

gt_status gt_jpeg_decode(gt_buffer *file, gt_array *picture, gt_metadata *metadata) {
    error_trap trap = {.input = file, .progress = {.progress_monitor = limit_scans}};
    struct jpeg_decompress_struct jpeg = {.err = set_trap(&trap)};
    gt_status status = read_picture(&jpeg, &trap, picture, metadata);
    if (status == GT_OK && jpeg.src && has_second_frame(&jpeg, &trap))
        status = gt_fail(GT_INVALID, "the JPEG has several frames; save one by itself");
    jpeg_destroy_decompress(&jpeg);
    return status;
}

/* JFIF holds whole numbers, which are finer by the inch. */
static void set_resolution(j_compress_ptr jpeg, gt_resolution given) {
    if (given.unit == GT_PER_CENTIMETRE && (given.x != rint(given.x) || given.y != rint(given.y)))
        given = (gt_resolution){2.54 * given.x, 2.54 * given.y, GT_PER_INCH};
    if (rint(fmin(given.x, given.y)) < 1 || rint(fmax(given.x, given.y)) > UINT16_MAX)
        return;
    jpeg->X_density = (UINT16)rint(given.x);
    jpeg->Y_density = (UINT16)rint(given.y);
    jpeg->density_unit = given.unit - GT_NO_UNIT;
}

static bool write_picture(j_compress_ptr jpeg, const gt_array *samples, const gt_metadata *metadata,
                          const gt_buffer *exif, FILE *file) {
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
    set_resolution(jpeg, metadata->resolution);
    jpeg_start_compress(jpeg, TRUE);
    if (exif->size > 0 && exif->size <= MOST_MARKER_BYTES)
        jpeg_write_marker(jpeg, EXIF_MARKER, exif->bytes, exif->size);
    if (metadata->profile.size > 0 && metadata->profile.size <= MOST_PROFILE_BYTES)
        jpeg_write_icc_profile(jpeg, metadata->profile.bytes, metadata->profile.size);
    while (jpeg->next_scanline < jpeg->image_height) {
        JSAMPROW row = gt_picture_row(samples, jpeg->next_scanline);
        jpeg_write_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_compress(jpeg);
    return true;
}

bool gt_jpeg_encode(const gt_array *samples, const gt_metadata *metadata, FILE *file) {
    error_trap trap = {0};
    struct jpeg_compress_struct jpeg = {.err = set_trap(&trap)};
    gt_buffer exif = {0};
    bool is_written = gt_exif_write(metadata->exif, &exif) &&
                      write_picture(&jpeg, samples, metadata, &exif, file);
    gt_buffer_free(&exif);
    jpeg_destroy_compress(&jpeg);
    return is_written;
}
