/* For each value of each parameter, the best time of any trial that had it. Names and values come
 * from the trials, so the variant need not be one of this build's. */
#include "page.h"

#include "param_text.h"
#include "variant.h"

#include <math.h>
#include <string.h>

enum { MOST_PARAMS = GT_MAX_PARAMS, MOST_VALUES = GT_MAX_VALUES };

typedef struct {
    const cJSON *value;
    double time;
} level;

typedef struct {
    const char *name;
    int count;
    level levels[MOST_VALUES]; /* by rising value */
} effect;

typedef struct {
    int count, trials;
    double best;
    effect of[MOST_PARAMS];
} effects;

/* Numbers and truths come before strings. */
static int compare_values(const cJSON *a, const cJSON *b) {
    if (cJSON_IsString(a) && cJSON_IsString(b))
        return strcmp(a->valuestring, b->valuestring);
    double first = cJSON_IsString(a) ? INFINITY : cJSON_IsTrue(a) ? 1 : a->valuedouble;
    double second = cJSON_IsString(b) ? INFINITY : cJSON_IsTrue(b) ? 1 : b->valuedouble;
    return (first > second) - (first < second);
}

static void note_value(effect *param, const cJSON *value, double time) {
    int at = 0;
    while (at < param->count && compare_values(param->levels[at].value, value) < 0)
        at++;
    level *place = param->levels + at;
    if (at < param->count && compare_values(place->value, value) == 0) {
        place->time = fmin(place->time, time);
    } else if (param->count < MOST_VALUES) {
        memmove(place + 1, place, (param->count++ - at) * sizeof *place);
        *place = (level){value, time};
    }
}

static void note_trial(effects *all, const cJSON *trial) {
    double time = gt_trial_time(trial);
    all->trials++;
    all->best = fmin(all->best, time);
    GT_FOR_EACH (param, gt_member(trial, "params")) {
        int at = 0;
        while (at < all->count && strcmp(all->of[at].name, param->string) != 0)
            at++;
        if (at == MOST_PARAMS)
            continue;
        if (at == all->count)
            all->of[all->count++].name = param->string;
        note_value(&all->of[at], param, time);
    }
}

static void write_effect(FILE *out, const effect *param, double best) {
    gt_markup(out, "<div><b>$</b>", param->name);
    for (const level *at = param->levels; at < param->levels + param->count; at++) {
        char word[GT_PARAM_WORD_SIZE] = "";
        gt_param_word(at->value, word);
        fprintf(out, "<div%s><div class=\"line\">", at->time == best ? " class=\"best\"" : "");
        gt_markup(out, "<span>$</span>", cJSON_IsString(at->value) ? at->value->valuestring : word);
        fprintf(out, "<span>%.2f&times;</span></div>", at->time / best);
        gt_markup_bar(out, best / at->time);
        fputs("</div>", out);
    }
    fputs("</div>\n", out);
}

static void write_variant(FILE *out, const cJSON *result, const cJSON *variant, bool is_open) {
    effects all = {.best = INFINITY};
    GT_FOR_EACH (trial, gt_member(result, "log"))
        if (gt_trial_time(trial) > 0 && gt_same_member(trial, variant, "variant"))
            note_trial(&all, trial);
    if (all.count == 0)
        return;
    gt_markup(out, "<details$><summary>$", is_open ? " open" : "",
              gt_member_text(variant, "variant"));
    fprintf(out, " <span class=\"note\">%d timed%s</span></summary><div class=\"params\">\n",
            all.trials, gt_trial_is_estimate(variant) ? ", from smaller sizes" : "");
    for (int i = 0; i < all.count; i++)
        write_effect(out, &all.of[i], all.best);
    fputs("</div></details>\n", out);
}

void gt_page_effects(FILE *out, const cJSON *result) {
    fputs("<p class=\"note\">The best time with each value, over the variant's best. The search "
          "tries poor values seldom, so they may look worse than they are.</p>\n",
          out);
    for (int won = 1; won >= 0; won--)
        GT_FOR_EACH (variant, gt_member(result, "variants"))
            if (gt_same_member(variant, gt_member(result, "best"), "variant") == won)
                write_variant(out, result, variant, won);
}
