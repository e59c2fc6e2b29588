#include "cell_text.h"

#include "util.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

static bool skip(const char **text, const char *sign) {
    bool found = !strncmp(*text, sign, strlen(sign));
    *text += found ? strlen(sign) : 0;
    return found;
}

/* Spaces go, unless they stand between digits. */
static void simplify(const char *cell, char *text) {
    char *out = text;
    while (*cell) {
        if (skip(&cell, "\u00D7"))
            *out++ = 'x';
        else if (!skip(&cell, " ") && !skip(&cell, "\u00A0") && !skip(&cell, "\u202F") &&
                 !skip(&cell, "\u2009"))
            *out++ = (char)tolower((unsigned char)*cell++);
        else if (out > text && isdigit((unsigned char)out[-1]) && isdigit((unsigned char)*cell))
            *out++ = ' ';
    }
    *out = '\0';
}

static void respell_switch(char *text) {
    static const char *const words[] = {
        " false f no n off falsch faux falso onwaar ",
        " true t yes y on wahr vrai verdadero verdadeiro vero waar ",
    };
    char word[GT_CELL_SIZE + 2];
    snprintf(word, sizeof word, " %s ", text);
    for (int value = 0; value < 2; value++)
        if (strstr(words[value], word))
            snprintf(text, GT_CELL_SIZE, "%d", value);
}

/* A lone mark before three digits may be a decimal one. A comma is not where commas part the cells,
 * and neither is where it would leave a fraction, but for the point in such a table. */
static gt_status drop_thousands_marks(char *text, char separator) {
    size_t lead = strspn(text, DIGITS);
    char mark = text[lead];
    if (lead < 1 || lead > 3 || *text == '0' || !mark || !strchr(",.' _", mark))
        return GT_OK;
    const char *end = text + lead;
    while (*end == mark && strspn(end + 1, DIGITS) == 3)
        end += 4;
    if (end == text + lead || *end == mark || *end == 'e')
        return GT_OK;
    if (end == text + lead + 4 && !*end && (mark == '.' || mark == ',') &&
        (separator == ',' ? mark == '.' : !strcmp(end - 3, "000")))
        return gt_fail(GT_INVALID, "'%s' may have decimals or thousands; write it without the '%c'",
                       text, mark);
    char *out = text;
    for (const char *in = text; *in; in++)
        if (*in != mark)
            *out++ = *in;
    *out = '\0';
    return GT_OK;
}

static void respell_whole_number(char *text) {
    char copy[GT_CELL_SIZE];
    snprintf(copy, sizeof copy, "%s", text);
    char *comma = strchr(copy, ',');
    if (comma)
        *comma = '.';
    char *end;
    double value = strtod(copy, &end);
    if (!copy[strspn(copy, DIGITS ".e+")] && end > copy && !*end && value == floor(value) &&
        value < 1e15)
        snprintf(text, GT_CELL_SIZE, "%.0f", value);
}

gt_status gt_respell_cell(const char *cell, char separator, bool is_switch,
                          char text[static GT_CELL_SIZE]) {
    if (strlen(cell) >= GT_CELL_SIZE)
        return gt_fail(GT_INVALID, "'%.40s...' is too long", cell);
    simplify(cell, text);
    if (is_switch)
        respell_switch(text);
    GT_TRY(drop_thousands_marks(text, separator));
    respell_whole_number(text);
    return GT_OK;
}
