#include "csv.h"

#include "csv_lines.h"
#include "file_message.h"
#include "table_rows.h"
#include "text_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WITHIN = 100, LONGEST_HEADER = 8192 };

/* A line cut up in a copy. */
typedef struct {
    char text[LONGEST_HEADER];
    gt_csv_row row;
} peeked_line;

static bool peek(gt_csv_cursor at, peeked_line *line) {
    size_t length = strcspn(at.at, "\n");
    if (length >= sizeof line->text)
        return false;
    memcpy(line->text, at.at, length);
    line->text[length] = '\0';
    return gt_csv_split_row(&(gt_csv_cursor){line->text, 0, at.separator}, &line->row) == GT_OK;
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
    gt_csv_cursor start;
    int known;
    bool mostly_known;
    bool heads_rows; /* it has no number, and the next row has one under a known name */
} candidate;

/* Words in a title are no header, so with spaces between them most must be known. */
static candidate weigh(const gt_csv_reader *reader, gt_csv_cursor start) {
    candidate weighed = {.start = start};
    peeked_line names;
    peeked_line values;
    if (!peek(start, &names))
        return weighed;
    gt_csv_make_names(&names.row);
    gt_csv_cursor next = start;
    do
        gt_csv_skip_line(&next);
    while (*next.at && gt_csv_is_comment_or_rule(next.at));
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
static candidate weigh_line(const gt_csv_reader *reader, gt_csv_cursor start) {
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
static bool find_header(const gt_csv_reader *reader, gt_csv_cursor *found) {
    candidate best = {0};
    bool has_rows = false;
    for (gt_csv_cursor from = *found; *from.at && from.line <= HEADER_WITHIN && !best.heads_rows;
         gt_csv_skip_line(&from)) {
        candidate line = weigh_line(reader, from);
        if (line.known > best.known || (line.heads_rows && !has_rows)) {
            best = line;
            has_rows = false;
        } else {
            has_rows |= holds_number(from.at) && !gt_csv_is_comment_or_rule(from.at);
        }
    }
    *found = best.start;
    return best.known > 0;
}

/* Whether another table begins here, as where files were joined. If so, takes its separator. */
static bool starts_table(const gt_csv_reader *reader, gt_csv_cursor *from) {
    if (holds_number(from->at))
        return false;
    candidate line = weigh_line(reader, *from);
    if (line.heads_rows && line.mostly_known)
        *from = line.start;
    return line.heads_rows && line.mostly_known;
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

static gt_status read_rows(const gt_csv_reader *reader, gt_csv_cursor *from, gt_csv_row *row) {
    gt_csv_row header = {0};
    bool known[GT_CSV_COLUMNS] = {0};
    while (*from->at) {
        bool is_first = header.count == 0;
        if (!is_first && gt_csv_is_comment_or_rule(from->at)) {
            gt_csv_skip_line(from);
            continue;
        }
        bool is_header = is_first || starts_table(reader, from);
        GT_TRY(gt_csv_split_row(from, row));
        if (!is_first && gt_csv_repeats(row, &header))
            continue;
        if (is_header) {
            gt_csv_make_names(row);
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
    gt_csv_cursor from = {.at = text, .line = 1};
    gt_csv_row row;
    gt_status status = GT_OK;
    if (!find_header(reader, &from))
        status = gt_fail(GT_INVALID, "no line names the columns, as in %s", reader->example);
    else if ((status = read_rows(reader, &from, &row)) != GT_OK)
        gt_set_message("line %d: %s", row.line, gt_message());
    free(text);
    return gt_name_file(status, path);
}
