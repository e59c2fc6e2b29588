#include "table_rows.h"

#include "util.h"

#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define NAME LETTERS DIGITS "."
#define BLANKS " \t\n"

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Gives the length of a sign at `text` that stands for an ASCII one, or 0. */
static size_t find_lookalike(const char *text, char *ascii) {
    static const struct {
        const char *sign;
        char ascii;
    } lookalikes[] = {{"\u2212", '-'}, {"\u2013", '-'}, {"\u2010", '-'},  {"\u2011", '-'},
                      {"\u00A0", ' '}, {"\u202F", ' '}, {"\u2009", ' '},  {"\u2007", ' '},
                      {"\u2002", ' '}, {"\u2003", ' '}, {"\u3000", ' '},  {"\u201C", '"'},
                      {"\u201D", '"'}, {"\u201E", '"'}, {"\u2018", '\''}, {"\u2019", '\''},
                      {"\u2044", '/'}, {"\u2215", '/'}, {"\u200B", '\0'}, {"\u200E", '\0'}};
    /* U+FF01 to U+FF3F, which East Asian keyboards type, are '!' to '_' at full width. */
    if (starts_with(text, "\xEF\xBC") && (uint8_t)text[2] > 0x80) {
        *ascii = (char)((uint8_t)text[2] - 0x60);
        return 3;
    }
    for (int i = 0; (*text & 0x80) && i < GT_COUNT(lookalikes); i++)
        if (starts_with(text, lookalikes[i].sign)) {
            *ascii = lookalikes[i].ascii;
            return strlen(lookalikes[i].sign);
        }
    return 0;
}

void gt_replace_lookalikes(char *text) {
    char *out = text;
    for (const char *in = text; *in;) {
        char ascii = '\0';
        size_t length = find_lookalike(in, &ascii);
        /* A fixed space that groups thousands stays, or one number would be read as two. */
        bool groups_digits =
            ascii == ' ' && out > text && is_digit(out[-1]) && strspn(in + length, DIGITS) == 3;
        if (length == 0 || groups_digits) {
            *out++ = *in++;
            continue;
        }
        if (ascii)
            *out++ = ascii;
        in += length;
    }
    *out = '\0';
}

/* Taking such a cell for a comment would silently drop the rest of its row. */
static bool is_spreadsheet_error(const char *text) {
    size_t length = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return starts_with(text, "#N/A") || (length >= 3 && strspn(text + 1 + length, "!?") == 1);
}

static bool starts_comment(const char *text, bool is_first_on_line, bool in_brackets) {
    if (is_first_on_line)
        text += *text == '"';
    if (*text == '#')
        return !is_spreadsheet_error(text) &&
               (is_first_on_line || text[-1] == ' ' || (text[1] != '#' && text[-1] != '#'));
    /* After a number, a percent sign may be its unit. */
    if (*text == '%')
        return is_first_on_line || (in_brackets && (text[-1] == ' ' || text[-1] == ';'));
    return (starts_with(text, "//") && (is_first_on_line || !is_digit(text[2]))) ||
           (is_first_on_line && (starts_with(text, "sep=") || starts_with(text, "```")));
}

/* Also closes up "1 / 9", so that spaces can separate values. */
static void strip_comments(char *text) {
    char *out = text;
    bool is_first_on_line = true, in_brackets = false;
    for (const char *in = text; *in;) {
        if (starts_comment(in, is_first_on_line, in_brackets)) {
            in += strcspn(in, "\n");
            continue;
        }
        char c = *in++;
        while (c == '/' && out > text && out[-1] == ' ')
            out--;
        if (c == '/')
            in += strspn(in, " ");
        in_brackets = in_brackets || c == '[';
        is_first_on_line = c == '\n' || (is_first_on_line && (c == ' ' || c == '\t'));
        *out++ = c;
    }
    *out = '\0';
}

static gt_status add_row(gt_buffer *rows, char *text, int line) {
    gt_table_row row = {text, line};
    return text[strspn(text, BLANKS)] ? gt_buffer_append(rows, &row, sizeof row) : GT_OK;
}

static gt_status split_lines(char *text, gt_buffer *rows) {
    for (int line = 1; text; line++)
        GT_TRY(add_row(rows, strsep(&text, "\n"), line));
    return GT_OK;
}

/* Skips the likes of "kernel = np.array(". */
static char *skip_opening_code(char *text) {
    text += strspn(text, BLANKS);
    char *equals = text + strspn(text, NAME " \t[]");
    if (strspn(text, LETTERS) > 0 && *equals == '=')
        text = equals + 1 + strspn(equals + 1, BLANKS);
    char *parenthesis = text + strspn(text, NAME);
    if (strspn(text, LETTERS) > 0 && *parenthesis == '(')
        text = parenthesis + 1 + strspn(parenthesis + 1, BLANKS);
    return text;
}

/* Skips the likes of ", dtype=float32);". */
static char *skip_closing_code(char *text) {
    text += strspn(text, BLANKS ",");
    if (starts_with(text, "dtype"))
        text += strspn(text, NAME "='\" ");
    return text + strspn(text, BLANKS ");");
}

static int count_lines(const char *from, const char *to) {
    int lines = 0;
    for (; from < to; from++)
        lines += *from == '\n';
    return lines;
}

typedef struct {
    gt_buffer *rows;
    int line, depth, row_depth;
} bracket_scan;

/* Takes the text up to the next bracket, or up to the end of a row within single brackets. */
static gt_status take_piece(bracket_scan *scan, char *piece) {
    piece += strspn(piece, " \t");
    int line = scan->line + count_lines(piece, piece + strspn(piece, BLANKS));
    scan->line += count_lines(piece, piece + strlen(piece));
    if (!piece[strspn(piece, BLANKS ",")])
        return GT_OK;
    if (scan->row_depth && scan->row_depth != scan->depth)
        return gt_fail(GT_INVALID, "line %d: '%.40s' is not in brackets like the other rows", line,
                       piece);
    scan->row_depth = scan->depth;
    for (char *c = piece; *c; c++)
        if (*c == '\n' || *c == '\t')
            *c = ' ';
    return add_row(scan->rows, piece, line);
}

/* Reads [[1, 2], [3, 4]] or [1 2; 3 4], and moves `*text` from the first bracket past the last. */
static gt_status take_brackets(bracket_scan *scan, char **text) {
    int first_line = scan->line;
    (*text)++;
    for (scan->depth = 1; scan->depth > 0;) {
        char *end = *text + strcspn(*text, scan->depth == 1 ? "[]{};\n" : "[]{}");
        char mark = *end;
        if (!mark)
            return gt_fail(GT_INVALID, "line %d: a bracket is never closed", first_line);
        *end = '\0';
        GT_TRY(take_piece(scan, *text));
        *text = end + 1;
        scan->line += mark == '\n';
        scan->depth += (mark == '[' || mark == '{') - (mark == ']' || mark == '}');
        if (scan->depth > 2)
            return gt_fail(GT_INVALID, "line %d: a table has two axes; use .npy for more",
                           scan->line);
    }
    return GT_OK;
}

static bool is_opening(char c) {
    return c == '[' || c == '{';
}

static gt_status split_brackets(char *text, int line, gt_buffer *rows) {
    bracket_scan scan = {.rows = rows, .line = line};
    while (is_opening(*text)) {
        GT_TRY(take_brackets(&scan, &text));
        char *next = skip_closing_code(text);
        scan.line += count_lines(text, next);
        text = next;
    }
    if (*text)
        return gt_fail(GT_INVALID, "line %d: '%.*s' follows the closing bracket; give only numbers",
                       scan.line, (int)gt_min(strcspn(text, "\n"), 40), text);
    return GT_OK;
}

gt_status gt_table_find_rows(char *text, gt_buffer *rows, bool *has_brackets) {
    gt_replace_lookalikes(text);
    strip_comments(text);
    char *start = skip_opening_code(text);
    *has_brackets = is_opening(*start);
    return *has_brackets ? split_brackets(start, 1 + count_lines(text, start), rows)
                         : split_lines(text, rows);
}
