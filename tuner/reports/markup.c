#include "markup.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

static void write_text(FILE *out, const char *text) {
    for (; *text; text++)
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
}

void gt_markup(FILE *out, const char *markup, ...) {
    va_list texts;
    va_start(texts, markup);
    for (; *markup; markup++)
        if (*markup == '$')
            write_text(out, va_arg(texts, const char *));
        else
            fputc(*markup, out);
    va_end(texts);
}

void gt_markup_bar(FILE *out, double share) {
    fprintf(out, "<i><i style=\"width:%.1f%%\"></i></i>", 100 * fmin(1, fmax(0, share)));
}
