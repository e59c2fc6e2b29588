#include "util.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t gt_hash(uint64_t hash, const void *bytes, size_t size) {
    const unsigned char *next = bytes;
    hash ^= size;
    for (size_t done = 0; done < size; done += 8) {
        uint64_t word = 0;
        memcpy(&word, next + done, size - done < 8 ? size - done : 8);
        hash ^= word;
        hash = gt_random(&hash);
    }
    return hash;
}

uint64_t gt_hash_text(uint64_t hash, const char *text) {
    return gt_hash(hash, text, strlen(text));
}

void gt_append(char *text, size_t size, const char *format, ...) {
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

bool gt_parse_int(const char *text, int64_t *value) {
    return gt_parse_ints(text, ',', value, 1) == 1;
}

int gt_parse_ints(const char *text, char separator, int64_t *values, int most) {
    for (int count = 0; count < most;) {
        char digit = text[*text == '-'];
        if (digit < '0' || digit > '9')
            return 0;
        char *end;
        errno = 0;
        values[count++] = strtoll(text, &end, 10);
        if (errno || (*end && *end != separator && !(separator == 'x' && *end == 'X')))
            return 0;
        if (!*end)
            return count;
        text = end + 1;
    }
    return 0;
}

const char *gt_main_spelling(const char *spellings, char text[static 32]) {
    snprintf(text, 32, "%.*s", (int)strcspn(spellings, "|"), spellings);
    return text;
}

gt_status gt_read_choice(const char *name, const char *value, const char *const *choices,
                         int *index) {
    char known[64] = "";
    for (*index = 0; choices[*index]; ++*index) {
        if (!strcmp(value, choices[*index]))
            return GT_OK;
        gt_append(known, sizeof known, "%s%s", *index ? ", " : "", choices[*index]);
    }
    return gt_fail(GT_INVALID, "%s is '%s', but must be one of %s", name, value, known);
}

bool gt_next_pair(char **list, const char **name, const char **value) {
    char *word = *list + strspn(*list, " ");
    if (!*word)
        return false;
    char *end = word + strcspn(word, " ");
    *list = *end ? end + 1 : end;
    *end = '\0';
    char *equals = strchr(word, '=');
    if (equals)
        *equals = '\0';
    *name = word;
    *value = equals ? equals + 1 : NULL;
    return true;
}

gt_status gt_split_option(const char *option, char name[static 32], const char **value) {
    const char *equals = strchr(option, '=');
    if (!equals)
        return gt_fail(GT_INVALID, "the option '%s' is not of the form name=value", option);
    snprintf(name, 32, "%.*s", (int)gt_min(31, equals - option), option);
    *value = equals + 1;
    return GT_OK;
}
