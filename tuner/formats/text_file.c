#include "text_file.h"

#include "byte_order.h"
#include "file_message.h"
#include "input_file.h"
#include "util.h"

enum { BYTE_ORDER_MARK = 0xFEFF, DOS_END_OF_FILE = 0x1A, NOT_A_CHARACTER = 0x110000 };

typedef struct {
    const uint8_t *bytes;
    size_t at, size;
    int unit; /* bytes a code unit */
    gt_byte_order order;
} decoder;

/* Without a mark, the zeros of a first character below 256 tell the width and the order. */
static decoder detect_encoding(const gt_buffer *file) {
    decoder from = {.bytes = file->bytes, .size = file->size};
    for (from.unit = 4; from.unit > 1; from.unit /= 2)
        for (int big = 0; big < 2 && from.size >= (size_t)from.unit; big++) {
            from.order = big ? GT_BIG_ENDIAN : GT_LITTLE_ENDIAN;
            uint32_t first = gt_unpack(from.bytes, from.unit, from.order);
            if (first == BYTE_ORDER_MARK || first < 256)
                return from;
        }
    return from;
}

static uint32_t next_unit(decoder *from) {
    size_t at = from->at;
    from->at += from->unit;
    return from->at <= from->size ? gt_unpack(from->bytes + at, from->unit, from->order)
                                  : NOT_A_CHARACTER;
}

static uint32_t from_windows_1252(uint32_t byte) {
    static const uint16_t from_0x80[32] = {
        0x20AC, 0xFFFD, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xFFFD, 0x017D, 0xFFFD, 0xFFFD, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0xFFFD, 0x017E, 0x0178};
    return byte >= 0x80 && byte < 0xA0 ? from_0x80[byte - 0x80] : byte;
}

static bool is_character(uint32_t c) {
    return c < NOT_A_CHARACTER && (c < 0xD800 || c > 0xDFFF);
}

static int utf8_continuations(uint32_t c) {
    return (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
}

static uint32_t finish_utf8(decoder *from, uint32_t lead) {
    int more = (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
    if (more == 0 || lead > 0xF4 || from->at + more > from->size)
        return from_windows_1252(lead);
    uint32_t c = lead & (0x3F >> more);
    for (int i = 0; i < more; i++) {
        uint8_t byte = from->bytes[from->at + i];
        if ((byte & 0xC0) != 0x80)
            return from_windows_1252(lead);
        c = c << 6 | (byte & 0x3F);
    }
    if (!is_character(c) || utf8_continuations(c) != more)
        return from_windows_1252(lead);
    from->at += more;
    return c;
}

static uint32_t next_character(decoder *from) {
    uint32_t c = next_unit(from);
    if (from->unit == 1)
        return finish_utf8(from, c);
    if (from->unit == 2 && c >= 0xD800 && c < 0xDC00) {
        uint32_t low = next_unit(from);
        if (low >= 0xDC00 && low <= 0xDFFF)
            return 0x10000 + ((c - 0xD800) << 10) + (low - 0xDC00);
    }
    return c;
}

static bool is_control(uint32_t c) {
    return c < ' ' && (c < '\t' || c > '\r') && c != DOS_END_OF_FILE;
}

bool gt_looks_like_text(const gt_buffer *start) {
    for (decoder from = detect_encoding(start); from.at < from.size;)
        if (is_control(next_character(&from)))
            return false;
    return true;
}

static gt_status append_utf8(gt_buffer *text, uint32_t c) {
    static const uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    int more = utf8_continuations(c);
    uint8_t bytes[4] = {leads[more] | c >> (6 * more)};
    for (int i = 1; i <= more; i++)
        bytes[i] = 0x80 | ((c >> (6 * (more - i))) & 0x3F);
    return gt_buffer_append(text, bytes, more + 1);
}

static gt_status transcode(decoder from, gt_buffer *text) {
    int64_t line = 1;
    for (uint32_t previous = 0, c; from.at < from.size; previous = c) {
        c = next_character(&from);
        if (!is_character(c))
            return gt_fail(GT_INVALID, "line %" PRId64 ": broken UTF-%d text", line, 8 * from.unit);
        if (is_control(c))
            return gt_fail(GT_INVALID, "line %" PRId64 ": the control character %u is not text",
                           line, c);
        /* Files that were joined carry marks in the middle. */
        if (c == BYTE_ORDER_MARK || (c == '\n' && previous == '\r') ||
            (c == DOS_END_OF_FILE && from.at == from.size))
            continue;
        bool ends_line = c == '\n' || c == '\r' || c == 0x85 || c == 0x2028 || c == 0x2029;
        line += ends_line;
        GT_TRY(append_utf8(text, ends_line ? '\n' : c));
    }
    return gt_buffer_append(text, "", 1);
}

gt_status gt_text_decode(const gt_buffer *file, char **text) {
    gt_buffer decoded = {0};
    gt_status status = transcode(detect_encoding(file), &decoded);
    if (status != GT_OK)
        gt_buffer_free(&decoded);
    *text = (char *)decoded.bytes;
    return status;
}

gt_status gt_text_read(const char *path, int limit_mib, char **text) {
    *text = NULL;
    gt_input input;
    gt_status status = gt_input_open(&input, path);
    if (status == GT_OK)
        status = gt_input_read_all(&input, limit_mib, "a text file");
    if (status == GT_OK)
        status = gt_text_decode(&input.content, text);
    gt_input_close(&input);
    return gt_name_file(status, path);
}
