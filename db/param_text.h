/* A parameter's value as one word of a record's "name=value name=value".
 *
 * Built-in ops have only whole numbers. A user's kernel may also have other numbers, true and
 * false, and strings. A string that is no plain name stands in quotes, with %XX for a space and the
 * like. A word is only ever looked up among a parameter's own, so none reaches a compiler. */
#ifndef GT_PARAM_TEXT_H
#define GT_PARAM_TEXT_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <string.h>

enum { GT_PARAM_WORD_SIZE = 640 };

static inline bool gt_is_users_op(const char *op) {
    return strchr(op, ':') != NULL;
}

/* False for JSON that is no such value, or too long. */
bool gt_param_word(const cJSON *value, char word[static GT_PARAM_WORD_SIZE]);

/* The inverse. Any text gives some value; NULL without memory. */
cJSON *gt_param_value(const char *word);

/* Adds the object "params". */
void gt_add_params(cJSON *parent, const char *params);

#endif
