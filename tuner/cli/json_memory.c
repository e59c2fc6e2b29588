#include "json_memory.h"

#include <cjson/cJSON.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_bool lacked_memory;

static void *allocate(size_t size) {
    void *memory = malloc(size);
    if (!memory)
        lacked_memory = true;
    return memory;
}

void gt_json_watch_memory(void) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate, free});
}

bool gt_json_lacked_memory(void) {
    return lacked_memory;
}
