#include "tiff_stream.h"

#include "util.h"

#include <stdio.h>
#include <string.h>

static _Thread_local char complaint[200];
static _Thread_local bool has_complaint;

static void on_error(const char *module, const char *format, va_list arguments) {
    (void)module;
    if (!has_complaint)
        vsnprintf(complaint, sizeof complaint, format, arguments);
    has_complaint = true;
}

/* The JPEG and fax decoders only warn of lost data, and go on. */
static void on_warning(const char *module, const char *format, va_list arguments) {
    if (module && (strcmp(module, "JPEGLib") == 0 || strncmp(module, "Fax", 3) == 0))
        on_error(module, format, arguments);
}

const char *gt_tiff_take_complaint(void) {
    const char *text = has_complaint ? complaint : NULL;
    has_complaint = false;
    return text;
}

static tmsize_t read_bytes(thandle_t handle, void *bytes, tmsize_t size) {
    gt_tiff_stream *stream = handle;
    if (stream->position >= stream->file.size || size <= 0)
        return 0;
    size = gt_min(size, stream->file.size - stream->position);
    memcpy(bytes, stream->file.bytes + stream->position, size);
    stream->position += size;
    return size;
}

static tmsize_t write_bytes(thandle_t handle, void *bytes, tmsize_t size) {
    gt_tiff_stream *stream = handle;
    gt_buffer *file = &stream->file;
    size_t end = stream->position + size;
    if (gt_buffer_reserve(file, end) != GT_OK)
        return -1;
    if (stream->position > file->size)
        memset(file->bytes + file->size, 0, stream->position - file->size);
    memcpy(file->bytes + stream->position, bytes, size);
    stream->position = end;
    file->size = gt_max(file->size, end);
    return size;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    gt_tiff_stream *stream = handle;
    if (whence != SEEK_SET)
        offset += whence == SEEK_END ? stream->file.size : stream->position;
    stream->position = offset;
    return offset;
}

static int close_nothing(thandle_t handle) {
    (void)handle;
    return 0;
}

static toff_t file_size(thandle_t handle) {
    return ((gt_tiff_stream *)handle)->file.size;
}

TIFF *gt_tiff_open(gt_tiff_stream *stream, const char *mode) {
    /* These are global: handlers for one file need libtiff 4.5, which many systems lack. */
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(on_warning);
    has_complaint = false;
    return TIFFClientOpen("TIFF", mode, stream, read_bytes, write_bytes, seek, close_nothing,
                          file_size, NULL, NULL);
}
