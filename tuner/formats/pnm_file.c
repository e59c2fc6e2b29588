/* PGM and PPM: P2 and P3 hold their samples as text, P5 and P6 as bytes. */
#include "byte_order.h"
#include "picture.h"
#include "util.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const uint8_t *next, *end;
} cursor;

static void skip_comment(cursor *at) {
    if (at->next < at->end && *at->next == '#')
        while (at->next < at->end && *at->next != '\n' && *at->next != '\r')
            at->next++;
}

static void skip_blanks(cursor *at) {
    for (skip_comment(at); at->next < at->end && isspace(*at->next); skip_comment(at))
        at->next++;
}

static gt_status truncated(void) {
    return gt_fail(GT_INVALID, "damaged PGM or PPM: the file is truncated");
}

static gt_status take_number(cursor *at, const char *what, int64_t *value) {
    skip_blanks(at);
    if (at->next == at->end)
        return truncated();
    for (*value = 0; at->next < at->end && !isspace(*at->next) && *at->next != '#'; at->next++) {
        if (*at->next < '0' || *at->next > '9')
            return gt_fail(GT_INVALID, "damaged PGM or PPM: %s is not a whole number", what);
        *value = gt_add(gt_mul(*value, 10), *at->next - '0');
    }
    return GT_OK;
}

/* One blank ends a binary file's header, but Windows programs write CR LF. */
static gt_status skip_to_raster(cursor *at, int64_t size) {
    skip_comment(at);
    if (at->end - at->next <= size)
        return truncated();
    bool has_crlf = at->end - at->next == size + 2 && memcmp(at->next, "\r\n", 2) == 0;
    at->next += has_crlf ? 2 : 1;
    return GT_OK;
}

static gt_status read_samples(cursor *at, bool is_text, gt_array *picture) {
    int size = gt_sample_bytes(picture->element);
    int64_t count = gt_array_count(picture);
    if (!is_text)
        GT_TRY(skip_to_raster(at, count * size));
    for (int64_t i = 0; i < count; i++) {
        int64_t value;
        if (is_text) {
            GT_TRY(take_number(at, "a sample", &value));
        } else {
            value = gt_unpack(at->next, size, GT_BIG_ENDIAN);
            at->next += size;
        }
        if ((double)value > picture->white)
            return gt_fail(GT_INVALID, "damaged PGM or PPM: %" PRId64 " exceeds its maximum of %g",
                           value, picture->white);
        gt_picture_set(picture, i, (double)value);
    }
    return GT_OK;
}

gt_status gt_pnm_decode(gt_buffer *file, gt_array *picture, gt_metadata *metadata) {
    (void)metadata;
    int kind = file->bytes[1];
    cursor at = {file->bytes + 2, file->bytes + file->size};
    int64_t width, height, most;
    GT_TRY(take_number(&at, "the width", &width));
    GT_TRY(take_number(&at, "the height", &height));
    GT_TRY(take_number(&at, "the maximum", &most));
    if (most < 1 || most > UINT16_MAX)
        return gt_fail(GT_INVALID, "damaged PGM or PPM: the maximum is %" PRId64 ", not 1 to 65535",
                       most);
    int channels = kind == '3' || kind == '6' ? 3 : 1;
    GT_TRY(gt_picture_check_size(height, width));
    if (height * width * channels > at.end - at.next)
        return truncated();
    GT_TRY(gt_picture_allocate(picture, most > UINT8_MAX ? GT_ELEMENT_U16 : GT_ELEMENT_U8, height,
                               width, channels));
    picture->white = (double)most;
    GT_TRY(read_samples(&at, kind <= '3', picture));
    skip_blanks(&at);
    /* Binary files are often padded; spare numbers in a typed one mean that its size is wrong. */
    if (at.next < at.end && (kind <= '3' || *at.next == 'P'))
        return gt_fail(GT_INVALID,
                       "more data follows its picture, %" PRId64 " wide and %" PRId64
                       " high; a file may hold only one",
                       width, height);
    return GT_OK;
}

static bool encode(const gt_array *samples, int channels, FILE *file) {
    fprintf(file, "P%d\n%" PRId64 " %" PRId64 "\n%.0f\n", channels == 1 ? 5 : 6, samples->shape[1],
            samples->shape[0], samples->white);
    int copies = channels / gt_picture_channels(samples);
    for (int64_t i = 0, count = gt_array_count(samples) * copies; i < count; i++) {
        int value = (int)gt_array_get(samples, i / copies);
        if (samples->element == GT_ELEMENT_U16)
            putc_unlocked(value >> 8, file);
        putc_unlocked(value & 0xFF, file);
    }
    return !ferror(file);
}

bool gt_pgm_encode(const gt_array *samples, const gt_metadata *metadata, FILE *file) {
    (void)metadata;
    return encode(samples, 1, file);
}

bool gt_ppm_encode(const gt_array *samples, const gt_metadata *metadata, FILE *file) {
    (void)metadata;
    return encode(samples, 3, file);
}
