#include "text_file.h"

#include "util.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

static bool is_utf16(const gt_buffer *file) {
    return file->size >= 2 &&
           (!memcmp(file->bytes, "\xFF\xFE", 2) || !memcmp(file->bytes, "\xFE\xFF", 2));
}

bool gt_looks_like_text(const gt_buffer *start) {
    return is_utf16(start) || !start->size || !memchr(start->bytes, 0, gt_min(start->size, 64));
}

gt_status gt_text_decode(const gt_buffer *file, char **text) {
    size_t left = file->size, room = is_utf16(file) ? 2 * left : left;
    char *in = (char *)file->bytes, *out = *text = calloc(room + 1, 1);
    if (!out)
        return gt_out_of_memory();
    iconv_t decoder = is_utf16(file) ? iconv_open("UTF-8", "UTF-16") : NULL;
    if (!decoder && left > 0) {
        out = mempcpy(out, in, left);
    } else if (decoder && decoder != (iconv_t)-1) {
        iconv(decoder, &in, &left, &out, &room);
        iconv_close(decoder);
    }
    for (char *nul = *text; (nul += strlen(nul)) < out;)
        *nul = '?';
    if (!decoder || left == 0)
        return GT_OK;
    free(*text);
    return gt_fail(GT_INVALID, "its UTF-16 cannot be decoded; save it as UTF-8");
}
