/* What cJSON lets through, or takes too much memory to find out. */
#ifndef GT_JSON_CHECKS_H
#define GT_JSON_CHECKS_H

#include <cjson/cJSON.h>

/* Looks the text over before it is parsed. Returns NULL, or what is wrong, and then `*place` is
 * where. */
const char *gt_json_check_text(const char *text, const char **place);

/* Returns NULL, or what is wrong with the names of the object's own members. */
const char *gt_json_check_names(const cJSON *object);

#endif
