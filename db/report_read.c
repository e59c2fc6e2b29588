#include "report_read.h"

#include "json_checks.h"
#include "param_text.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { PARAMS_SIZE = 1024 };

__attribute__((format(printf, 2, 3))) static bool fail(gt_report_reader *reader, const char *format,
                                                       ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->error, sizeof reader->error, format, arguments);
    va_end(arguments);
    return false;
}

static const cJSON *member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static bool check_names(gt_report_reader *reader, const cJSON *object) {
    const char *fault = gt_json_check_names(object);
    return !fault || fail(reader, "%s", fault);
}

/* Without a fallback, the member is required. */
static bool read_text(gt_report_reader *reader, const cJSON *object, const char *name,
                      const char *fallback, const char **text) {
    const cJSON *item = member(object, name);
    *text = item ? cJSON_GetStringValue(item) : fallback;
    if (!*text)
        fail(reader, "\"%s\" is missing or is not a string", name);
    return *text != NULL;
}

/* An absent number is 0. */
static bool read_number(gt_report_reader *reader, const cJSON *object, const char *name,
                        double most, double *value) {
    const cJSON *item = member(object, name);
    *value = item ? cJSON_GetNumberValue(item) : 0;
    return (*value >= 0 && *value <= most) ||
           fail(reader, "\"%s\" must be a number from 0 to %g", name, most);
}

static bool read_whole_number(gt_report_reader *reader, const cJSON *object, const char *name,
                              double most, double *value) {
    return read_number(reader, object, name, most, value) &&
           (*value == floor(*value) || fail(reader, "\"%s\" must be a whole number", name));
}

static bool read_list(gt_report_reader *reader, const cJSON *object, const char *name,
                      const cJSON **first) {
    const cJSON *list = member(object, name);
    *first = list ? list->child : NULL;
    return !list || cJSON_IsArray(list) || fail(reader, "\"%s\" is not a list", name);
}

static bool read_params(gt_report_reader *reader, const cJSON *timing, bool is_users, char *text) {
    const cJSON *params = member(timing, "params");
    if (!cJSON_IsObject(params))
        return fail(reader, "\"params\" is missing or is not an object");
    int length = 0;
    *text = '\0';
    for (const cJSON *param = params->child; param; param = param->next) {
        double value = cJSON_GetNumberValue(param);
        bool is_int = fabs(value) <= INT32_MAX && value == floor(value);
        char word[GT_PARAM_WORD_SIZE];
        if (!(is_int || is_users) || !gt_param_word(param, word) || strpbrk(param->string, " =\n"))
            return fail(reader, "the parameter \"%.*s\" is not a name with a whole number",
                        (int)strcspn(param->string, "\n"), param->string);
        length += snprintf(text + length, PARAMS_SIZE - length, "%s%s=%s", length ? " " : "",
                           param->string, strcmp(word, "-0") ? word : "0");
        if (length >= PARAMS_SIZE)
            return fail(reader, "\"params\" is too long");
    }
    return true;
}

/* Reads "best" or an entry of "log" over its result's subject. */
static bool read_record(gt_report_reader *reader, const cJSON *timing, gt_record *record,
                        char params[static PARAMS_SIZE]) {
    const char **text = record->text;
    double measured_at = 0;
    text[GT_PARAMS] = params;
    bool read = check_names(reader, timing) &&
                read_text(reader, timing, "variant", NULL, &text[GT_VARIANT]) &&
                read_params(reader, timing, gt_is_users_op(text[GT_OP]), params) &&
                read_text(reader, timing, "source_hash", "", &text[GT_SOURCE]) &&
                read_text(reader, timing, "driver", text[GT_DRIVER], &text[GT_DRIVER]) &&
                read_text(reader, timing, "compiler", text[GT_COMPILER], &text[GT_COMPILER]) &&
                read_text(reader, timing, "outcome", GT_OUTCOME_OK, &text[GT_OUTCOME]) &&
                read_text(reader, timing, "note", "", &text[GT_NOTE]) &&
                read_number(reader, timing, "time_us", GT_LARGEST_FIGURE, &record->time_us) &&
                read_number(reader, timing, "energy_uj", GT_LARGEST_FIGURE, &record->energy_uj) &&
                read_number(reader, timing, "compile_ms", GT_LARGEST_FIGURE, &record->compile_ms) &&
                read_whole_number(reader, timing, "measured_at", GT_LARGEST_FIGURE, &measured_at);
    record->measured_at = read ? (int64_t)measured_at : 0;
    return read;
}

static bool read_objective(gt_report_reader *reader, const cJSON *object, gt_record *subject) {
    const char *name;
    if (!read_text(reader, object, "objective", gt_objective_names[GT_TIME], &name))
        return false;
    for (subject->objective = 0; subject->objective < GT_OBJECTIVE_COUNT; subject->objective++)
        if (!strcmp(name, gt_objective_names[subject->objective]))
            return true;
    return fail(reader, "\"objective\" is \"%.*s\", but must be time or energy",
                (int)strcspn(name, "\n"), name);
}

static bool read_subject(gt_report_reader *reader, const cJSON *object, gt_record *subject) {
    const cJSON *device = member(object, "device");
    const char **text = subject->text;
    return check_names(reader, object) && check_names(reader, device) &&
           read_text(reader, device, "name", NULL, &text[GT_DEVICE]) &&
           read_text(reader, device, "backend", NULL, &text[GT_BACKEND]) &&
           read_text(reader, device, "driver", "", &text[GT_DRIVER]) &&
           read_text(reader, device, "compiler", "", &text[GT_COMPILER]) &&
           read_text(reader, object, "op", NULL, &text[GT_OP]) &&
           read_text(reader, object, "problem", NULL, &text[GT_PROBLEM]);
}

/* Only a search counts its trials, and only a search's best has passed the finals. */
static bool has_winner(const cJSON *result) {
    const char *source = cJSON_GetStringValue(member(result, "source"));
    return cJSON_IsObject(member(result, "trials")) && source &&
           (!strcmp(source, "tuned") || !strcmp(source, GT_NOTE_UNSEARCHED));
}

static bool take_winner(gt_report_reader *reader, const cJSON *result, gt_record winner) {
    if (!strcmp(cJSON_GetStringValue(member(result, "source")), GT_NOTE_UNSEARCHED))
        winner.text[GT_NOTE] = GT_NOTE_UNSEARCHED;
    return reader->winner(&winner, reader->closure);
}

static bool read_result(gt_report_reader *reader, const cJSON *result, int index) {
    gt_record subject = {0};
    char params[PARAMS_SIZE];
    const cJSON *entry;
    snprintf(reader->place, sizeof reader->place, "results[%d]", index);
    if (!read_subject(reader, result, &subject) || !read_objective(reader, result, &subject) ||
        !read_list(reader, result, "log", &entry))
        return false;
    gt_record record = subject;
    if (has_winner(result) &&
        (!read_record(reader, member(result, "best"), &record, params) ||
         !take_winner(reader, result, record) ||
         (!member(result, "log") && !reader->trial(&record, reader->closure))))
        return false;
    for (int i = 0; entry; entry = entry->next, i++) {
        snprintf(reader->place, sizeof reader->place, "results[%d].log[%d]", index, i);
        record = subject;
        if (!read_record(reader, entry, &record, params) ||
            !reader->trial(&record, reader->closure))
            return false;
    }
    return true;
}

static bool read_break_even(gt_report_reader *reader, const cJSON *object, int index) {
    gt_record subject = {0};
    const char *family;
    double cores;
    double measured_at;
    const cJSON *reached = member(object, "reached");
    snprintf(reader->place, sizeof reader->place, "break_evens[%d]", index);
    if (!read_subject(reader, object, &subject) ||
        !read_text(reader, object, "family", NULL, &family) ||
        !read_whole_number(reader, object, "host_cores", GT_MOST_HOST_CORES, &cores) ||
        !read_whole_number(reader, object, "measured_at", GT_LARGEST_FIGURE, &measured_at))
        return false;
    if (!cJSON_IsBool(reached))
        return fail(reader, "\"reached\" must be true or false");
    const char **text = subject.text;
    return reader->break_even(&(gt_break_even){text[GT_DEVICE], text[GT_BACKEND], text[GT_OP],
                                               family, text[GT_PROBLEM], cJSON_IsTrue(reached),
                                               (int)cores, (int64_t)measured_at},
                              reader->closure);
}

static bool read_document(gt_report_reader *reader, const cJSON *report) {
    const char *format = cJSON_GetStringValue(member(report, "format"));
    double version = cJSON_GetNumberValue(member(report, "version"));
    const cJSON *result;
    const cJSON *break_even;
    if (!format || strcmp(format, "gputune-report") != 0 || !member(report, "results"))
        return fail(reader, "it is JSON, but no gputune report");
    if (!cJSON_IsNumber(member(report, "version")))
        return fail(reader, "the report's version is missing or is not a number");
    if (version != 1)
        return fail(reader, "the report's version is %g, and this gputune reads 1", version);
    bool read = check_names(reader, report) && read_list(reader, report, "results", &result) &&
                read_list(reader, report, "break_evens", &break_even);
    if (!read)
        return false;
    for (int i = 0; read && result; result = result->next, i++)
        read = read_result(reader, result, i);
    for (int i = 0; read && break_even; break_even = break_even->next, i++)
        read = read_break_even(reader, break_even, i);
    return read;
}

static bool fail_at(gt_report_reader *reader, const char *text, const char *place,
                    const char *fault) {
    int line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    snprintf(reader->place, sizeof reader->place, "line %d", line);
    return fail(reader, "%s", fault);
}

bool gt_report_read(const char *text, gt_report_reader *reader) {
    const char *place = text;
    const char *fault = gt_json_check_text(text, &place);
    if (fault)
        return fail_at(reader, text, place, fault);
    errno = 0;
    cJSON *report = cJSON_ParseWithOpts(text, &place, true);
    if (!report && errno == ENOMEM)
        return fail(reader, "out of host memory");
    if (!report)
        return fail_at(reader, text, place, "this is neither a database nor whole JSON");
    bool read = read_document(reader, report);
    cJSON_Delete(report);
    return read;
}
