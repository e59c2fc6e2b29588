#include "arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct gt_arena_block {
    struct gt_arena_block *next;
    max_align_t bytes[];
} block;

void *gt_arena_allocate(gt_arena *arena, size_t bytes) {
    block *added = calloc(1, sizeof *added + bytes);
    if (!added)
        return NULL;
    added->next = arena->blocks;
    arena->blocks = added;
    return added->bytes;
}

char *gt_arena_print(gt_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = gt_arena_allocate(arena, size);
    va_start(arguments, format);
    if (text)
        vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void gt_arena_free(gt_arena *arena) {
    while (arena->blocks) {
        block *first = arena->blocks;
        arena->blocks = first->next;
        free(first);
    }
}
