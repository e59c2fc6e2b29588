/* Samples are first gathered as they are stored, from strips or tiles, then given their meaning. */
#include "byte_order.h"
#include "picture.h"
#include "tiff_metadata.h"
#include "util.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_PREVIEWS = 100, MAX_TILE_PIXELS = 1 << 24, METAMORPH_PLANES_TAG = 33629 };

typedef struct {
    uint32_t height, width, block_height, block_width;
    uint16_t bits, format, channels, photometric, planar, orientation;
    bool is_premultiplied;
} page_tags;

/* This thread's first error, or warning of lost pixels. */
static _Thread_local char complaint[200];

static void on_error(const char *module, const char *format, va_list arguments) {
    (void)module;
    if (!*complaint)
        vsnprintf(complaint, sizeof complaint, format, arguments);
}

/* The JPEG and fax decoders only warn of lost data, and go on. */
static void on_warning(const char *module, const char *format, va_list arguments) {
    if (module && (strcmp(module, "JPEGLib") == 0 || strncmp(module, "Fax", 3) == 0))
        on_error(module, format, arguments);
}

static gt_status damaged(void) {
    return gt_fail(GT_INVALID, "damaged, truncated or unsupported TIFF: %s",
                   *complaint ? complaint : "its data cannot be decoded");
}

/* Volumes, and the stacks of ImageJ, tifffile and MetaMorph, can lie behind a single directory. */
static bool is_stack(TIFF *tiff) {
    uint32_t slices = 1, planes = 1;
    char *text = "";
    void *values;
    TIFFGetField(tiff, TIFFTAG_IMAGEDEPTH, &slices);
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
    TIFFGetField(tiff, METAMORPH_PLANES_TAG, &planes, &values);
    const char *images = strstr(text, "ImageJ=") ? strstr(text, "\nimages=") : NULL;
    return slices > 1 || planes > 1 || strstr(text, "\"truncated\": true") ||
           (images && strtol(strchr(images, '=') + 1, NULL, 10) > 1);
}

/* Thumbnails, overviews and masks are not pages. */
static gt_status select_only_page(TIFF *tiff) {
    int page = -1;
    for (int index = 0;; index++) {
        uint32_t type = 0;
        TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &type);
        if (!(type & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK))) {
            if (page >= 0 || is_stack(tiff))
                return gt_fail(GT_INVALID,
                               "the TIFF is a stack of several pages; save one by itself");
            page = index;
        }
        if (TIFFLastDirectory(tiff))
            break;
        if (index == MAX_PREVIEWS)
            return gt_fail(GT_INVALID, "the TIFF is beyond the limit of %d previews", MAX_PREVIEWS);
        if (!TIFFReadDirectory(tiff))
            return damaged();
    }
    if (page < 0)
        return gt_fail(GT_INVALID, "the TIFF's pages are only previews, as in a camera's raw file");
    if ((int)TIFFCurrentDirectory(tiff) != page && !TIFFSetDirectory(tiff, page))
        return damaged();
    *complaint = '\0'; /* It concerns tags that libtiff chose to ignore. */
    return GT_OK;
}

static gt_status read_tags(TIFF *tiff, page_tags *tags) {
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &tags->height);
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &tags->width);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &tags->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &tags->format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &tags->channels);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &tags->planar);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &tags->orientation);
    if (!TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &tags->photometric))
        tags->photometric = tags->channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    uint16_t extra_count = 0, *extra = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extra);
    tags->is_premultiplied = extra_count > 0 && extra[0] == EXTRASAMPLE_ASSOCALPHA;
    return gt_picture_check_size(tags->height, tags->width);
}

/* A block is a tile, or else a strip. */
static gt_status read_block_size(TIFF *tiff, page_tags *tags) {
    uint32_t height = tags->height, width = tags->width;
    TIFFGetField(tiff, TIFFIsTiled(tiff) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &height);
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &width);
    tags->block_height = height = TIFFIsTiled(tiff) ? height : gt_min(height, tags->height);
    tags->block_width = width;
    if (height == 0 || width == 0)
        return damaged();
    int64_t covered = gt_mul(gt_round_up(tags->height, height), gt_round_up(tags->width, width));
    if (gt_mul(height, width) > gt_max(2 * gt_mul(tags->height, tags->width), MAX_TILE_PIXELS) ||
        covered > (int64_t)2 * GT_MAX_PIXELS)
        return gt_fail(GT_INVALID, "damaged TIFF: its tiles are far larger than the picture");
    return GT_OK;
}

/* How many channels hold colour; 0 for a colour model that needs libtiff's conversion. */
static int colour_channels(const page_tags *tags) {
    switch (tags->photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_PALETTE:
        return 1;
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_CIELAB:
        return 3;
    case PHOTOMETRIC_SEPARATED:
        return 4;
    default:
        return 0;
    }
}

static gt_status find_element(const page_tags *tags, gt_element *element) {
    int colours = colour_channels(tags);
    if (tags->channels < colours || tags->channels > gt_min(colours + 1, 4))
        return gt_fail(GT_INVALID, "the TIFF's %d channels are not grey, colour or CMYK",
                       tags->channels);
    if (tags->format > SAMPLEFORMAT_VOID)
        return gt_fail(GT_INVALID, "complex TIFF samples are not supported");
    bool is_signed = tags->format == SAMPLEFORMAT_INT && tags->photometric != PHOTOMETRIC_CIELAB;
    char kind = tags->format == SAMPLEFORMAT_IEEEFP ? 'f' : is_signed ? 'i' : 'u';
    bool is_short = kind == 'u' && tags->bits <= 16;
    bool is_plain =
        tags->photometric == PHOTOMETRIC_MINISBLACK || tags->photometric == PHOTOMETRIC_RGB;
    bool can_convert = is_short || (is_plain && (kind == 'f' || !tags->is_premultiplied));
    if (can_convert && (is_short || tags->bits % 8 == 0) &&
        gt_find_element(kind, (tags->bits + 7) / 8, element))
        return GT_OK;
    return gt_fail(GT_INVALID, "this kind of %d-bit TIFF is not supported", tags->bits);
}

static unsigned unpack_bits(const uint8_t *row, int64_t index, int bits) {
    unsigned value = 0;
    for (int64_t bit = index * bits; bit < (index + 1) * bits; bit++)
        value = value << 1 | ((row[bit / 8] >> (7 - bit % 8)) & 1);
    return value;
}

/* Puts a row of a block into the picture, from sample `first` on and `step` samples apart. */
static void place_row(const uint8_t *row, int64_t count, int bits, gt_array *picture, int64_t first,
                      int64_t step) {
    int64_t size = gt_sample_bytes(picture->element);
    uint8_t *target = (uint8_t *)picture->data + first * size;
    if (bits % 8 == 0 && step == 1)
        memcpy(target, row, count * size);
    else
        for (int64_t i = 0; i < count; i++)
            if (bits % 8 == 0)
                memcpy(target + i * step * size, row + i * size, size);
            else
                gt_picture_set(picture, first + i * step, unpack_bits(row, i, bits));
}

/* Blocks run across, then down, then through the planes if each channel has its own. */
static gt_status read_samples(TIFF *tiff, const page_tags *tags, gt_array *picture) {
    int64_t planes = tags->planar == PLANARCONFIG_SEPARATE ? tags->channels : 1;
    int64_t across = gt_ceil_div(tags->width, tags->block_width);
    int64_t down = gt_ceil_div(tags->height, tags->block_height);
    int64_t channels = tags->channels / planes;
    int64_t row_bytes = gt_ceil_div(tags->block_width * channels * tags->bits, 8);
    uint8_t *block = calloc(tags->block_height, row_bytes);
    gt_status status = block ? GT_OK : gt_out_of_memory();
    for (int64_t i = 0; i < planes * down * across && status == GT_OK; i++) {
        int64_t left = i % across * tags->block_width, top = i / across % down * tags->block_height;
        int64_t rows = gt_min(tags->block_height, tags->height - top);
        int64_t size = (TIFFIsTiled(tiff) ? tags->block_height : rows) * row_bytes;
        int64_t got = TIFFIsTiled(tiff) ? TIFFReadEncodedTile(tiff, i, block, size)
                                        : TIFFReadEncodedStrip(tiff, i, block, size);
        status = got == size && !*complaint ? GT_OK : damaged();
        for (int64_t y = 0; y < rows; y++)
            place_row(block + y * row_bytes,
                      gt_min(tags->block_width, tags->width - left) * channels, tags->bits, picture,
                      ((top + y) * tags->width + left) * tags->channels + i / across / down,
                      planes);
    }
    free(block);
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
        return damaged();
    int shift = palette_shift(palette, 1 << tags->bits), channels = tags->channels + 2;
    gt_array colours;
    GT_TRY(gt_picture_allocate(&colours, shift < 0 ? GT_ELEMENT_U16 : GT_ELEMENT_U8, tags->height,
                               tags->width, channels));
    for (int64_t pixel = 0; pixel < (int64_t)tags->height * tags->width; pixel++) {
        int entry = (int)gt_array_get(picture, pixel * tags->channels);
        for (int c = 0; c < 3; c++)
            gt_picture_set(&colours, pixel * channels + c, palette[c][entry] >> gt_max(shift, 0));
        if (channels == 4)
            gt_picture_set(&colours, pixel * 4 + 3,
                           gt_array_get(picture, pixel * 2 + 1) * colours.white / picture->white);
    }
    gt_array_free(picture);
    *picture = colours;
    return GT_OK;
}

/* libtiff's own conversion takes Lab's white for yellow. This goes through XYZ to sRGB, with the
 * Bradford adaptation from D50 in the matrix. a and b are signed, from -128 to 128. */
static void lab_to_rgb(gt_array *picture, int64_t first) {
    static const double to_rgb[3][3] = {{3.0217274, -1.6168667, -0.4048607},
                                        {-0.9437480, 1.9161415, 0.0276065},
                                        {0.0693711, -0.2289914, 1.1596203}};
    double white = picture->white, unit = 256 / (white + 1), xyz[3];
    double y = (100 * gt_array_get(picture, first) / white + 16) / 116;
    double a = fmod(gt_array_get(picture, first + 1) * unit + 128, 256) - 128;
    double b = fmod(gt_array_get(picture, first + 2) * unit + 128, 256) - 128;
    const double roots[] = {y + a / 500, y, y - b / 200};
    for (int c = 0; c < 3; c++)
        xyz[c] = roots[c] > 6.0 / 29 ? pow(roots[c], 3) : (116 * roots[c] - 16) * 27 / 24389;
    for (int c = 0; c < 3; c++) {
        double light = to_rgb[c][0] * xyz[0] + to_rgb[c][1] * xyz[1] + to_rgb[c][2] * xyz[2];
        double coded = light > 0.0031308 ? 1.055 * pow(light, 1 / 2.4) - 0.055 : 12.92 * light;
        gt_picture_set(picture, first + c, fmin(coded, 1) * white);
    }
}

static void divide_by_alpha(gt_array *picture, int64_t first, int colours) {
    double alpha = gt_array_get(picture, first + colours), opaque = fmax(picture->white, 1);
    for (int64_t i = first; alpha > 0 && i < first + colours; i++)
        gt_picture_set(picture, i, gt_array_get(picture, i) * opaque / alpha);
}

static gt_status read_as_stored(TIFF *tiff, const page_tags *tags, gt_array *picture) {
    gt_element element;
    GT_TRY(find_element(tags, &element));
    GT_TRY(gt_picture_allocate(picture, element, tags->height, tags->width, tags->channels));
    picture->white = picture->white ? (1 << tags->bits) - 1 : 0;
    GT_TRY(read_samples(tiff, tags, picture));
    if (tags->photometric == PHOTOMETRIC_PALETTE)
        return apply_palette(tiff, tags, picture);
    if (tags->photometric == PHOTOMETRIC_SEPARATED)
        return gt_picture_cmyk_to_rgb(picture, false);
    for (int64_t i = 0, count = gt_array_count(picture); i < count; i += tags->channels) {
        if (tags->photometric == PHOTOMETRIC_CIELAB)
            lab_to_rgb(picture, i);
        else if (tags->is_premultiplied && gt_picture_has_alpha(picture))
            divide_by_alpha(picture, i, tags->channels - 1);
        if (tags->photometric == PHOTOMETRIC_MINISWHITE)
            gt_picture_set(picture, i, picture->white - gt_array_get(picture, i));
    }
    return GT_OK;
}

/* For YCbCr and rarer models, which libtiff converts to 8-bit RGBA. */
static gt_status read_converted(TIFF *tiff, const page_tags *tags, gt_array *picture) {
    int64_t height = tags->height, width = tags->width;
    GT_TRY(gt_picture_allocate(picture, GT_ELEMENT_U8, height, width, 4));
    /* Asking for the file's own orientation stops libtiff, which mirrors but never transposes. */
    if (!TIFFReadRGBAImageOriented(tiff, width, height, picture->data, tags->orientation, 1) ||
        *complaint)
        return damaged();
    gt_reorder_bytes(picture->data, height * width, 4, GT_LITTLE_ENDIAN);
    return gt_array_gather(picture, &(gt_view){3, {height, width, 3}, {4 * width, 4, 1}, 0});
}

static gt_status read_picture(TIFF *tiff, gt_array *picture, gt_metadata *metadata) {
    page_tags tags = {0};
    GT_TRY(select_only_page(tiff));
    GT_TRY(read_tags(tiff, &tags));
    GT_TRY(read_block_size(tiff, &tags));
    GT_TRY(colour_channels(&tags) ? read_as_stored(tiff, &tags, picture)
                                  : read_converted(tiff, &tags, picture));
    GT_TRY(gt_tiff_read_metadata(tiff, metadata));
    if (tags.photometric == PHOTOMETRIC_SEPARATED || tags.photometric == PHOTOMETRIC_CIELAB)
        gt_buffer_free(&metadata->profile);
    return gt_picture_orient(picture, metadata, tags.orientation);
}

/* These are global: handlers for one file need libtiff 4.5, which many systems lack. */
static void set_handlers(void) {
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(on_warning);
}

gt_status gt_tiff_decode(gt_buffer *file, gt_array *picture, gt_metadata *metadata) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    /* libtiff seeks, and the file may have come through a pipe. */
    FILE *copy = fdopen(memfd_create("TIFF", MFD_CLOEXEC), "w+");
    if (!copy)
        return gt_out_of_memory();
    bool is_copied = fwrite(file->bytes, file->size, 1, copy) && fflush(copy) == 0 &&
                     lseek(fileno(copy), 0, SEEK_SET) == 0;
    gt_buffer_free(file);
    pthread_once(&once, set_handlers);
    *complaint = '\0';
    TIFF *tiff = is_copied ? TIFFFdOpen(fileno(copy), "TIFF", "r") : NULL;
    gt_status status = tiff ? read_picture(tiff, picture, metadata) : damaged();
    if (tiff)
        TIFFCleanup(tiff);
    fclose(copy);
    return is_copied ? status : gt_out_of_memory();
}
