#include "reading.h"

#include "param_text.h"
#include "record.h"

#include <math.h>
#include <string.h>
#include <time.h>

const cJSON *gt_member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

const char *gt_member_text(const cJSON *object, const char *name) {
    const cJSON *member = gt_member(object, name);
    return member && member->valuestring ? member->valuestring : "";
}

double gt_member_number(const cJSON *object, const char *name) {
    const cJSON *member = gt_member(object, name);
    return member && isfinite(member->valuedouble) ? member->valuedouble : 0;
}

bool gt_member_is(const cJSON *object, const char *name, const char *text) {
    return !strcmp(gt_member_text(object, name), text);
}

bool gt_same_member(const cJSON *a, const cJSON *b, const char *name) {
    return gt_member_is(a, name, gt_member_text(b, name));
}

bool gt_trial_is_estimate(const cJSON *trial) {
    return gt_member_is(trial, "outcome", GT_OUTCOME_ESTIMATE) ||
           cJSON_IsTrue(gt_member(trial, "estimate"));
}

double gt_trial_time(const cJSON *trial) {
    /* A winner, and the best of a variant, have no outcome. */
    bool timed = !gt_member(trial, "outcome") || gt_member_is(trial, "outcome", GT_OUTCOME_OK) ||
                 gt_trial_is_estimate(trial);
    return timed ? fmax(0, gt_member_number(trial, "time_us")) : 0;
}

double gt_trial_energy(const cJSON *trial) {
    return gt_trial_time(trial) > 0 ? fmax(0, gt_member_number(trial, "energy_uj")) : 0;
}

bool gt_result_is_for_energy(const cJSON *result) {
    return gt_member_is(result, "objective", gt_objective_names[GT_ENERGY]);
}

const char *gt_trial_params(const cJSON *trial, char text[static GT_PARAMS_SIZE]) {
    text[0] = '\0';
    char word[GT_PARAM_WORD_SIZE];
    GT_FOR_EACH (param, gt_member(trial, "params"))
        if (gt_param_word(param, word))
            gt_append(text, GT_PARAMS_SIZE, "%s%.64s=%s", *text ? " " : "", param->string, word);
    return text;
}

const char *gt_trial_date(const cJSON *trial, char text[static 32]) {
    double seconds = gt_member_number(trial, "measured_at");
    struct tm date;
    text[0] = '\0';
    if (seconds > 0 && seconds < 1e11 && gmtime_r(&(time_t){(time_t)seconds}, &date))
        strftime(text, 32, "%Y-%m-%dT%H:%M:%SZ", &date);
    return text;
}

gt_problem gt_result_problem(const cJSON *result) {
    gt_problem problem;
    bool known = gt_problem_from_key(&problem, gt_member_text(result, "problem")) == GT_OK &&
                 gt_problem_resolve(&problem) == GT_OK;
    return known ? problem : (gt_problem){0};
}

/* 0 for a stray byte, an overlong form, a surrogate, or a number past Unicode's last. */
static int character_length(const unsigned char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80)
        return 1;
    int length = *text >= 0xF8 ? 0 : *text >= 0xF0 ? 4 : *text >= 0xE0 ? 3 : *text >= 0xC0 ? 2 : 0;
    uint32_t code = *text & 0x7F >> length;
    for (int i = 1; i < length; i++) {
        if (text[i] >> 6 != 2)
            return 0;
        code = code << 6 | (text[i] & 0x3F);
    }
    return code < least[length] || code > 0x10FFFF || code >> 11 == 0x1B ? 0 : length;
}

void gt_repair_string(char *text) {
    while (text && *text) {
        int length = character_length((unsigned char *)text);
        if (length == 0)
            *text = '?';
        text += length;
    }
}

void gt_repair_text(cJSON *document) { /* NOLINT(misc-no-recursion): a report is five levels deep */
    for (cJSON *item = document; item; item = item->next) {
        gt_repair_string(item->string);
        gt_repair_string(item->valuestring);
        gt_repair_text(item->child);
    }
}
