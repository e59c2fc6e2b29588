#include "csv_table.h"

#include "file_message.h"
#include "input_file.h"
#include "text_file.h"
#include "util.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LIMIT_MIB = 64 };

typedef struct {
    const gt_csv_reader *reader;
    gt_csv_row header, row;
    int known; /* names in the header; 0 until there is one */
    bool is_commented, has_rows;
} table;

int gt_csv_column(const gt_csv_row *header, const char *name) {
    for (int i = 0; i < gt_min(header->count, GT_CSV_COLUMNS); i++)
        if (!strcmp(header->cells[i], name))
            return i;
    return -1;
}

static int count_numbers(const gt_csv_row *row) {
    int numbers = 0;
    for (int i = 0; i < gt_min(row->count, GT_CSV_COLUMNS); i++)
        numbers += isdigit((uint8_t)*row->cells[i]) &&
                   !row->cells[i][strspn(row->cells[i], "0123456789.,' xXeE+")];
    return numbers;
}

/* Respells cells such as "Trans A", "--trans-a" or "**m**", and counts the known names. */
static int make_names(const gt_csv_reader *reader, gt_csv_row *row) {
    int known = 0;
    for (int i = 0; i < gt_min(row->count, GT_CSV_COLUMNS); i++) {
        char *name = row->cells[i] += strspn(row->cells[i], "-*`' ");
        for (size_t end = strlen(name); end > 0 && strchr("*`' \n", name[end - 1]);)
            name[--end] = '\0';
        for (char *c = name; *c; c++)
            *c = (char)(strchr(" -\n", *c) ? '_' : tolower((uint8_t)*c));
        known += reader->knows(name) && gt_csv_column(row, name) == i;
    }
    /* A title may have a few of the names among its words. */
    return row->separator != ' ' || 2 * known > row->count ? known : 0;
}

/* Makes the line the header if it is one, under the separator that gives the most known names.
 * numpy.savetxt writes its header as a comment, but no comment replaces a plain header. */
static gt_status try_header(table *file, const char *text, bool *is_header) {
    bool is_commented = text[0] == '#' && text[1] != ',';
    int most = file->known > 1;
    text += strspn(text, "# ");
    for (const char *separator = ",;\t| "; *separator; separator++) {
        GT_TRY(gt_csv_split(text, *separator, &file->row));
        int numbers = count_numbers(&file->row), known = make_names(file->reader, &file->row);
        if (!file->known && !is_commented && numbers > 2 && 2 * numbers >= file->row.count)
            return gt_fail(GT_INVALID, "no line names the columns above this row, as in %s",
                           file->reader->example);
        if (known <= most || numbers >= (file->known ? 1 : known) ||
            (is_commented && file->known && !file->is_commented))
            continue;
        gt_csv_row header = file->row;
        file->row.text = file->header.text;
        *file = (table){file->reader, header, file->row, most = known, is_commented, false};
        *is_header = true;
    }
    return GT_OK;
}

/* A line that begins with '#' is a row only where the first column holds labels. */
static bool is_comment(const table *file) {
    const gt_csv_row *row = &file->row;
    return gt_csv_is_comment(row->cells[0]) &&
           (file->reader->knows(file->header.cells[0]) || count_numbers(row) == 0 ||
            (strchr(" #", row->cells[0][1]) && row->count != file->header.count));
}

/* A row cut short before a known column would silently take defaults, and a longer one has slipped,
 * as when a number holds the separator. */
static gt_status take_row(table *file) {
    gt_csv_row *row = &file->row, *header = &file->header;
    if (gt_max(row->count, header->count) > GT_CSV_COLUMNS)
        return gt_fail(GT_INVALID, "there are more than %d columns", GT_CSV_COLUMNS);
    int line = row->line;
    row->line = header->line; /* for a failure's message */
    if (!file->has_rows)
        GT_TRY(file->reader->take_header(header, file->reader->closure));
    file->has_rows = true;
    row->line = line;
    for (int i = header->count; i < row->count; i++)
        if (*row->cells[i])
            return gt_fail(GT_INVALID, "'%.40s' stands past the header's %d columns", row->cells[i],
                           header->count);
    for (int i = row->count; i < header->count; i++) {
        if (file->reader->knows(header->cells[i]))
            return gt_fail(GT_INVALID, "the row that begins '%.40s' ends before the column %s",
                           row->cells[0], header->cells[i]);
        row->cells[i] = strchr(row->cells[0], '\0');
    }
    row->count = header->count;
    return file->reader->take_row(row, file->reader->closure);
}

/* Sets `*next` if it takes a header or a row, which may have several lines. */
static gt_status read_line(table *file, const char *text, const char **next) {
    gt_csv_row *row = &file->row;
    bool is_header = false;
    if (file->known)
        GT_TRY(gt_csv_split(text, file->header.separator, row));
    if (!file->known || count_numbers(row) == 0) {
        GT_TRY(try_header(file, text, &is_header));
        *next = is_header ? file->header.next : NULL;
        if (is_header || !file->known)
            return GT_OK;
        GT_TRY(gt_csv_split(text, file->header.separator, row));
    }
    if (is_comment(file))
        return GT_OK;
    *next = row->next;
    return take_row(file);
}

static gt_status read_lines(table *file, const char *text) {
    for (file->row.line = 1; *text;) {
        size_t length = strcspn(text, "\n");
        const char *next = NULL;
        bool is_rule = strspn(text, "-=+:|,; \t\"") >= length || !strncmp(text, "```", 3);
        gt_status status = is_rule ? GT_OK : read_line(file, text, &next);
        if (status != GT_OK)
            return gt_fail(status, "line %d: %s", file->row.line, gt_message());
        for (next = next ? next : text + length + (text[length] != '\0'); text < next; text++)
            file->row.line += *text == '\n';
    }
    return GT_OK;
}

gt_status gt_csv_read(const char *path, const gt_csv_reader *reader) {
    gt_input input;
    table file = {.reader = reader};
    char *text;
    gt_status status = gt_input_open(&input, path);
    if (status == GT_OK && (status = gt_input_read_all(&input, LIMIT_MIB, "a table")) == GT_OK &&
        (status = gt_csv_decode(&input.content, &text)) == GT_OK) {
        status = read_lines(&file, text);
        free(text);
    }
    if (status == GT_OK && !file.known)
        status = gt_fail(GT_INVALID, "no line names the columns, as in %s%s", reader->example,
                         gt_looks_like_text(&input.content) ? "" : "; save it as CSV in UTF-8");
    gt_input_close(&input);
    gt_buffer_free(&file.header.text);
    gt_buffer_free(&file.row.text);
    return gt_name_file(status, path);
}
