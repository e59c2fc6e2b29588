/* The list of what is alive, and its counts. */
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

object *objects[KIND_COUNT];
long launch_count;

void *create_object(object_kind kind, size_t bytes, void (*release)(object *self)) {
    object *made = checked(calloc(1, bytes));
    *made = (object){objects[kind], kind, current_context(), release};
    return objects[kind] = made;
}

/* The struct is never freed, so that a stale handle cannot name a newer object. */
void destroy_object(void *handle) {
    static object *destroyed;
    object *old = handle;
    object **link = &objects[old->kind];
    while (*link != old)
        link = &(*link)->next;
    *link = old->next;
    if (old->release)
        old->release(old);
    old->next = destroyed;
    destroyed = old;
}

void destroy_objects_of(const context *owner) {
    for (int kind = 0; kind < KIND_COUNT; kind++)
        for (object *one = objects[kind], *next; one; one = next) {
            next = one->next;
            if (one->owner == owner)
                destroy_object(one);
        }
}

void *find_any_object(object_kind kind, const void *handle) {
    object *one = objects[kind];
    while (one && one != handle)
        one = one->next;
    return one;
}

void *find_object(object_kind kind, const void *handle) {
    object *found = find_any_object(kind, handle);
    return found && found->owner == current_context() ? found : NULL;
}

int destroy_handle(object_kind kind, void *handle) {
    REQUIRE(find_object(kind, handle), INVALID_HANDLE);
    destroy_object(handle);
    return 0;
}

enum { RETAINS = KIND_COUNT, BYTES, LAUNCHES, NAME_COUNT };

static const char *const names[NAME_COUNT] = {
    [MODULE] = "modules", [FUNCTION] = "functions",     [ALLOCATION] = "allocations",
    [PINNED] = "pinned",  [STREAM] = "streams",         [EVENT] = "events",
    [GRAPH] = "graphs",   [GRAPH_EXEC] = "graph_execs", [RETAINS] = "contexts",
    [BYTES] = "bytes",    [LAUNCHES] = "launches"};

static long count_of(int what) {
    if (what >= KIND_COUNT)
        return what == RETAINS ? count_retains() : what == BYTES ? allocated_bytes() : launch_count;
    long count = 0;
    for (const object *one = objects[what]; one; one = one->next)
        count++;
    return count;
}

long fake_cuda_count(const char *name) {
    ENTER(NEEDS_NOTHING);
    for (int i = 0; i < NAME_COUNT; i++)
        if (strcmp(name, names[i]) == 0)
            return count_of(i);
    return -1;
}

static bool is_reporting;

void start_reporting(void) {
    is_reporting = true;
}

/* A destructor runs after the application's atexit handlers have cleaned up. */
__attribute__((destructor)) static void report(void) {
    const char *path = text_setting("FAKE_CUDA_REPORT", NULL);
    FILE *file = path && is_reporting ? fopen(path, "ae") : NULL;
    if (!file)
        return;
    fprintf(file, "{\"pid\": %d", (int)getpid());
    for (int i = 0; i < NAME_COUNT; i++)
        fprintf(file, ", \"%s\": %ld", names[i], fake_cuda_count(names[i]));
    fputs("}\n", file);
    fclose(file);
}
