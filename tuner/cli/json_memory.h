/* cJSON leaves out whatever it finds no memory for. This notices, so that no such document is
 * written as if it were whole. */
#ifndef GT_JSON_MEMORY_H
#define GT_JSON_MEMORY_H

#include <stdbool.h>

/* Called before any use of cJSON. */
void gt_json_watch_memory(void);
bool gt_json_lacked_memory(void);

#endif
