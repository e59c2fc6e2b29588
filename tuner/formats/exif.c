#include "exif.h"

#include "util.h"

#include <stdlib.h>
#include <string.h>

/* A block has 64 KiB, but its entries may all point at the same bytes. */
enum { MOST_BLOCK_BYTES = 0xFFFF, MOST_VALUE_BYTES = 1 << 20 };

static ExifEntry *find(ExifData *exif, ExifIfd directory, int tag) {
    return exif_content_get_entry(exif->ifd[directory], (ExifTag)tag);
}

static void drop(ExifData *exif, ExifIfd directory, int tag) {
    exif_content_remove_entry(exif->ifd[directory], find(exif, directory, tag));
}

/* Entries that libexif loads have at least one value. */
static double number_of(ExifData *exif, ExifIfd directory, int tag, double if_absent) {
    const ExifEntry *entry = find(exif, directory, tag);
    ExifByteOrder order = exif_data_get_byte_order(exif);
    if (entry && entry->format == EXIF_FORMAT_SHORT)
        return exif_get_short(entry->data, order);
    if (entry && entry->format == EXIF_FORMAT_LONG)
        return exif_get_long(entry->data, order);
    if (!entry || entry->format != EXIF_FORMAT_RATIONAL)
        return if_absent;
    ExifRational ratio = exif_get_rational(entry->data, order);
    return ratio.denominator ? (double)ratio.numerator / ratio.denominator : if_absent;
}

ExifEntry *gt_exif_add(ExifContent *directory, int tag, ExifFormat format, size_t count) {
    ExifEntry *entry = exif_entry_new();
    if (!entry)
        return NULL;
    entry->tag = (ExifTag)tag;
    entry->format = format;
    entry->components = count;
    entry->size = count * exif_format_get_size(format);
    entry->data = calloc(entry->size, 1);
    if (entry->data)
        exif_content_add_entry(directory, entry);
    ExifEntry *added = entry->parent ? entry : NULL;
    exif_entry_unref(entry);
    return added;
}

/* Only if the tag is there. */
static void replace_number(ExifData *exif, ExifIfd directory, int tag, uint32_t value) {
    if (!find(exif, directory, tag))
        return;
    drop(exif, directory, tag);
    ExifFormat format = value > UINT16_MAX ? EXIF_FORMAT_LONG : EXIF_FORMAT_SHORT;
    ExifEntry *entry = gt_exif_add(exif->ifd[directory], tag, format, 1);
    if (entry && format == EXIF_FORMAT_LONG)
        exif_set_long(entry->data, exif_data_get_byte_order(exif), value);
    else if (entry)
        exif_set_short(entry->data, exif_data_get_byte_order(exif), (ExifShort)value);
}

static void drop_what_exceeds(ExifData *exif, size_t room) {
    for (int i = 0; i < EXIF_IFD_COUNT; i++)
        for (unsigned next = 0; next < exif->ifd[i]->count;) {
            ExifEntry *entry = exif->ifd[i]->entries[next];
            if (entry->size > room) {
                exif_content_remove_entry(exif->ifd[i], entry);
            } else {
                room -= entry->size;
                next++;
            }
        }
}

gt_status gt_exif_read(gt_metadata *metadata, const uint8_t *block, size_t size) {
    size = (size_t)gt_min((int64_t)size, MOST_BLOCK_BYTES);
    uint8_t *labelled = malloc(GT_EXIF_LABEL_SIZE + size);
    ExifData *exif = labelled ? exif_data_new() : NULL;
    if (exif) {
        memcpy(labelled, GT_EXIF_LABEL, GT_EXIF_LABEL_SIZE);
        memcpy(labelled + GT_EXIF_LABEL_SIZE, block, size);
        /* By default libexif drops the tags that it does not know, and makes up missing ones. */
        exif_data_unset_option(exif, EXIF_DATA_OPTION_IGNORE_UNKNOWN_TAGS);
        exif_data_unset_option(exif, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
        exif_data_set_option(exif, EXIF_DATA_OPTION_DONT_CHANGE_MAKER_NOTE);
        exif_data_load_data(exif, labelled, GT_EXIF_LABEL_SIZE + size);
    }
    free(labelled);
    if (!exif)
        return gt_out_of_memory();
    metadata->exif = exif;
    drop_what_exceeds(exif, MOST_VALUE_BYTES);
    double unit = number_of(exif, EXIF_IFD_0, EXIF_TAG_RESOLUTION_UNIT, GT_PER_INCH);
    if (metadata->resolution.unit <= GT_NO_UNIT && unit <= GT_PER_CENTIMETRE)
        gt_metadata_set_resolution(metadata, number_of(exif, EXIF_IFD_0, EXIF_TAG_X_RESOLUTION, 0),
                                   number_of(exif, EXIF_IFD_0, EXIF_TAG_Y_RESOLUTION, 0),
                                   (int)unit);
    return GT_OK;
}

static bool is_empty(ExifData *exif) {
    for (int i = 0; exif && i < EXIF_IFD_COUNT; i++)
        if (exif->ifd[i]->count)
            return false;
    return true;
}

bool gt_exif_write(ExifData *exif, gt_buffer *labelled) {
    if (is_empty(exif))
        return true;
    unsigned char *bytes = NULL;
    unsigned size;
    exif_data_save_data(exif, &bytes, &size);
    bool is_written = size > 0 && gt_buffer_append(labelled, bytes, size) == GT_OK;
    free(bytes);
    return is_written;
}

int gt_exif_orientation(ExifData *exif) {
    double value = exif ? number_of(exif, EXIF_IFD_0, EXIF_TAG_ORIENTATION, 1) : 1;
    return value <= 8 ? (int)value : 1;
}

static void swap_tags(ExifData *exif, ExifIfd directory, ExifTag x_tag, ExifTag y_tag) {
    ExifEntry *x = find(exif, directory, x_tag), *y = find(exif, directory, y_tag);
    if (x)
        x->tag = y_tag;
    if (y)
        y->tag = x_tag;
}

/* These are positions among the stored pixels. */
static void drop_subject(ExifData *exif) {
    drop(exif, EXIF_IFD_EXIF, EXIF_TAG_SUBJECT_AREA);
    drop(exif, EXIF_IFD_EXIF, EXIF_TAG_SUBJECT_LOCATION);
}

void gt_exif_turn_upright(ExifData *exif, int orientation) {
    drop_subject(exif);
    if (orientation < 5)
        return;
    swap_tags(exif, EXIF_IFD_0, EXIF_TAG_X_RESOLUTION, EXIF_TAG_Y_RESOLUTION);
    swap_tags(exif, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_X_RESOLUTION,
              EXIF_TAG_FOCAL_PLANE_Y_RESOLUTION);
}

/* A maker's note has a format of its own. Most have offsets that break when the note moves, but
 * those that start like this count from the note itself. Some hold a preview. */
static bool can_keep_note(const ExifEntry *note) {
    static const char *const starts[] = {"Nikon\0\2", "FUJIFIL", "OLYMPUS",
                                         "OM SYST",   "PENTAX ", "Apple i"};
    enum { START_SIZE = 7 };
    if (note->size < START_SIZE || memmem(note->data, note->size, "\xFF\xD8\xFF", 3))
        return false;
    for (int i = 0; i < GT_COUNT(starts); i++)
        if (!memcmp(note->data, starts[i], START_SIZE))
            return true;
    return false;
}

static void drop_thumbnail(ExifData *exif) {
    ExifContent *directory = exif->ifd[EXIF_IFD_1];
    for (unsigned left = directory->count; left > 0; left--)
        exif_content_remove_entry(directory, directory->entries[left - 1]);
    free(exif->data);
    exif->data = NULL;
    exif->size = 0;
}

/* Tags of TIFF that libexif has no names for. */
enum {
    PREDICTOR = 317,
    TILE_WIDTH = 322,
    TILE_LENGTH,
    TILE_OFFSETS,
    TILE_BYTE_COUNTS,
    EXTRA_SAMPLES = 338,
    SAMPLE_FORMAT,
    DNG_PRIVATE_DATA = 50740
};

void gt_exif_fit(ExifData *exif, int64_t height, int64_t width) {
    static const int of_storage[] = {EXIF_TAG_BITS_PER_SAMPLE,
                                     EXIF_TAG_COMPRESSION,
                                     EXIF_TAG_PHOTOMETRIC_INTERPRETATION,
                                     EXIF_TAG_STRIP_OFFSETS,
                                     EXIF_TAG_SAMPLES_PER_PIXEL,
                                     EXIF_TAG_ROWS_PER_STRIP,
                                     EXIF_TAG_STRIP_BYTE_COUNTS,
                                     EXIF_TAG_PLANAR_CONFIGURATION,
                                     EXIF_TAG_YCBCR_SUB_SAMPLING,
                                     PREDICTOR,
                                     TILE_WIDTH,
                                     TILE_LENGTH,
                                     TILE_OFFSETS,
                                     TILE_BYTE_COUNTS,
                                     EXTRA_SAMPLES,
                                     SAMPLE_FORMAT,
                                     EXIF_TAG_INTER_COLOR_PROFILE};
    static const int with_previews[] = {EXIF_TAG_SUB_IFDS, EXIF_TAG_XML_PACKET,
                                        EXIF_TAG_IMAGE_RESOURCES, DNG_PRIVATE_DATA};
    for (int i = 0; i < GT_COUNT(of_storage); i++)
        drop(exif, EXIF_IFD_0, of_storage[i]);
    for (int i = 0; i < GT_COUNT(with_previews); i++)
        drop(exif, EXIF_IFD_0, with_previews[i]);
    drop_thumbnail(exif);
    for (int i = 0; i < EXIF_IFD_COUNT; i++) {
        ExifEntry *note = find(exif, i, EXIF_TAG_MAKER_NOTE);
        if (note && !can_keep_note(note))
            exif_content_remove_entry(exif->ifd[i], note);
    }
    drop(exif, EXIF_IFD_EXIF, EXIF_TAG_COMPRESSED_BITS_PER_PIXEL);
    if (number_of(exif, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_X_DIMENSION, 0) != (double)width ||
        number_of(exif, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_Y_DIMENSION, 0) != (double)height)
        drop_subject(exif);
    replace_number(exif, EXIF_IFD_0, EXIF_TAG_ORIENTATION, 1);
    replace_number(exif, EXIF_IFD_0, EXIF_TAG_IMAGE_WIDTH, width);
    replace_number(exif, EXIF_IFD_0, EXIF_TAG_IMAGE_LENGTH, height);
    replace_number(exif, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_X_DIMENSION, width);
    replace_number(exif, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_Y_DIMENSION, height);
}
