#include "csv_lines.h"

#include <ctype.h>
#include <string.h>

static void skip_blanks(gt_csv_cursor *from) {
    while (*from->at == ' ' || (*from->at == '\t' && from->separator != '\t'))
        from->at++;
}

/* Moves the text between quotes, which may hold separators and line ends, to `*out`. */
static gt_status unquote(gt_csv_cursor *from, char **out) {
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

gt_status gt_csv_split_row(gt_csv_cursor *from, gt_csv_row *row) {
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

void gt_csv_make_names(gt_csv_row *row) {
    for (int i = 0; i < row->count; i++) {
        char *name = row->cells[i] = bare_name(row->cells[i]);
        name[strcspn(name, "*`")] = '\0';
        for (; *name; name++)
            *name = in_name(*name);
    }
}

void gt_csv_skip_line(gt_csv_cursor *from) {
    from->at += strcspn(from->at, "\n");
    from->at += *from->at != '\0';
    from->line++;
}

bool gt_csv_is_comment_or_rule(const char *line) {
    line += strspn(line, " \t\"");
    size_t length = strcspn(line, "\n");
    bool is_error_cell = *line == '#' && isupper((unsigned char)line[1]) &&
                         strchr("!?/", line[1 + strcspn(line + 1, "!?/ \n")]);
    return (*line == '#' && !is_error_cell) || !strncmp(line, "```", 3) ||
           strspn(line, "-=+:|,; \t\"") >= length;
}

bool gt_csv_repeats(const gt_csv_row *row, const gt_csv_row *header) {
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
