#include "tiff_metadata.h"

#include "byte_order.h"
#include "exif.h"
#include "util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HOST_ORDER (GT_HOST_IS_LITTLE_ENDIAN ? EXIF_BYTE_ORDER_INTEL : EXIF_BYTE_ORDER_MOTOROLA)

enum { MOST_ENTRY_BYTES = 60000, MOST_ENTRIES = 500 };

/* What EXIF takes from the picture's own directory, other than the resolution. */
static const int text_tags[] = {TIFFTAG_IMAGEDESCRIPTION, TIFFTAG_MAKE,     TIFFTAG_MODEL,
                                TIFFTAG_SOFTWARE,         TIFFTAG_DATETIME, TIFFTAG_ARTIST,
                                TIFFTAG_COPYRIGHT};

/* ImageJ, tifffile and OME keep the shape and type of the samples in the description. */
static bool describes_storage(const char *text) {
    static const char *const starts[] = {"ImageJ=", "{", "shape=", "<"};
    for (int i = 0; i < GT_COUNT(starts); i++)
        if (!strncmp(text, starts[i], strlen(starts[i])))
            return true;
    return false;
}

static bool is_kept_text(int tag, const char *text) {
    return tag != TIFFTAG_IMAGEDESCRIPTION || !describes_storage(text);
}

/* libtiff gives fractions as floats. The first convergent within their rounding recovers the likes
 * of 1/250. */
static void store_fraction(uint8_t *place, double value, bool is_signed, double epsilon) {
    double size = fabs(value), rest = size, most = is_signed ? INT32_MAX : UINT32_MAX;
    double top = 1, bottom = 0, last_top = 0, last_bottom = 1;
    while (bottom == 0 || fabs(top / bottom - size) > size * epsilon / 2) {
        double whole = floor(rest);
        double next_top = whole * top + last_top, next_bottom = whole * bottom + last_bottom;
        if (!(next_top <= most && next_bottom <= most))
            break;
        last_top = top, last_bottom = bottom;
        top = next_top, bottom = next_bottom;
        rest = 1 / (rest - whole);
    }
    const uint32_t parts[] = {value < 0 ? -(uint32_t)top : (uint32_t)top, (uint32_t)bottom};
    memcpy(place, parts, sizeof parts);
}

/* Each value has `bytes` in memory. */
static gt_status add_entry(ExifContent *directory, int tag, ExifFormat format, const void *values,
                           size_t count, int bytes) {
    bool is_fraction = format == EXIF_FORMAT_RATIONAL || format == EXIF_FORMAT_SRATIONAL;
    size_t size = count * exif_format_get_size(format);
    if (!values || size == 0 || size > MOST_ENTRY_BYTES || (!is_fraction && size != count * bytes))
        return GT_OK;
    ExifEntry *entry = gt_exif_add(directory, tag, format, count);
    if (!entry)
        return gt_out_of_memory();
    if (!is_fraction)
        memcpy(entry->data, values, size);
    gt_dtype dtype = bytes == sizeof(float) ? GT_F32 : GT_F64;
    for (size_t i = 0; is_fraction && i < count; i++)
        store_fraction(entry->data + 8 * i, gt_load(dtype, values, (int64_t)i),
                       format == EXIF_FORMAT_SRATIONAL, gt_dtype_epsilon(dtype));
    return GT_OK;
}

static gt_status add_text(ExifContent *directory, int tag, const char *text) {
    return add_entry(directory, tag, EXIF_FORMAT_ASCII, text, text ? strlen(text) + 1 : 0, 1);
}

/* Before 4.4, libtiff does not tell whether it gives a fraction as a float or a double. */
#if TIFFLIB_VERSION < 20220520
#define TIFFFieldSetGetSize(field)                                                                 \
    (TIFFDataWidth(TIFFFieldDataType(field)) < 8 ? TIFFDataWidth(TIFFFieldDataType(field)) : 0)
#endif

/* TIFFGetField's arguments depend on how libtiff has declared the tag. */
static gt_status copy_field(TIFF *tiff, const TIFFField *field, ExifContent *directory) {
    int tag = (int)TIFFFieldTag(field), declared = TIFFFieldReadCount(field);
    int bytes = TIFFFieldSetGetSize(field);
    ExifFormat format = (ExifFormat)TIFFFieldDataType(field);
    double single = 0;
    void *values = NULL;
    uint16_t short_count = 0;
    uint32_t count = (uint32_t)gt_max(declared, 0);
    if (bytes == 0 || tag == EXIF_TAG_INTEROPERABILITY_IFD_POINTER)
        return GT_OK;
    if (TIFFFieldPassCount(field) && declared == TIFF_VARIABLE2) {
        TIFFGetField(tiff, tag, &count, &values);
    } else if (TIFFFieldPassCount(field)) {
        TIFFGetField(tiff, tag, &short_count, &values);
        count = short_count;
    } else if (format == EXIF_FORMAT_ASCII) {
        TIFFGetField(tiff, tag, &values);
        return add_text(directory, tag, values);
    } else if (declared == 1) {
        values = TIFFGetField(tiff, tag, &single) ? &single : NULL;
    } else if (declared > 1) {
        TIFFGetField(tiff, tag, &values);
    }
    return add_entry(directory, tag, format, values, count, bytes);
}

static gt_status copy_directory(TIFF *tiff, ExifContent *directory) {
    for (int i = 0; i < TIFFGetTagListCount(tiff) && i < MOST_ENTRIES; i++) {
        const TIFFField *field = TIFFFindField(tiff, TIFFGetTagListEntry(tiff, i), TIFF_ANY);
        if (field && !exif_content_get_entry(directory, (ExifTag)TIFFFieldTag(field)))
            GT_TRY(copy_field(tiff, field, directory));
    }
    return GT_OK;
}

static gt_status read_exif(TIFF *tiff, ExifData *exif) {
    exif_data_set_byte_order(exif, HOST_ORDER);
    for (int i = 0; i < GT_COUNT(text_tags); i++) {
        const char *text;
        if (TIFFGetField(tiff, text_tags[i], &text) && is_kept_text(text_tags[i], text))
            GT_TRY(add_text(exif->ifd[EXIF_IFD_0], text_tags[i], text));
    }
    uint64_t exif_at = 0, gps_at = 0;
    TIFFGetField(tiff, TIFFTAG_EXIFIFD, &exif_at);
    TIFFGetField(tiff, TIFFTAG_GPSIFD, &gps_at);
    if (exif_at && TIFFReadEXIFDirectory(tiff, exif_at))
        GT_TRY(copy_directory(tiff, exif->ifd[EXIF_IFD_EXIF]));
    if (gps_at && TIFFReadGPSDirectory(tiff, gps_at))
        GT_TRY(copy_directory(tiff, exif->ifd[EXIF_IFD_GPS]));
    return GT_OK;
}

gt_status gt_tiff_read_metadata(TIFF *tiff, gt_metadata *metadata) {
    float x = 0, y = 0;
    uint16_t unit = GT_PER_INCH;
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &x);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &y);
    TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    gt_metadata_set_resolution(metadata, x, y, unit);
    uint32_t size;
    const void *profile;
    if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &profile))
        GT_TRY(gt_buffer_append(&metadata->profile, profile, size));
    metadata->exif = exif_data_new();
    return metadata->exif ? read_exif(tiff, metadata->exif) : gt_out_of_memory();
}

/* An EXIF block is itself a TIFF, with no pixels. So libexif's block starts the file, and libtiff
 * adds a directory that takes the place of the block's first and points to its others. */
enum { FIRST_DIRECTORY_AT = 4, ENTRY_SIZE = 12, ENTRY_VALUE_AT = 8 };

static bool point_to_directories(TIFF *tiff, const uint8_t *first) {
    for (int i = 0; i < exif_get_short(first, HOST_ORDER); i++) {
        const uint8_t *entry = first + sizeof(ExifShort) + (size_t)i * ENTRY_SIZE;
        ExifShort tag = exif_get_short(entry, HOST_ORDER);
        if ((tag == TIFFTAG_EXIFIFD || tag == TIFFTAG_GPSIFD) &&
            !TIFFSetField(tiff, tag, (uint64_t)exif_get_long(entry + ENTRY_VALUE_AT, HOST_ORDER)))
            return false;
    }
    return true;
}

static TIFF *create_after(uint8_t *block, size_t size, FILE *file) {
    const uint8_t *first = block + exif_get_long(block + FIRST_DIRECTORY_AT, HOST_ORDER);
    exif_set_long(block + FIRST_DIRECTORY_AT, HOST_ORDER, 0);
    if (!fwrite(block, size, 1, file) || fflush(file) != 0 || lseek(fileno(file), 0, SEEK_SET) != 0)
        return NULL;
    TIFF *tiff = TIFFFdOpen(fileno(file), "TIFF", "a");
    if (!tiff || point_to_directories(tiff, first))
        return tiff;
    TIFFCleanup(tiff);
    return NULL;
}

static bool set_texts(TIFF *tiff, ExifData *exif) {
    for (int i = 0; exif && i < GT_COUNT(text_tags); i++) {
        ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], (ExifTag)text_tags[i]);
        if (!entry || entry->format != EXIF_FORMAT_ASCII)
            continue;
        char *text = strndup((const char *)entry->data, entry->size);
        bool is_set =
            text && (!is_kept_text(text_tags[i], text) || TIFFSetField(tiff, text_tags[i], text));
        free(text);
        if (!is_set)
            return false;
    }
    return true;
}

static bool set_fields(TIFF *tiff, const gt_metadata *metadata) {
    const gt_resolution *resolution = &metadata->resolution;
    const gt_buffer *profile = &metadata->profile;
    if (resolution->x && !(TIFFSetField(tiff, TIFFTAG_XRESOLUTION, resolution->x) &&
                           TIFFSetField(tiff, TIFFTAG_YRESOLUTION, resolution->y) &&
                           TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, resolution->unit)))
        return false;
    if (profile->size &&
        !TIFFSetField(tiff, TIFFTAG_ICCPROFILE, (uint32_t)profile->size, profile->bytes))
        return false;
    return set_texts(tiff, metadata->exif);
}

TIFF *gt_tiff_create(FILE *file, bool is_big, const gt_metadata *metadata) {
    gt_buffer exif = {0};
    if (metadata->exif)
        exif_data_set_byte_order(metadata->exif, HOST_ORDER);
    /* BigTIFF's directories have another form. */
    if (!is_big && !gt_exif_write(metadata->exif, &exif))
        return NULL;
    TIFF *tiff = exif.size ? create_after(exif.bytes + GT_EXIF_LABEL_SIZE,
                                          exif.size - GT_EXIF_LABEL_SIZE, file)
                           : TIFFFdOpen(fileno(file), "TIFF", is_big ? "w8" : "w");
    gt_buffer_free(&exif);
    if (!tiff || set_fields(tiff, metadata))
        return tiff;
    TIFFCleanup(tiff);
    return NULL;
}
