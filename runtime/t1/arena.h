/* Many small allocations that are freed together. All zeros is an empty arena. */
#ifndef GT_ARENA_H
#define GT_ARENA_H

#include <stddef.h>

typedef struct {
    struct gt_arena_block *blocks;
} gt_arena;

/* These give NULL without memory. The first clears it. */
void *gt_arena_allocate(gt_arena *arena, size_t bytes);
char *gt_arena_print(gt_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void gt_arena_free(gt_arena *arena);

#endif
