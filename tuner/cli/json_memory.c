#include "json_memory.h"

#include <cjson/cJSON.h>
#include <stdlib.h>

static bool lacked_memory;

static void *allocate(size_t size) {
    void *memory = malloc(size);
    lacked_memory |= !memory;
    return memory;
}

void gt_json_watch_memory(void) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate, free});
}

bool gt_json_lacked_memory(void) {
    return lacked_memory;
}
