/* Samples are first gathered as they are stored, from strips or tiles, then given their meaning. */
#include "orientation.h"
#include "picture.h"
#include "tiff_stream.h"
#include "util.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PREVIEWS = 100, MAX_TILE_PIXELS = 1 << 24 };

typedef struct {
    uint32_t height, width;
    uint16_t bits, format, channels, photometric, compression, planar, orientation;
    bool is_premultiplied;
} page_tags;

/* A strip or a tile, decoded. */
typedef struct {
    uint8_t *bytes;
    int64_t top, left, height, width, row_bytes;
    int first_channel, channels;
} block;

static gt_status damaged(const char *complaint) {
    return gt_fail(GT_INVALID, "damaged or truncated TIFF: %s",
                   complaint ? complaint : "its data cannot be decoded");
}

static gt_status check_step(bool succeeded) {
    const char *complaint = gt_tiff_take_complaint();
    return succeeded && !complaint ? GT_OK : damaged(complaint);
}

static bool is_preview(TIFF *tiff) {
    uint32_t type = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &type);
    return type & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
}

/* Thumbnails, overviews and masks are not pages. */
static gt_status select_only_page(TIFF *tiff) {
    int page = -1;
    for (int index = 0;; index++) {
        if (!is_preview(tiff)) {
            if (page >= 0)
                return gt_fail(GT_INVALID, "the TIFF has several pages; save one page by itself");
            page = index;
        }
        if (TIFFLastDirectory(tiff))
            break;
        if (index == MAX_PREVIEWS)
            return gt_fail(GT_INVALID, "the TIFF is beyond the limit of %d previews", MAX_PREVIEWS);
        if (!TIFFReadDirectory(tiff))
            return damaged(gt_tiff_take_complaint());
    }
    if (page < 0)
        return gt_fail(GT_INVALID, "the TIFF's pages are only previews, as in a camera's raw file");
    if ((int)TIFFCurrentDirectory(tiff) != page && !TIFFSetDirectory(tiff, page))
        return damaged(gt_tiff_take_complaint());
    /* What is left concerns tags that libtiff chose to ignore. */
    gt_tiff_take_complaint();
    return GT_OK;
}

static gt_status read_tags(TIFF *tiff, page_tags *tags) {
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &tags->height);
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &tags->width);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &tags->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &tags->format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &tags->channels);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &tags->compression);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &tags->planar);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &tags->orientation);
    if (!TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &tags->photometric))
        tags->photometric = tags->channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    uint16_t extra_count = 0, *extra = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extra);
    tags->is_premultiplied = extra_count > 0 && extra[0] == EXTRASAMPLE_ASSOCALPHA;
    uint32_t slices = 1;
    TIFFGetField(tiff, TIFFTAG_IMAGEDEPTH, &slices);
    if (slices > 1)
        return gt_fail(GT_INVALID, "the TIFF is a volume of %u slices; save one by itself", slices);
    if (!TIFFIsCODECConfigured(tags->compression))
        return gt_fail(GT_INVALID, "TIFF compression %d is not supported", tags->compression);
    return gt_picture_check_size(tags->height, tags->width);
}

static gt_status check_tile_size(TIFF *tiff, const page_tags *tags) {
    uint32_t height = 0, width = 0;
    TIFFGetField(tiff, TIFFTAG_TILELENGTH, &height);
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &width);
    int64_t pixels = (int64_t)tags->height * tags->width;
    int64_t covered = gt_mul(gt_round_up(tags->height, gt_max(height, 1)),
                             gt_round_up(tags->width, gt_max(width, 1)));
    if (gt_mul(height, width) > gt_max(2 * pixels, MAX_TILE_PIXELS) ||
        covered > (int64_t)2 * GT_MAX_PIXELS)
        return damaged("its tiles are far larger than the picture");
    return GT_OK;
}

static gt_status find_element(const page_tags *tags, gt_element *element) {
    static const struct {
        int format, least_bits, most_bits;
        gt_element element;
    } types[] = {{SAMPLEFORMAT_UINT, 1, 8, GT_ELEMENT_U8},
                 {SAMPLEFORMAT_UINT, 9, 16, GT_ELEMENT_U16},
                 {SAMPLEFORMAT_UINT, 32, 32, GT_ELEMENT_U32},
                 {SAMPLEFORMAT_UINT, 64, 64, GT_ELEMENT_U64},
                 {SAMPLEFORMAT_INT, 8, 8, GT_ELEMENT_I8},
                 {SAMPLEFORMAT_INT, 16, 16, GT_ELEMENT_I16},
                 {SAMPLEFORMAT_INT, 32, 32, GT_ELEMENT_I32},
                 {SAMPLEFORMAT_INT, 64, 64, GT_ELEMENT_I64},
                 {SAMPLEFORMAT_IEEEFP, 16, 16, GT_ELEMENT_F16},
                 {SAMPLEFORMAT_IEEEFP, 32, 32, GT_ELEMENT_F32},
                 {SAMPLEFORMAT_IEEEFP, 64, 64, GT_ELEMENT_F64}};
    int format = tags->format == SAMPLEFORMAT_VOID ? SAMPLEFORMAT_UINT : tags->format;
    for (int i = 0; i < GT_COUNT(types); i++)
        if (types[i].format == format && types[i].least_bits <= tags->bits &&
            tags->bits <= types[i].most_bits) {
            *element = types[i].element;
            return GT_OK;
        }
    return gt_fail(GT_INVALID, "%sTIFF samples of %d bits are not supported",
                   format > SAMPLEFORMAT_VOID ? "complex " : "", tags->bits);
}

/* How many channels hold colour; 0 for a colour model that needs libtiff's conversion. */
static int colour_channels(const page_tags *tags) {
    switch (tags->photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_PALETTE:
        return 1;
    case PHOTOMETRIC_RGB:
        return 3;
    case PHOTOMETRIC_SEPARATED:
        return 4;
    default:
        return 0;
    }
}

static gt_status check_colour_model(const page_tags *tags, gt_element element) {
    int colours = colour_channels(tags);
    if (tags->channels < colours || tags->channels > gt_min(colours + 1, 4))
        return gt_fail(
            GT_INVALID,
            "the TIFF's %d channels are not grey or RGB, with or without alpha, nor CMYK",
            tags->channels);
    bool is_unsigned = element == GT_ELEMENT_U8 || element == GT_ELEMENT_U16;
    bool is_plain =
        tags->photometric == PHOTOMETRIC_MINISBLACK || tags->photometric == PHOTOMETRIC_RGB;
    if (!is_plain && !is_unsigned)
        return gt_fail(GT_INVALID, "a min-is-white, palette or CMYK TIFF must have unsigned "
                                   "samples of up to 16 bits");
    if (colours == 4 && tags->bits % 8 != 0)
        return gt_fail(GT_INVALID, "a CMYK TIFF must have 8 or 16 bits, not %d", tags->bits);
    if (tags->is_premultiplied && !is_unsigned && element != GT_ELEMENT_F32 &&
        element != GT_ELEMENT_F64)
        return gt_fail(GT_INVALID, "premultiplied alpha is not supported for this type of sample");
    return GT_OK;
}

static unsigned unpack_bits(const uint8_t *row, int64_t index, int bits) {
    unsigned value = 0;
    for (int64_t bit = index * bits; bit < (index + 1) * bits; bit++)
        value = value << 1 | ((row[bit / 8] >> (7 - bit % 8)) & 1);
    return value;
}

static void place_row(const block *part, int64_t y, int bits, gt_array *picture) {
    const uint8_t *row = part->bytes + y * part->row_bytes;
    int64_t channels = gt_picture_channels(picture), size = gt_sample_bytes(picture->element);
    int64_t count = gt_min(part->width, picture->shape[1] - part->left) * part->channels;
    int64_t first =
        ((part->top + y) * picture->shape[1] + part->left) * channels + part->first_channel;
    int64_t step = channels / part->channels;
    uint8_t *target = (uint8_t *)picture->data + first * size;
    if (bits % 8 != 0)
        for (int64_t i = 0; i < count; i++)
            gt_picture_set(picture, first + i * step, unpack_bits(row, i, bits));
    else if (step == 1)
        memcpy(target, row, count * size);
    else
        for (int64_t i = 0; i < count; i++)
            memcpy(target + i * step * size, row + i * size, size);
}

static gt_status read_block(TIFF *tiff, const block *part, int bits, gt_array *picture) {
    int64_t rows = gt_min(part->height, picture->shape[0] - part->top);
    tmsize_t size = (TIFFIsTiled(tiff) ? part->height : rows) * part->row_bytes, got;
    if (TIFFIsTiled(tiff)) {
        uint32_t tile = TIFFComputeTile(tiff, part->left, part->top, 0, part->first_channel);
        got = TIFFReadEncodedTile(tiff, tile, part->bytes, size);
    } else {
        uint32_t strip = TIFFComputeStrip(tiff, part->top, part->first_channel);
        got = TIFFReadEncodedStrip(tiff, strip, part->bytes, size);
    }
    GT_TRY(check_step(got == size));
    for (int64_t y = 0; y < rows; y++)
        place_row(part, y, bits, picture);
    return GT_OK;
}

static gt_status read_blocks(TIFF *tiff, const page_tags *tags, block part, gt_array *picture) {
    for (; part.first_channel < tags->channels; part.first_channel += part.channels)
        for (part.top = 0; part.top < tags->height; part.top += part.height)
            for (part.left = 0; part.left < tags->width; part.left += part.width)
                GT_TRY(read_block(tiff, &part, tags->bits, picture));
    return GT_OK;
}

static gt_status read_samples(TIFF *tiff, const page_tags *tags, gt_array *picture) {
    uint32_t height = tags->height, width = tags->width;
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &height);
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &width);
    } else {
        TIFFGetField(tiff, TIFFTAG_ROWSPERSTRIP, &height);
        height = gt_min(height, tags->height);
    }
    if (height == 0 || width == 0)
        return damaged("its strips or tiles are empty");
    block part = {.height = height,
                  .width = width,
                  .channels = tags->planar == PLANARCONFIG_SEPARATE ? 1 : tags->channels};
    part.row_bytes = gt_ceil_div(part.width * part.channels * tags->bits, 8);
    part.bytes = calloc(part.height, part.row_bytes);
    if (!part.bytes)
        return gt_out_of_memory();
    gt_status status = read_blocks(tiff, tags, part, picture);
    free(part.bytes);
    return status;
}

/* The standard asks for 16-bit entries. Most stand for 8-bit colours, shifted or repeated, and old
 * programs wrote those unscaled. Gives the shift that recovers them, or -1 for true 16-bit ones. */
static int palette_shift(uint16_t *const palette[3], int entries) {
    bool is_unscaled = true, is_scaled = true;
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < entries; i++) {
            is_unscaled = is_unscaled && palette[c][i] < 256;
            is_scaled = is_scaled && (palette[c][i] % 256 == 0 || palette[c][i] % 257 == 0);
        }
    if (is_unscaled)
        return 0;
    return is_scaled ? 8 : -1;
}

static gt_status apply_palette(TIFF *tiff, const page_tags *tags, gt_array *picture) {
    uint16_t *palette[3];
    if (!TIFFGetField(tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
        return damaged("its palette is missing");
    int shift = palette_shift(palette, 1 << tags->bits), channels = tags->channels + 2;
    gt_array colours;
    GT_TRY(gt_picture_allocate(&colours, shift < 0 ? GT_ELEMENT_U16 : GT_ELEMENT_U8, tags->height,
                               tags->width, channels));
    double alpha_scale = (shift < 0 ? UINT16_MAX : UINT8_MAX) / (double)((1 << tags->bits) - 1);
    for (int64_t pixel = 0; pixel < (int64_t)tags->height * tags->width; pixel++) {
        int entry = (int)gt_array_get(picture, pixel * tags->channels);
        for (int c = 0; c < 3; c++)
            gt_picture_set(&colours, pixel * channels + c, palette[c][entry] >> gt_max(shift, 0));
        if (channels == 4)
            gt_picture_set(&colours, pixel * 4 + 3,
                           gt_array_get(picture, pixel * 2 + 1) * alpha_scale);
    }
    gt_array_free(picture);
    *picture = colours;
    return GT_OK;
}

/* The value of white, and of full opacity. */
static double full_scale(const page_tags *tags) {
    return tags->format == SAMPLEFORMAT_IEEEFP ? 1 : (1 << tags->bits) - 1;
}

static void divide_by_alpha(const page_tags *tags, gt_array *picture) {
    int colours = tags->channels - 1;
    int64_t count = gt_array_count(picture);
    for (int64_t first = 0; first < count; first += tags->channels) {
        double alpha = gt_array_get(picture, first + colours);
        for (int64_t i = first; alpha > 0 && i < first + colours; i++)
            gt_picture_set(picture, i, gt_array_get(picture, i) * full_scale(tags) / alpha);
    }
}

static gt_status interpret_samples(TIFF *tiff, const page_tags *tags, gt_array *picture) {
    if (tags->photometric == PHOTOMETRIC_PALETTE)
        return apply_palette(tiff, tags, picture);
    if (tags->photometric == PHOTOMETRIC_SEPARATED)
        return gt_picture_cmyk_to_rgb(picture, false);
    if (tags->is_premultiplied && gt_picture_has_alpha(picture))
        divide_by_alpha(tags, picture);
    int64_t count = gt_array_count(picture);
    if (tags->photometric == PHOTOMETRIC_MINISWHITE)
        for (int64_t i = 0; i < count; i += tags->channels)
            gt_picture_set(picture, i, full_scale(tags) - gt_array_get(picture, i));
    if (tags->bits < 8)
        for (int64_t i = 0; i < count; i++)
            gt_picture_set(picture, i, gt_array_get(picture, i) * UINT8_MAX / full_scale(tags));
    return GT_OK;
}

static gt_status read_as_stored(TIFF *tiff, const page_tags *tags, gt_array *picture) {
    gt_element element;
    GT_TRY(find_element(tags, &element));
    GT_TRY(check_colour_model(tags, element));
    GT_TRY(gt_picture_allocate(picture, element, tags->height, tags->width, tags->channels));
    GT_TRY(read_samples(tiff, tags, picture));
    return interpret_samples(tiff, tags, picture);
}

/* For YCbCr and Lab, which libtiff turns into 8-bit RGB. */
static gt_status read_converted(TIFF *tiff, const page_tags *tags, gt_array *picture) {
    char reason[1024];
    if (!TIFFRGBAImageOK(tiff, reason))
        return gt_fail(GT_INVALID, "this kind of TIFF is not supported: %s", reason);
    GT_TRY(gt_picture_allocate(picture, GT_ELEMENT_U8, tags->height, tags->width, 3));
    int64_t pixels = (int64_t)tags->height * tags->width;
    uint32_t *raster = calloc(pixels, sizeof *raster);
    if (!raster)
        return gt_out_of_memory();
    /* Asking for the file's own orientation stops libtiff, which mirrors but never transposes. */
    gt_status status = check_step(
        TIFFReadRGBAImageOriented(tiff, tags->width, tags->height, raster, tags->orientation, 1));
    uint8_t *rgb = picture->data;
    for (int64_t pixel = 0; status == GT_OK && pixel < pixels; pixel++) {
        *rgb++ = TIFFGetR(raster[pixel]);
        *rgb++ = TIFFGetG(raster[pixel]);
        *rgb++ = TIFFGetB(raster[pixel]);
    }
    free(raster);
    return status;
}

static gt_status read_picture(TIFF *tiff, gt_array *picture) {
    page_tags tags = {0};
    GT_TRY(select_only_page(tiff));
    GT_TRY(read_tags(tiff, &tags));
    GT_TRY(check_tile_size(tiff, &tags));
    GT_TRY(colour_channels(&tags) ? read_as_stored(tiff, &tags, picture)
                                  : read_converted(tiff, &tags, picture));
    return gt_picture_orient(picture, tags.orientation);
}

gt_status gt_tiff_decode(const gt_buffer *file, gt_array *picture) {
    gt_tiff_stream stream = {.file = *file};
    TIFF *tiff = gt_tiff_open(&stream, "r");
    if (!tiff)
        return damaged(gt_tiff_take_complaint());
    gt_status status = read_picture(tiff, picture);
    TIFFClose(tiff);
    return status;
}
