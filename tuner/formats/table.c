/* The first row decides the separator. What could be read in two ways is refused. */
#include "table.h"

#include "csv_row.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define BETWEEN " \t,;\""
#define NAME DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_."
#define refuse(...) gt_fail(GT_INVALID, __VA_ARGS__)

typedef struct {
    gt_csv_row row;
    gt_buffer values;
    const char *title, *first_row; /* the last line of words, and the line below it */
    char separator;                /* 0 until the first row; '[' for brackets */
    int line, first_line, empty_line, height, width, indent, filled;
    int depth, wrapping_depth; /* from the latter on, a row in brackets runs past its line */
    int counted;               /* values of the first row that are 0, 1, 2... */
    int decimals, pairs;       /* values such as 0.5 or 5e-1, and lines such as 9,5 */
    char mark;                 /* the decimal one, and whether a value such as 0.5 proves it */
    bool is_mark_certain, exceeds_one;
} table;

/* Takes "-2.5e1", "0,5" and "1/9", but not strtod's hexadecimals, infinities and NaN. */
static gt_status parse_number(const char *cell, double *value) {
    char text[400] = "", *end;
    for (size_t i = 0; cell[i] && i < sizeof text - 1; i++)
        text[i] = (char)(cell[i] == ',' && i > 0 ? '.' : cell[i]);
    *value = strtod(text, &end);
    if (end > text && *end == '/' && isdigit((uint8_t)end[1]))
        *value /= strtod(end + 1, &end);
    if (cell[end - text] || cell[strspn(cell, DIGITS "+-.,eE/ ")])
        return refuse(
            "'%.40s' is not a number; use one separator, no thousands marks, and # for notes",
            cell);
    return isfinite(*value) ? GT_OK : refuse("'%.40s' is too large, or divides by zero", cell);
}

static gt_status add_value(table *grid, const char *cell) {
    double value;
    GT_TRY(parse_number(cell, &value));
    const char *digits = cell + strspn(cell, "+-"), *mark = strpbrk(cell, ".,");
    if (grid->filled && strchr(", ", grid->row.separator) && *cell == '0' &&
        strspn(cell, DIGITS) > 1)
        return refuse("'%.40s' may be the end of the number before it; use decimal points, and no "
                      "thousands marks or leading zeros",
                      cell);
    if (mark && grid->mark && *mark != grid->mark)
        return refuse(
            "'%.40s' follows a value with a '%c'; use one decimal mark and no thousands marks",
            cell, grid->mark);
    if (mark) {
        grid->mark = *mark;
        grid->is_mark_certain |= *digits == '0' || mark == digits || mark > digits + 3 ||
                                 strspn(mark + 1, DIGITS) != 3 || strpbrk(mark, "eE");
    }
    grid->counted += grid->height == 0 && value == grid->filled && !cell[strspn(cell, DIGITS)];
    grid->decimals += strpbrk(cell, ".,eE") != NULL;
    grid->exceeds_one |= fabs(value) > 1;
    grid->filled++;
    return gt_buffer_append(&grid->values, &value, sizeof value);
}

/* Empty cells may stand around the table, as in a sheet whose table starts at B2. */
static gt_status add_values(table *grid, const char *text, char separator, bool ends_row) {
    GT_TRY(gt_csv_split(text, separator, &grid->row));
    const char *cell = (const char *)grid->row.text.bytes;
    for (int i = 0, taken = 0; i < grid->row.count; i++, cell += strlen(cell) + 1) {
        grid->indent = grid->values.size ? grid->indent : i;
        if (*cell && i != grid->indent + taken++)
            return refuse("column %d is empty%s; write every value, and no row labels",
                          i < grid->indent ? i + 1 : grid->indent + taken,
                          i < grid->indent ? " above" : "");
        GT_TRY(*cell ? add_value(grid, cell) : GT_OK);
    }
    if (!ends_row || grid->filled == 0)
        return GT_OK;
    if (grid->height++ == 0)
        grid->first_line = grid->line, grid->width = grid->filled;
    if (grid->filled != grid->width)
        return refuse("a row of %d, but the row on line %d has %d", grid->filled, grid->first_line,
                      grid->width);
    grid->filled = 0;
    return GT_OK;
}

/* Blanks may be padding, and a comma may be a decimal mark. */
static char separator_of(const char *row) {
    if (strchr(row, ';') || (strchr(row, '\t') && !strstr(row, ",\t")))
        return strchr(row, ';') ? ';' : '\t';
    const char *blank = strchr(row + strspn(row, " "), ' ');
    return !blank || blank[-1] == ',' || blank[strspn(blank, " ")] == ',' ? ',' : ' ';
}

/* Returns the '[' of "[", "h = [" or "np.array([", or NULL. */
static char *find_bracket(char *line) {
    char *bracket = line + strspn(line, NAME " \t=("), *end = bracket;
    while (end > line && isblank((uint8_t)end[-1]))
        end--;
    bool is_call = strstr(line, "array([") || strstr(line, "tensor([") || strstr(line, "matrix([");
    return *bracket == '[' && (end == line || end[-1] == '=' || is_call) ? bracket : NULL;
}

/* Reads a line of NumPy's [[1, 2], [3, 4]] or MATLAB's [1 2; 3 4]. */
static gt_status read_brackets(table *grid, char *text) {
    for (char mark = '['; mark; text += strlen(text) + 1) {
        text += strspn(text, grid->depth ? " \t" : " \t,");
        if (grid->depth == 0 && (!strncmp(text, "dtype=", 6) || !strncmp(text, "device=", 7)))
            text += strcspn(text, ")");
        text += grid->depth ? 0 : strspn(text, " \t;)");
        if (grid->depth == 0 && *text && *text != '[')
            return refuse("'%.40s' follows the closing bracket", text);
        char *end = text + strcspn(text, "[];");
        mark = *end;
        *end = '\0';
        char separator = strchr(text, ',') ? ',' : separator_of(text);
        GT_TRY(add_values(grid, text, separator, mark || grid->depth < grid->wrapping_depth));
        if ((grid->depth += (mark == '[') - (mark == ']')) > 2)
            return refuse("a table has two axes; use .npy for more");
    }
    return GT_OK;
}

/* Also a damaged one, as 0.5f, (2), nan, #REF! or full-width digits are, but not 3x3 or a date. */
static bool is_meant_as_number(const char *word) {
    char *end = (char *)word + strcspn(word, BETWEEN);
    if ((*word == '#' && !strchr(" ", word[1])) || !strncmp(word, "\xEF\xBC", 2) ||
        !strncasecmp(word, "n/a", 3) || (end == word + 2 && !strncmp(word, "NA", 2)))
        return true;
    for (int sign = 0; sign < 3 && word < end && (uint8_t)*word > ' ' && !isalnum((uint8_t)*word);
         sign++)
        word++;
    if (word < end)
        (void)strtod(word, &end);
    return end > word &&
           (strchr(BETWEEN, *end) || !(isalpha((uint8_t)*word) || strchr("xD-:", *end)));
}

/* A title begins with a word and is mostly words. MATLAB's "1.0e+03 *" is a factor, not a title. */
static bool is_title(const char *line) {
    int words = 0, numbers = 0;
    for (; *(line += strspn(line, BETWEEN)); line += strcspn(line, BETWEEN)) {
        bool is_number = is_meant_as_number(line);
        numbers += is_number;
        words += !is_number;
        if (words == 0 || (*line == '*' && strchr(" ", line[1])))
            return false;
    }
    return words >= numbers;
}

static gt_status read_plain_row(table *grid, char *line) {
    if (!grid->separator && grid->title &&
        ((strchr(" \t,;", *grid->title) && !strchr(" \t,;", *line)) ||
         !strncmp(grid->title, "\"\"", 2)))
        return refuse("the first column has no heading, and may hold row labels; remove them "
                      "(index=False) or the heading");
    if (grid->empty_line) {
        grid->line = grid->empty_line;
        return refuse("the row's cells are empty; write zeros, or remove it");
    }
    for (size_t end = strlen(line); strchr(" \t,;", line[end - 1]);)
        line[--end] = '\0';
    if (!grid->separator)
        grid->separator = separator_of(grid->first_row = line);
    const char *comma = line + strspn(line, " +-" DIGITS);
    grid->pairs += *comma == ',' && isdigit((uint8_t)comma[1]) && !strpbrk(comma + 1, ".,/");
    return add_values(grid, line, grid->separator, true);
}

/* Outside brackets, a percent sign after a number may be its unit. */
static void cut_comment(char *line, bool has_brackets) {
    char *start = line + strspn(line, " \t");
    for (char *c = start; *c; c++)
        if ((c == start || strchr(" \t;", c[-1])) &&
            ((gt_csv_is_comment(c) && (c == start || c[1] != '#')) || !strncmp(c, "//", 2) ||
             !strncmp(c, "```", 3) || (*c == '%' && (c == start || has_brackets))))
            memset(c, 0, strlen(c));
}

static gt_status read_line(table *grid, char *line) {
    char *bracket = grid->separator ? NULL : find_bracket(line);
    cut_comment(line, bracket || grid->separator == '[');
    if (bracket == line && strlen(line) > 60 && !strpbrk(line + 1, "[];,"))
        return refuse(
            "NumPy may have wrapped one row here; write array([...]), or ; after each row");
    if (bracket)
        grid->separator = '[', grid->wrapping_depth = memchr(line, '(', bracket - line) ? 1 : 2;
    if (grid->separator == '[')
        return read_brackets(grid, bracket ? bracket : line);
    bool is_blank = !line[strspn(line, BETWEEN)];
    if (!is_blank && (grid->separator || !is_title(line)))
        return read_plain_row(grid, line);
    if (!is_blank)
        grid->title = line;
    else if (grid->height > 0 && strpbrk(line, ",;\""))
        grid->empty_line = grid->line;
    return GT_OK;
}

static gt_status check_marks(const table *grid) {
    bool names_two = grid->title && strchr(grid->title, ',') && !strchr(grid->title, ' ');
    if (grid->separator == ',' && grid->pairs == grid->height && grid->exceeds_one && !names_two &&
        (grid->height > 1 || *(double *)grid->values.bytes == 0))
        return refuse("line %d: '%.40s' may be one number or two columns; use a decimal point, or "
                      "put a space after the comma",
                      grid->first_line, grid->first_row);
    /* Semicolons go with decimal commas, and the other separators with points. */
    if (grid->mark == (grid->separator == ';' ? '.' : ',') && !grid->is_mark_certain)
        return refuse("values like 1%c234 may have a decimal or a thousands mark; add a 0 to a "
                      "fraction, or leave the mark out",
                      grid->mark);
    return GT_OK;
}

/* pandas heads unnamed columns 0,1,2 and gives every float a decimal mark. Above integers, such a
 * row is data in a square table, or if the count goes on. */
static gt_status drop_numbered_heading(table *grid) {
    double *values = (double *)grid->values.bytes;
    int width = grid->width, below = (grid->height - 1) * width;
    if (grid->counted < width || below == 0 || grid->separator == '[' ||
        (grid->decimals == 0 &&
         (width == 1 || grid->separator == ' ' || grid->height == width || values[width] == width)))
        return GT_OK;
    if (grid->decimals < below || width == 1)
        return refuse("line %d: the row that counts from 0 may be values or pandas' heading; write "
                      "its 0 as 0.0, or remove it",
                      grid->first_line);
    memmove(values, values + width, below * sizeof *values);
    grid->height--;
    return GT_OK;
}

static gt_status read_text(table *grid, char *text) {
    /* These layouts' headers would pass for comments, and their indices for values. */
    if (strcasestr(text, "%MatrixMarket") || strstr(text, "# type: sparse") ||
        strstr(text, "# type: diagonal") || strstr(text, "# ndims:"))
        return refuse("has a layout of MatrixMarket's or Octave's; save a plain table");
    for (grid->line = 1; text; grid->line++) {
        gt_status status = read_line(grid, strsep(&text, "\n"));
        if (status != GT_OK)
            return gt_fail(status, "line %d: %s", grid->line, gt_message());
    }
    if (grid->depth > 0)
        return refuse("a bracket is never closed");
    if (grid->height == 0)
        return refuse("holds no numbers%s%.60s", grid->title ? " in rows of their own: " : "",
                      grid->title ? grid->title : "");
    GT_TRY(check_marks(grid));
    return drop_numbered_heading(grid);
}

gt_status gt_table_decode(const gt_buffer *file, gt_array *array) {
    char *text;
    GT_TRY(gt_csv_decode(file, &text));
    table grid = {0};
    gt_status status = read_text(&grid, text);
    if (status == GT_OK)
        *array = (gt_array){.element = GT_ELEMENT_F64,
                            .rank = 2,
                            .shape = {grid.height, grid.width},
                            .data = grid.values.bytes};
    else
        gt_buffer_free(&grid.values);
    gt_buffer_free(&grid.row.text);
    free(text);
    return status;
}
