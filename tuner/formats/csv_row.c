#include "csv_row.h"

#include "text_file.h"
#include "util.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>

/* Byte order marks stand in the middle of files that were joined. No replacement is longer. */
static const char *const replacements[][2] = {{"\r\n", "\n"},  {"\r", "\n"},    {"\x1A", ""},
                                              {"\uFEFF", ""},  {"\u200B", ""},  {"\u2212", "-"},
                                              {"\u2013", "-"}, {"\u00D7", "x"}, {"\u00A0", " "},
                                              {"\u202F", " "}, {"\u2009", " "}, {" / ", "/"}};

gt_status gt_csv_decode(const gt_buffer *file, char **text) {
    GT_TRY(gt_text_decode(file, text));
    char *out = *text;
    for (const char *in = *text; *in;) {
        int i = 0;
        while (i < GT_COUNT(replacements) &&
               (*in != *replacements[i][0] ||
                strncmp(in, replacements[i][0], strlen(replacements[i][0])) != 0))
            i++;
        if (i == GT_COUNT(replacements)) {
            *out++ = *in++;
            continue;
        }
        const char *plain = replacements[i][1];
        in += strlen(replacements[i][0]);
        /* A fixed space between thousands must not split the number. */
        if (*plain == ' ' && out > *text && isdigit((uint8_t)out[-1]) &&
            strspn(in, "0123456789") == 3)
            plain = "'";
        out = mempcpy(out, plain, strlen(plain));
    }
    *out = '\0';
    return GT_OK;
}

static void add_cell(void *cell, size_t length, void *closure) {
    gt_csv_row *row = closure;
    if (row->status == GT_OK && (length > 0 || row->separator != ' ')) {
        row->status = gt_buffer_append(&row->text, cell, length + 1);
        row->count++;
    }
}

static void end_row(int line_end, void *closure) {
    (void)line_end;
    ((gt_csv_row *)closure)->next = "";
}

/* libcsv gets a line at a time, so that it stops at the row's end. False for misplaced quotes. */
static bool parse(const char *text, char quote, gt_csv_row *row) {
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_delim(&parser, row->separator);
    csv_set_quote(&parser, quote);
    row->text.size = row->count = 0;
    row->status = GT_OK;
    bool is_sound = true;
    for (row->next = NULL; is_sound && !row->next && *text;) {
        size_t length = strcspn(text, "\n");
        length += text[length] != '\0';
        is_sound = csv_parse(&parser, text, length, add_cell, end_row, row) == length;
        text += length;
    }
    is_sound = is_sound && csv_fini(&parser, add_cell, end_row, row) == 0;
    csv_free(&parser);
    row->next = text;
    return is_sound;
}

gt_status gt_csv_split(const char *text, char separator, gt_csv_row *row) {
    row->separator = separator;
    if ((!parse(text, '"', row) && !parse(text, '\0', row)) || row->status != GT_OK)
        return gt_out_of_memory();
    for (int i = 0; i < gt_min(row->count, GT_CSV_COLUMNS); i++)
        row->cells[i] = i ? strchr(row->cells[i - 1], '\0') + 1 : (char *)row->text.bytes;
    return GT_OK;
}

bool gt_csv_is_comment(const char *text) {
    size_t length = *text == '#' ? 1 + strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0") : 0;
    return length > 0 && strncmp(text, "#N/A", 4) != 0 &&
           (length < 4 || !strspn(text + length, "!?"));
}
