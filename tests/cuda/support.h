/* Settings from the environment, and memory that is there or ends the process. */
#ifndef FAKE_SUPPORT_H
#define FAKE_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

const char *text_setting(const char *name, const char *otherwise);
long number_setting(const char *name, long otherwise);

/* Counts a call, and returns the error that FAKE_CUDA_FAIL asks of it, or 0. */
int injected_error(const char *function);

/* The function that was last given one, or NULL if none has been since this was last asked. */
const char *take_injected_call(void);

void *checked(void *memory);
size_t round_up(size_t value, size_t multiple);

/* Memory that nothing has written reads as NaN in every floating-point type. */
enum { POISON = 0xFF };

/* Poisoned bytes that end as close to an inaccessible region as their alignment allows. */
typedef struct {
    char *start;
    size_t bytes;
    char *mapping;
    size_t mapped_bytes;
} guarded;

bool guarded_create(guarded *memory, size_t bytes, size_t alignment);
void guarded_destroy(guarded *memory);

/* False if the accessible bytes on either side have been written. */
bool guarded_is_intact(const guarded *memory);

/* First in, first out; every item has the same size. */
typedef struct {
    void *items;
    int count, room;
} queue;

void *queue_push(queue *list, size_t item_bytes);
void queue_drop(queue *list, int count, size_t item_bytes);

#endif
