#include "csv.h"

#include "file_message.h"
#include "table_rows.h"
#include "text_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WITHIN = 100, LONGEST_HEADER = 8192 };

typedef struct {
    char *at;
    int line;
    char separator;
} cursor;

static void skip_blanks(cursor *from) {
    while (*from->at == ' ' || (*from->at == '\t' && from->separator != '\t'))
        from->at++;
}

/* Moves the text between quotes, which may hold separators and line ends, to `*out`. */
static gt_status unquote(cursor *from, char **out) {
    for (from->at++; *from->at != '"' || *++from->at == '"'; from->at++) {
        if (!*from->at)
            return gt_fail(GT_INVALID, "a quote is never closed");
        from->line += *from->at == '\n';
        *(*out)++ = isspace((unsigned char)*from->at) ? ' ' : *from->at;
    }
    return GT_OK;
}

static char *trim(char *start, char *end) {
    while (start < end && (isblank((unsigned char)*start) || *start == '\''))
        start++;
    while (end > start && (isblank((unsigned char)end[-1]) || end[-1] == '\''))
        end--;
    *end = '\0';
    return start;
}

/* Cuts the next row up in place. */
static gt_status split_row(cursor *from, gt_csv_row *row) {
    row->line = from->line;
    row->count = 0;
    row->separator = from->separator;
    for (char mark = from->separator; mark && mark != '\n';) {
        skip_blanks(from);
        from->at += from->at[0] == '=' && from->at[1] == '"'; /* a spreadsheet's ="12" */
        char *start = from->at;
        char *end = start;
        if (*from->at == '"')
            GT_TRY(unquote(from, &end));
        while (*from->at && *from->at != '\n' && *from->at != from->separator)
            *end++ = *from->at++;
        mark = *from->at;
        from->at += mark != '\0';
        char *cell = trim(start, end);
        if (row->count < GT_CSV_COLUMNS)
            row->cells[row->count++] = cell;
        else if (*cell)
            return gt_fail(GT_INVALID, "there are more than %d columns", GT_CSV_COLUMNS);
    }
    from->line++;
    return GT_OK;
}

static char in_name(char c) {
    return (char)(c == ' ' || c == '-' ? '_' : tolower((unsigned char)c));
}

/* A name may be a flag, a comment's first word, or marked up. */
static char *bare_name(char *cell) {
    return cell + strspn(cell, "#-*` ");
}

static void make_names(gt_csv_row *row) {
    for (int i = 0; i < row->count; i++) {
        char *name = row->cells[i] = bare_name(row->cells[i]);
        name[strcspn(name, "*`")] = '\0';
        for (; *name; name++)
            *name = in_name(*name);
    }
}

static void skip_line(cursor *from) {
    from->at += strcspn(from->at, "\n");
    from->at += *from->at != '\0';
    from->line++;
}

static bool is_comment_or_rule(const char *line) {
    line += strspn(line, " \t\"");
    size_t length = strcspn(line, "\n");
    bool is_error_cell = *line == '#' && isupper((unsigned char)line[1]) &&
                         strchr("!?/", line[1 + strcspn(line + 1, "!?/ \n")]);
    return (*line == '#' && !is_error_cell) || !strncmp(line, "```", 3) ||
           strspn(line, "-=+:|,; \t\"") >= length;
}

/* A line cut up in a copy. */
typedef struct {
    char text[LONGEST_HEADER];
    gt_csv_row row;
} peeked_line;

static bool peek(cursor at, peeked_line *line) {
    size_t length = strcspn(at.at, "\n");
    if (length >= sizeof line->text)
        return false;
    memcpy(line->text, at.at, length);
    line->text[length] = '\0';
    return split_row(&(cursor){line->text, 0, at.separator}, &line->row) == GT_OK;
}

/* Digits within a name, as in f32, are no number. */
static bool holds_number(const char *line) {
    for (const char *c = line; *c && *c != '\n'; c++)
        if (isdigit((unsigned char)*c) &&
            (c == line || (!isalnum((unsigned char)c[-1]) && c[-1] != '_')))
            return true;
    return false;
}

/* How much a line looks like a header. */
typedef struct {
    cursor start;
    int known;
    bool mostly_known;
    bool heads_rows; /* it has no number, and the next row has one under a known name */
} candidate;

/* Words in a title are no header, so with spaces between them most must be known. */
static candidate weigh(const gt_csv_reader *reader, cursor start) {
    candidate weighed = {.start = start};
    peeked_line names;
    peeked_line values;
    if (!peek(start, &names))
        return weighed;
    make_names(&names.row);
    cursor next = start;
    do
        skip_line(&next);
    while (*next.at && is_comment_or_rule(next.at));
    int value_count = !holds_number(start.at) && peek(next, &values) ? values.row.count : 0;
    for (int i = 0; i < names.row.count; i++)
        if (reader->knows(names.row.cells[i])) {
            weighed.known++;
            weighed.heads_rows |= i < value_count && isdigit((unsigned char)*values.row.cells[i]);
        }
    weighed.mostly_known = 2 * weighed.known > names.row.count;
    return start.separator == ' ' && !weighed.mostly_known ? (candidate){0} : weighed;
}

/* With the separator that gives the most known names. */
static candidate weigh_line(const gt_csv_reader *reader, cursor start) {
    candidate best = {0};
    for (const char *separator = ",;\t| "; *separator; separator++) {
        start.separator = *separator;
        candidate weighed = weigh(reader, start);
        if (weighed.known > best.known)
            best = weighed;
    }
    return best;
}

/* The first line that heads rows, unless a likelier one has rows already. */
static bool find_header(const gt_csv_reader *reader, cursor *found) {
    candidate best = {0};
    bool has_rows = false;
    for (cursor from = *found; *from.at && from.line <= HEADER_WITHIN && !best.heads_rows;
         skip_line(&from)) {
        candidate line = weigh_line(reader, from);
        if (line.known > best.known || (line.heads_rows && !has_rows)) {
            best = line;
            has_rows = false;
        } else {
            has_rows |= holds_number(from.at) && !is_comment_or_rule(from.at);
        }
    }
    *found = best.start;
    return best.known > 0;
}

/* Whether another table begins here, as where files were joined. If so, takes its separator. */
static bool starts_table(const gt_csv_reader *reader, cursor *from) {
    if (holds_number(from->at))
        return false;
    candidate line = weigh_line(reader, *from);
    if (line.heads_rows && line.mostly_known)
        *from = line.start;
    return line.heads_rows && line.mostly_known;
}

static bool repeats(const gt_csv_row *row, const gt_csv_row *header) {
    for (int i = 0; i < header->count || i < row->count; i++) {
        const char *cell = i < row->count ? bare_name(row->cells[i]) : "";
        const char *name = i < header->count ? header->cells[i] : "";
        while (*name && in_name(*cell) == *name)
            cell++, name++;
        if (*name || *cell)
            return false;
    }
    return true;
}

/* A row cut short after a known column would silently take defaults, and a longer one has slipped,
 * as when a number holds the separator. */
static gt_status fit_to_header(gt_csv_row *row, const gt_csv_row *header, const bool *known) {
    static char empty[] = "";
    for (int i = header->count; i < row->count; i++)
        if (*row->cells[i])
            return gt_fail(GT_INVALID, "'%.40s' stands past the header's %d columns", row->cells[i],
                           header->count);
    for (int i = row->count; i < header->count; i++) {
        if (known[i])
            return gt_fail(GT_INVALID, "the row that begins '%.40s' ends before the column %s",
                           row->cells[0], header->cells[i]);
        row->cells[i] = empty;
    }
    row->count = header->count;
    return GT_OK;
}

static gt_status read_rows(const gt_csv_reader *reader, cursor *from, gt_csv_row *row) {
    gt_csv_row header = {0};
    bool known[GT_CSV_COLUMNS] = {0};
    while (*from->at) {
        bool is_first = header.count == 0;
        if (!is_first && is_comment_or_rule(from->at)) {
            skip_line(from);
            continue;
        }
        bool is_header = is_first || starts_table(reader, from);
        GT_TRY(split_row(from, row));
        if (!is_first && repeats(row, &header))
            continue;
        if (is_header) {
            make_names(row);
            header = *row;
            for (int i = 0; i < header.count; i++)
                known[i] = reader->knows(header.cells[i]);
            GT_TRY(reader->take_header(&header, reader->closure));
        } else {
            GT_TRY(fit_to_header(row, &header, known));
            GT_TRY(reader->take_row(row, reader->closure));
        }
    }
    return GT_OK;
}

int gt_csv_column(const gt_csv_row *header, const char *name) {
    for (int i = 0; i < header->count; i++)
        if (!strcmp(header->cells[i], name))
            return i;
    return -1;
}

gt_status gt_csv_read(const char *path, const gt_csv_reader *reader) {
    char *text;
    GT_TRY(gt_text_read(path, GT_CSV_LIMIT_MIB, &text));
    gt_replace_lookalikes(text);
    cursor from = {.at = text, .line = 1};
    gt_csv_row row;
    gt_status status = GT_OK;
    if (!find_header(reader, &from))
        status = gt_fail(GT_INVALID, "no line names the columns, as in %s", reader->example);
    else if ((status = read_rows(reader, &from, &row)) != GT_OK)
        gt_set_message("line %d: %s", row.line, gt_message());
    free(text);
    return gt_name_file(status, path);
}
