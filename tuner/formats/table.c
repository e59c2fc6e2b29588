/* The whole table has one separator and one decimal mark; what could be read two ways is refused.
 */
#include "table.h"

#include "table_rows.h"
#include "text_file.h"
#include "util.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define BLANKS " \t"

enum { LONGEST_NUMBER = 400 };

typedef struct {
    const char *text; /* NULL for none */
    int line;
} cell;

/* The cells that bear on whether a point, or a comma, is the decimal mark. */
typedef struct {
    cell certain;  /* as in 0.5 */
    cell doubtful; /* as in 1.234, where it might group thousands */
} mark_use;

typedef struct {
    char separator; /* ' ' stands for any run of blanks */
    bool has_brackets;
    locale_t c_locale;
    gt_buffer values;
    int64_t height, width;
    int indent, first_line, empty_row_line;
    mark_use point, comma;
} table;

/* The first of `marks` outside quotes, or the end. */
static char *find_unquoted(char *text, const char *marks) {
    for (bool is_quoted = false; *text && (is_quoted || !strchr(marks, *text)); text++)
        is_quoted ^= *text == '"';
    return text;
}

/* Higher ranks win, since the lower separators also occur as padding and as decimal marks. */
enum { BY_COMMA, BY_TAB, BY_BLANKS, BY_SEMICOLON };

static int separator_rank(char *row) {
    int rank = BY_COMMA;
    for (char *gap = row + strspn(row, BLANKS);;) {
        gap = find_unquoted(gap, BLANKS ",;");
        size_t length = strspn(gap, BLANKS ",;");
        if (!gap[length])
            return rank;
        if (memchr(gap, ';', length))
            return BY_SEMICOLON;
        if (!memchr(gap, ',', length))
            rank = (int)gt_max(rank, memchr(gap, '\t', length) ? BY_TAB : BY_BLANKS);
        gap += length;
    }
}

static char choose_separator(const gt_table_row *rows, size_t count) {
    int rank = BY_COMMA;
    for (size_t i = 0; i < count; i++)
        rank = (int)gt_max(rank, separator_rank(rows[i].text));
    return ",\t ;"[rank];
}

/* "0,25" above "0,5" is more likely one column of fractions than two of which one is zeros. */
static gt_status check_commas_separate(const gt_table_row *rows, size_t count) {
    const gt_table_row *example = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *text = rows[i].text + strspn(rows[i].text, BLANKS "+-");
        if (!strchr(text, ','))
            continue;
        size_t digits = strncmp(text, "0,", 2) == 0 ? strspn(text + 2, DIGITS) : 0;
        if (digits == 0 || text[2 + digits + strspn(text + 2 + digits, BLANKS)])
            return GT_OK;
        example = example ? example : &rows[i];
    }
    if (!example)
        return GT_OK;
    return gt_fail(GT_INVALID,
                   "line %d: '%.40s' may be one number or two; use a decimal point, or put a space "
                   "after the comma",
                   example->line, example->text);
}

static char *trim(char *text) {
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1]))
        text[--length] = '\0';
    return text;
}

static char *unquote(char *text) {
    size_t length = strlen(text);
    if (length < 2 || (*text != '"' && *text != '\'') || text[length - 1] != *text)
        return text;
    text[length - 1] = '\0';
    return trim(text + 1);
}

/* Cuts the next cell off `*row`, which is NULL after the last. */
static char *next_cell(char **row, char separator) {
    char marks[] = {separator, separator == ' ' ? '\t' : '\0', '\0'};
    char *start = *row + strspn(*row, separator == ' ' ? BLANKS : "");
    char *end = find_unquoted(start, marks);
    *row = *end ? end + 1 : NULL;
    *end = '\0';
    return unquote(trim(start));
}

static bool has_leading_zero(const char *text) {
    return text[0] == '0' && strspn(text, DIGITS) > 1;
}

static void note_mark(table *grid, cell at, const char *digits, size_t whole, size_t fraction) {
    mark_use *use = digits[whole] == '.' ? &grid->point : &grid->comma;
    bool may_group = whole >= 1 && whole <= 3 && digits[0] != '0' && fraction == 3 &&
                     strspn(digits + whole + 1 + fraction, "eE") == 0;
    cell *first = may_group ? &use->doubtful : &use->certain;
    if (!first->text)
        *first = at;
}

/* The syntax is checked here, as strtod would also take hexadecimal, "inf" and "nan". */
static bool take_decimal(table *grid, cell at, const char **next, double *value) {
    const char *digits = *next + (**next == '+' || **next == '-');
    size_t whole = strspn(digits, DIGITS), fraction = 0;
    const char *end = digits + whole;
    if (*end == '.' || *end == ',') {
        fraction = strspn(end + 1, DIGITS);
        if (*end == ',' && (whole == 0 || fraction == 0 || grid->has_brackets))
            return false;
        note_mark(grid, at, digits, whole, fraction);
        end += 1 + fraction;
    }
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        if (strspn(exponent, DIGITS) > 0)
            end = exponent + strspn(exponent, DIGITS);
    }
    if (whole + fraction == 0 || end - *next > LONGEST_NUMBER)
        return false;
    char copy[LONGEST_NUMBER + 1];
    memcpy(copy, *next, end - *next);
    copy[end - *next] = '\0';
    char *comma = strchr(copy, ',');
    if (comma)
        *comma = '.';
    *value = strtod_l(copy, NULL, grid->c_locale);
    *next = end + (grid->has_brackets && *end == 'f'); /* C's 0.5f */
    return true;
}

static gt_status not_a_number(const table *grid, cell at) {
    const char *advice = "";
    if (!at.text[strspn(at.text, DIGITS BLANKS "+-.,;")])
        advice = "; use one separator throughout, a line for each row, and no thousands marks";
    else if (grid->values.size == 0)
        advice = "; if the line is a title or a heading, start it with #";
    return gt_fail(GT_INVALID, "line %d: '%.40s' is not a number%s", at.line, at.text, advice);
}

static gt_status read_value(table *grid, cell at) {
    const char *next = at.text;
    double value, divisor = 1;
    bool is_number = take_decimal(grid, at, &next, &value);
    if (is_number && *next == '/') {
        next++;
        is_number = take_decimal(grid, at, &next, &divisor);
    }
    if (!is_number || *next)
        return not_a_number(grid, at);
    if (divisor == 0)
        return gt_fail(GT_INVALID, "line %d: '%.40s' divides by zero", at.line, at.text);
    value /= divisor;
    if (!isfinite(value) || !isfinite(divisor))
        return gt_fail(GT_INVALID, "line %d: '%.40s' is too large", at.line, at.text);
    return gt_buffer_append(&grid->values, &value, sizeof value);
}

static gt_status empty_cell(int line, int column) {
    return gt_fail(GT_INVALID, "line %d: column %d is empty; write 0 for a zero", line, column);
}

/* `indent` counts the empty cells in front, as in a sheet whose table starts at B2. */
static gt_status end_row(table *grid, int line, int indent, int width) {
    if (width == 0) {
        if (grid->height > 0 && !grid->empty_row_line)
            grid->empty_row_line = line;
        return GT_OK;
    }
    if (grid->empty_row_line)
        return gt_fail(GT_INVALID, "line %d: the row's cells are empty; write zeros, or remove it",
                       grid->empty_row_line);
    if (grid->height++ == 0) {
        grid->first_line = line;
        grid->indent = indent;
        grid->width = width;
    }
    if (indent != grid->indent)
        return empty_cell(indent > grid->indent ? line : grid->first_line,
                          (int)gt_min(indent, grid->indent) + 1);
    if (width != grid->width)
        return gt_fail(GT_INVALID,
                       "line %d: a row of %d, but the row on line %d has %" PRId64 " value%s", line,
                       width, grid->first_line, grid->width, grid->width == 1 ? "" : "s");
    return GT_OK;
}

/* A row may end in any separator, as in "1 2 1;". */
static void drop_trailing_separators(char *row) {
    for (size_t length = strlen(row); length > 0 && strchr(BLANKS ",;", row[length - 1]);)
        row[--length] = '\0';
}

static gt_status read_row(table *grid, gt_table_row row) {
    drop_trailing_separators(row.text);
    bool may_split_number = grid->separator == ',' || grid->separator == ' ';
    int indent = 0, width = 0;
    for (int column = 0; row.text; column++) {
        cell at = {next_cell(&row.text, grid->separator), row.line};
        if (!*at.text) {
            indent += width == 0;
            continue;
        }
        if (column != indent + width)
            return empty_cell(row.line, indent + width + 1);
        if (width++ > 0 && may_split_number && has_leading_zero(at.text))
            return gt_fail(GT_INVALID,
                           "line %d: '%.40s' may be the end of the number before it; use decimal "
                           "points, and no thousands marks or leading zeros",
                           row.line, at.text);
        GT_TRY(read_value(grid, at));
    }
    return end_row(grid, row.line, indent, width);
}

static cell any_use(const mark_use *use) {
    return use->certain.text ? use->certain : use->doubtful;
}

static gt_status check_decimal_marks(const table *grid) {
    cell point = any_use(&grid->point), comma = any_use(&grid->comma);
    if (point.text && comma.text)
        return gt_fail(GT_INVALID,
                       "line %d: '%.40s' has a comma, but '%.40s' on line %d has a point; use one "
                       "decimal mark and no thousands marks",
                       comma.line, comma.text, point.text, point.line);
    /* Semicolons go with decimal commas, and the other separators with points. */
    const mark_use *unusual = grid->separator == ';' ? &grid->point : &grid->comma;
    if (unusual->doubtful.text && !unusual->certain.text)
        return gt_fail(GT_INVALID,
                       "line %d: '%.40s' may have a decimal or a thousands mark; add a 0 to a "
                       "fraction, or leave the mark out",
                       unusual->doubtful.line, unusual->doubtful.text);
    return GT_OK;
}

static gt_status read_rows(table *grid, const gt_table_row *rows, size_t count) {
    grid->separator = choose_separator(rows, count);
    if (grid->separator == ',' && !grid->has_brackets)
        GT_TRY(check_commas_separate(rows, count));
    for (size_t i = 0; i < count; i++)
        GT_TRY(read_row(grid, rows[i]));
    if (grid->height == 0)
        return gt_fail(GT_INVALID, "holds no numbers");
    return check_decimal_marks(grid);
}

static gt_status read_text(char *text, table *grid) {
    gt_buffer rows = {0};
    gt_status status = gt_table_find_rows(text, &rows, &grid->has_brackets);
    if (status == GT_OK)
        status =
            read_rows(grid, (const gt_table_row *)rows.bytes, rows.size / sizeof(gt_table_row));
    gt_buffer_free(&rows);
    return status;
}

gt_status gt_table_decode(const gt_buffer *file, gt_array *array) {
    char *text;
    GT_TRY(gt_text_decode(file, &text));
    table grid = {.c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    gt_status status = grid.c_locale ? read_text(text, &grid) : gt_out_of_memory();
    if (status == GT_OK)
        *array = (gt_array){.element = GT_ELEMENT_F64,
                            .rank = 2,
                            .shape = {grid.height, grid.width},
                            .data = grid.values.bytes};
    else
        gt_buffer_free(&grid.values);
    if (grid.c_locale)
        freelocale(grid.c_locale);
    free(text);
    return status;
}
