#include "cell_text.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* Spreadsheets save a truth value in their user's language. */
const char *gt_switch_text(const char *text) {
    char word[GT_CELL_SIZE + 2];
    snprintf(word, sizeof word, " %s ", text);
    if (strstr(" false f no n off falsch faux falso onwaar ", word))
        return "0";
    return strstr(" true t yes y on wahr vrai verdadero verdadeiro vero waar ", word) ? "1" : text;
}

/* A lone mark before three digits may be a decimal one. A comma is not where commas separate the
 * cells, and neither is where it would leave a fraction, but for the point in such a table. */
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
    for (char *at = text; (at = strchr(at, mark));)
        memmove(at, at + 1, strlen(at));
    return GT_OK;
}

static void respell_whole_number(char *text) {
    char copy[GT_CELL_SIZE], *end;
    snprintf(copy, sizeof copy, "%s", text);
    if ((end = strchr(copy, ',')))
        *end = '.';
    double value = strtod(copy, &end);
    if (!copy[strspn(copy, DIGITS ".e+")] && end > copy && !*end && value == floor(value) &&
        value < 1e15)
        snprintf(text, GT_CELL_SIZE, "%.0f", value);
}

gt_status gt_respell_cell(const char *cell, char separator, char text[static GT_CELL_SIZE]) {
    if (strlen(cell) >= GT_CELL_SIZE)
        return gt_fail(GT_INVALID, "'%.40s...' is too long", cell);
    if (*cell == '"' && !strchr(cell + 1, '"'))
        return gt_fail(GT_INVALID, "a quote is never closed");
    /* Spaces go, as do the marks of '12' and ="12", unless they stand between digits. */
    char *out = text;
    for (const char *c = cell; *c; c++)
        if (!strchr(" \n'\"=", *c) ||
            (out > text && isdigit((uint8_t)out[-1]) && isdigit((uint8_t)c[1])))
            *out++ = (char)tolower((uint8_t)*c);
    *out = '\0';
    GT_TRY(drop_thousands_marks(text, separator));
    respell_whole_number(text);
    return GT_OK;
}
