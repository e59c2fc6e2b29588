#include "json_checks.h"

#include <stdbool.h>
#include <string.h>

#define DEEPEST 64
#define MOST_MILLIONS_OF_VALUES 20 /* each takes about 100 bytes, however short its text */
#define MOST_MEMBERS 256

#define QUOTE_(text) #text
#define QUOTE(text) QUOTE_(text)

const char *gt_json_check_text(const char *text, const char **place) {
    int depth = 0;
    int values = 0;
    bool in_string = false;
    for (; *text; text++) {
        *place = text;
        if (in_string && *text == '\\' && text[1]) {
            if (!strncmp(++text, "u0000", 5))
                return "a text holds \\u0000";
        } else if (*text == '"') {
            in_string = !in_string;
        } else if (!in_string) {
            bool opens = *text == '[' || *text == '{';
            depth += opens - (*text == ']' || *text == '}');
            values += opens || *text == ',';
        }
        if (depth > DEEPEST)
            return "the nesting is deeper than the limit of " QUOTE(DEEPEST);
        if (values > MOST_MILLIONS_OF_VALUES * 1000000)
            return "there are more values than the limit of " QUOTE(
                MOST_MILLIONS_OF_VALUES) " million";
    }
    return NULL;
}

const char *gt_json_check_names(const cJSON *object) {
    int count = 0;
    for (const cJSON *item = cJSON_IsObject(object) ? object->child : NULL; item;
         item = item->next) {
        if (++count > MOST_MEMBERS)
            return "an object has more members than the limit of " QUOTE(MOST_MEMBERS);
        if (cJSON_GetObjectItemCaseSensitive(object, item->string) != item)
            return "an object has two members of one name";
    }
    return NULL;
}
