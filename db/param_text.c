#include "param_text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define NAME "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static bool is_truth(const char *text) {
    return !strcmp(text, "true") || !strcmp(text, "false");
}

static bool write_string(const char *text, char word[static GT_PARAM_WORD_SIZE]) {
    bool is_bare = *text > '9' && !text[strspn(text, NAME)] && !is_truth(text);
    if (3 * strlen(text) + 3 > GT_PARAM_WORD_SIZE)
        return false;
    word = stpcpy(word, is_bare ? "" : "\"");
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        word +=
            snprintf(word, 4, *c <= ' ' || *c > '~' || strchr("\"%=", *c) ? "%%%02X" : "%c", *c);
    stpcpy(word, is_bare ? "" : "\"");
    return true;
}

bool gt_param_word(const cJSON *value, char word[static GT_PARAM_WORD_SIZE]) {
    if (cJSON_IsString(value))
        return write_string(value->valuestring, word);
    return (cJSON_IsBool(value) || (cJSON_IsNumber(value) && isfinite(value->valuedouble))) &&
           cJSON_PrintPreallocated((cJSON *)value, word, GT_PARAM_WORD_SIZE, false);
}

static cJSON *read_quoted(const char *word) {
    char text[GT_PARAM_WORD_SIZE];
    size_t length = 0;
    for (word++; *word && *word != '"' && length + 1 < sizeof text; word++) {
        text[length++] = *word;
        if (*word == '%' && strspn(word + 1, "0123456789ABCDEF") >= 2) {
            text[length - 1] = (char)strtol((const char[]){word[1], word[2], '\0'}, NULL, 16);
            word += 2;
        }
    }
    text[length] = '\0';
    return cJSON_CreateString(text);
}

cJSON *gt_param_value(const char *word) {
    if (*word == '"')
        return read_quoted(word);
    bool is_json = is_truth(word) || strspn(word, "-0123456789") > 0;
    cJSON *value = is_json ? cJSON_ParseWithOpts(word, NULL, true) : NULL;
    return value ? value : cJSON_CreateString(word);
}

void gt_add_params(cJSON *parent, const char *params) {
    cJSON *object = cJSON_AddObjectToObject(parent, "params");
    char *words = cJSON_malloc(strlen(params) + 1);
    char *rest = words ? memcpy(words, params, strlen(params) + 1) : NULL;
    for (char *word; (word = strsep(&rest, " "));) {
        char *equals = strchr(word, '=');
        if (!equals)
            continue;
        *equals = '\0';
        cJSON *value = gt_param_value(equals + 1);
        if (!cJSON_AddItemToObject(object, word, value))
            cJSON_Delete(value);
    }
    cJSON_free(words);
}
