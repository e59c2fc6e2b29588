#include "import_checks.h"

#include "param_text.h"
#include "report_read.h"
#include "util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { LONGEST_TEXT = 1023 };

static bool has_unicode_line_end(const char *text) {
    return strstr(text, "\xC2\x85") || strstr(text, "\u2028") || strstr(text, "\u2029");
}

static gt_status check_texts(const char *const *texts, int count) {
    for (int i = 0; i < count; i++) {
        if (strlen(texts[i]) > LONGEST_TEXT)
            return gt_fail(GT_INVALID, "a text is longer than %d bytes", LONGEST_TEXT);
        for (const char *c = texts[i]; *c && i != GT_NOTE; c++)
            if ((unsigned char)*c < ' ')
                return gt_fail(GT_INVALID, "a name holds the control character %d", *c);
        if (i != GT_NOTE && has_unicode_line_end(texts[i]))
            return gt_fail(GT_INVALID, "a name holds a line end");
    }
    return GT_OK;
}

static bool is_int(const char *text) {
    int64_t value;
    return gt_parse_int(text, &value) && value >= -INT32_MAX && value <= INT32_MAX;
}

static bool is_word(const char *text) {
    char word[GT_PARAM_WORD_SIZE];
    cJSON *value = gt_param_value(text);
    bool is_canonical = gt_param_word(value, word) && !strcmp(word, text);
    cJSON_Delete(value);
    return is_canonical;
}

/* Whether the parameters are this build's is decided when a row is used. */
static gt_status check_params(const char *params, bool is_users) {
    char words[LONGEST_TEXT + 1];
    const char *names[LONGEST_TEXT / 4 + 2];
    const char *text;
    char *rest = words;
    snprintf(words, sizeof words, "%s", params);
    for (int count = 0; gt_next_pair(&rest, &names[count], &text); count++) {
        const char *name = names[count];
        if (!*name || name[strspn(name, NAME)] || !text ||
            !(is_users ? is_word(text) : is_int(text)))
            return gt_fail(GT_INVALID, "the parameter \"%.40s\" is not a name with a whole number",
                           name);
        for (int i = 0; i < count; i++)
            if (!strcmp(names[i], name))
                return gt_fail(GT_INVALID, "the parameter \"%.40s\" has two values", name);
    }
    return GT_OK;
}

/* A key begins with its op. */
static gt_status check_subject(const char *device, const char *backend, const char *op,
                               const char *key) {
    size_t length = strlen(op);
    if (!*device || !*backend || !*op)
        return gt_fail(GT_INVALID, "a device, a backend or an op has no name");
    if (strcspn(key, " ") != length || strncmp(key, op, length) != 0)
        return gt_fail(GT_INVALID, "'%.200s' is no problem of the op '%.40s'", key, op);
    return GT_OK;
}

static gt_status check_outcome(const gt_record *record) {
    static const char *const outcomes[] = {
        GT_OUTCOME_OK,    GT_OUTCOME_ESTIMATE, GT_OUTCOME_REFUSED, GT_OUTCOME_COMPILE,
        GT_OUTCOME_WRONG, GT_OUTCOME_TIMEOUT,  GT_OUTCOME_CRASH,   NULL};
    int index;
    return gt_read_choice("an outcome", record->text[GT_OUTCOME], outcomes, &index);
}

static gt_status check_figure(const char *problem, const char *name, double value, double most) {
    if (value >= 0 && value <= most)
        return GT_OK;
    return gt_fail(GT_INVALID, "%.200s has the impossible %s %g", problem, name, value);
}

gt_status gt_check_record(const gt_record *record, gt_table table) {
    const char *problem = record->text[GT_PROBLEM];
    bool is_ok = gt_record_is(record, GT_OUTCOME_OK);
    GT_TRY(check_texts(record->text, GT_TEXT_COLUMNS));
    GT_TRY(check_subject(record->text[GT_DEVICE], record->text[GT_BACKEND], record->text[GT_OP],
                         problem));
    GT_TRY(check_outcome(record));
    GT_TRY(check_params(record->text[GT_PARAMS], gt_is_users_op(record->text[GT_OP])));
    GT_TRY(check_figure(problem, "time_us", record->time_us, GT_LARGEST_FIGURE));
    GT_TRY(check_figure(problem, "energy_uj", record->energy_uj, GT_LARGEST_FIGURE));
    GT_TRY(check_figure(problem, "compile_ms", record->compile_ms, GT_LARGEST_FIGURE));
    GT_TRY(check_figure(problem, "measured_at", (double)record->measured_at, GT_LARGEST_FIGURE));
    if (is_ok && record->time_us == 0)
        return gt_fail(GT_INVALID, "%.200s has the impossible time_us 0", problem);
    if (table == GT_WINNERS && !is_ok)
        return gt_fail(GT_INVALID, "the winner of %.200s has the outcome '%.40s'", problem,
                       record->text[GT_OUTCOME]);
    if (table == GT_WINNERS && record->objective == GT_ENERGY && record->energy_uj == 0)
        return gt_fail(GT_INVALID, "the winner by energy of %.200s has no energy_uj", problem);
    return GT_OK;
}

gt_status gt_check_break_even(const gt_break_even *row) {
    const char *const texts[] = {row->device, row->backend, row->op, row->family, row->problem};
    GT_TRY(check_texts(texts, GT_COUNT(texts)));
    GT_TRY(check_subject(row->device, row->backend, row->op, row->problem));
    GT_TRY(check_figure(row->problem, "host_cores", row->host_cores, GT_MOST_HOST_CORES));
    return check_figure(row->problem, "measured_at", (double)row->measured_at, GT_LARGEST_FIGURE);
}
